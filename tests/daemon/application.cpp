// Usage: fftune-test-application MODE PROBLEM SECONDS
//   await   Plans and runs the problem until its plan is tuned, and prints each new source.
//   replan  Plans it again and again, and prints the last source.
//   occupy  Keeps the device busy with it.
#include <chrono>
#include <cstdio>
#include <fftune/fftune.hpp>
#include <thread>

namespace {

const char* source_name(fftune::Source source) {
  if (source == fftune::Source::tuned) return "tuned";
  return source == fftune::Source::nearest ? "nearest" : "default";
}

int run(const std::string& mode, const fftune::Problem& problem, double seconds) {
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  const fftune::Buffer input(fftune::input_bytes(problem));
  const fftune::Buffer output(fftune::output_bytes(problem));
  const fftune::Buffer flag(1);
  std::string source;
  do {
    const fftune::Plan plan(problem);
    const bool changed = source != source_name(plan.source());
    source = source_name(plan.source());
    const int executions = mode == "occupy" ? 200 : static_cast<int>(changed);
    for (int i = 0; i < executions; ++i) plan.execute(input.data(), output.data());
    char byte = 0;
    if (executions > 0) flag.download(&byte);
    if (mode == "await" && changed) std::printf("%s\n", source.c_str());
    std::fflush(stdout);
    if (mode == "await" && source == "tuned") return 0;
    if (mode != "occupy") std::this_thread::sleep_for(std::chrono::milliseconds(50));
  } while (std::chrono::steady_clock::now() < end);
  if (mode == "replan") std::printf("%s\n", source.c_str());
  return mode == "await" ? 1 : 0;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return argc == 4 ? run(argv[1], fftune::parse_problem(argv[2]), std::stod(argv[3])) : 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
