#include "tests/daemon/node.hpp"

#include <fstream>
#include <thread>

#include "daemon/feed.hpp"
#include "tests/sharing/samples.hpp"

namespace fftune::test {

void eventually(const std::string& what, const std::function<bool()>& condition) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > end) throw std::runtime_error("waited in vain: " + what);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

Node::Node() {
  std::ofstream(*this / "read") << read_token << '\n';
  std::ofstream(*this / "write") << write_token << '\n';
}

Words Node::command(const std::string& name, const Words& arguments) const {
  Words words{"env",
              "FFTUNE_DB=" + database(),
              "FFTUNE_DAEMON=" + socket(),
              "XDG_RUNTIME_DIR=" + *this / "",
              "TMPDIR=" + *this / "",
              "PATH=" + *this / ":" + std::getenv("PATH"),
              program(name)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return words;
}

Finished Node::run(const std::string& name, const Words& arguments) const {
  return Process(command(name, arguments)).wait();
}

Words Node::listening(const std::string& url) const {
  return {"--listen",     url, "--read-token-file", *this / "read", "--write-token-file",
          *this / "write"};
}

void Node::break_compiler() const {
  std::ofstream(*this / "c++") << "#!/bin/sh\necho out of order\ntest \"$1\" = --version\n";
  std::filesystem::permissions(*this / "c++", std::filesystem::perms::owner_all);
}

void Node::start(const Words& options) {
  const std::string ready = *this / "ready";
  std::filesystem::remove(ready);
  Words words = command("fftuned", options);
  words.insert(words.begin(), {"sh", "-c", R"(exec "$@" --json >"$0")", ready});
  daemon_ = std::make_unique<Process>(words);
  eventually("the daemon starts", [&] { return read_file(ready).ends_with('\n'); });
  const Document announced = Document::parse(read_file(ready));
  if (announced.contains("error")) throw std::runtime_error(announced.dump());
  url_ = announced["listen"].is_null() ? "" : announced["listen"];
}

Finished Node::stop(int signal) {
  daemon_->signal(signal);
  return daemon_->wait();
}

client::Client Node::remote(const std::string& token) const {
  return {.address = client::parse_address(url_), .token = token};
}

Document Node::await(const Document& job, const std::string& state) const {
  Document now;
  eventually(job.dump() + " is " + state, [&] {
    now = local().job(job.at("id"));
    if (now["state"] != state && client::has_ended(now)) throw std::runtime_error(now.dump());
    return now["state"] == state;
  });
  return now;
}

std::string Node::push(const std::string& problem) const {
  const db::Result result = sample_result(problem);
  EXPECT_EQ(local().push(daemon::results_document({result})), 1);
  return result.id();
}

int Node::children() const {
  int count = 0;
  for (const auto& process : std::filesystem::directory_iterator("/proc")) {
    const std::string status = read_file(process.path() / "status");
    count +=
        static_cast<int>(status.find("\nPPid:\t" + std::to_string(id()) + "\n") != status.npos);
  }
  return count;
}

Document submit_endless(const Node& node, int batch, int priority) {
  return node.local().submit({{"c2c:f32:240:b" + std::to_string(batch)}, 3600, priority}).at(0);
}

Document tune_through(const Node& node, const std::string& problem) {
  Document job;
  for (int budget = 2; budget <= 32 && (job.is_null() || job["state"] != "done"); budget *= 2) {
    job = node.local().submit({{problem}, budget}).at(0);
    eventually("the job ends",
               [&] { return client::has_ended(job = node.local().job(job["id"])); });
  }
  return job;
}

std::string numbered_problem(int number) { return "c2c:f32:4:b" + std::to_string(number + 2); }

}  // namespace fftune::test
