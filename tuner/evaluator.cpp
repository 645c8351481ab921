#include "tuner/evaluator.hpp"

#include <fmt/core.h>

#include <utility>

#include "base/expects.hpp"
#include "engine/backend/registry.hpp"
#include "engine/plan/binaries.hpp"
#include "engine/plan/blueprint.hpp"

namespace fftune {
namespace {

/// A few spilled registers can be the price of another resident block. More never pay.
constexpr int tolerable_scratch_bytes = 96;
/// A candidate has hung when it takes this many times the slowest so far, and at least a second.
constexpr double evaluation_patience = 10;
constexpr double least_evaluation_patience = 1;
constexpr double first_evaluation_patience = 120;
/// Waiting for each compiler. More would be chosen without the benefit of the latest timings.
constexpr size_t candidates_ahead = 2;

bool is_baseline(const Candidate& candidate) { return candidate.priority == Priority::baseline; }

}  // namespace

Workers::Workers(int index, int jobs, const std::filesystem::path& program)
    : device_index(index),
      device(selected_device(index)),
      compilers(program, scratch / "", jobs),
      runner(program, scratch / "") {}

Evaluator::Evaluator(Workers& workers, Computation problem)
    : workers_(workers), problem_(std::move(problem)) {
  prepare();
}

Evaluator::~Evaluator() {
  workers_.compilers.clear();
  if (workers_.runner.busy()) workers_.runner.stop();
}

void Evaluator::prepare() {
  prepared_ = false;
  workers_.runner.send({{"op", "prepare"},
                        {"backend", workers_.device.backend},
                        {"device", workers_.device_index},
                        {"problem", problem_.token()}});
}

void Evaluator::submit(const Recipe& recipe, Priority priority) {
  Candidate candidate{recipe, {}, priority};
  const Blueprint blueprint = make_blueprint(workers_.device, problem_, recipe);
  for (const Launch& launch : blueprint.launches) {
    candidate.keys.push_back(workers_.compilers.request(workers_.device, launch.generated.source));
  }
  waiting_.insert(priority == Priority::ordinary ? waiting_.end() : waiting_.begin(),
                  std::move(candidate));
}

bool Evaluator::has_room() const {
  return workers_.compilers.has_room() &&
         waiting_.size() < candidates_ahead * (workers_.compilers.size() + 1);
}

bool Evaluator::owes_baseline() const {
  return (running_ && is_baseline(*running_)) || std::ranges::any_of(waiting_, is_baseline);
}

void Evaluator::drop_waiting() { waiting_.remove_if(std::not_fn(is_baseline)); }

void Evaluator::abandon_running() {
  if (!running_ || is_baseline(*running_)) return;
  running_.reset();
  workers_.runner.stop();
  prepare();
}

double Evaluator::patience() const {
  return slowest_evaluation_ > 0
             ? std::max(least_evaluation_patience, evaluation_patience * slowest_evaluation_)
             : first_evaluation_patience;
}

Message Evaluator::describe(const Candidate& candidate) const {
  Message message{{"recipe", to_json(candidate.recipe)}};
  for (const std::string& key : candidate.keys) {
    message["binaries"][key] = binary_message(workers_.compilers.find(key)->binary);
  }
  return message;
}

std::optional<Evaluation> Evaluator::screen(const Candidate& candidate, bool& compiled) const {
  compiled = true;
  for (size_t pass = 0; pass < candidate.keys.size(); ++pass) {
    const CompilePool::Compiled* kernel = workers_.compilers.find(candidate.keys[pass]);
    if (kernel == nullptr) {
      compiled = false;
      continue;
    }
    if (kernel->failure) return Evaluation{candidate, kernel->failure, kernel->detail, pass};
    const Resources& used = kernel->binary.resources;
    if (!admits_spills_ && !is_baseline(candidate) &&
        used.scratch_bytes > tolerable_scratch_bytes) {
      return Evaluation{candidate, Outcome::resources,
                        fmt::format("pass {} spills {} bytes a thread, with {} registers", pass + 1,
                                    used.scratch_bytes, used.registers),
                        pass};
    }
  }
  return {};
}

std::optional<Evaluation> Evaluator::collect() {
  WorkerProcess& runner = workers_.runner;
  const double seconds = runner.busy_seconds();
  if (!running_) {
    if (!runner.ready()) return {};
    const Message reply = succeeded(runner.receive());
    prepared_ = true;
    // From here on the problem is the timed one, so a worker that replaces this one times the same.
    problem_ = parse_computation(reply.at("problem").get<std::string>());
    timed_batch_ = problem_.batch();
    return {};
  }
  if (!runner.ready() && seconds <= patience()) return {};
  Evaluation done{*std::exchange(running_, {})};
  if (!runner.ready()) {
    done.failure = Outcome::timeout;
    done.detail = fmt::format("it was stopped after {:.1f} s on the device", seconds);
  } else if (const Message reply = runner.receive(); reply.contains("failure")) {
    const bool no_memory = reply.value("code", Errc::device) == Errc::out_of_memory;
    done.failure = no_memory ? Outcome::resources : Outcome::runtime;
    done.detail = reply["failure"];
  } else if (reply.contains("fault")) {
    done.failure = Outcome::wrong_result;
    done.detail = reply["fault"];
    return done;
  } else {
    slowest_evaluation_ = std::max(slowest_evaluation_, seconds);
    done.error = reply.at("error");
    done.seconds = reply.at("seconds");
    reply.at("passes").get_to(done.pass_seconds);
    return done;
  }
  // A fault leaves a GPU context unusable, so any failure gets a new process.
  runner.stop();
  prepare();
  return done;
}

std::vector<Evaluation> Evaluator::advance(double best, double seconds_left) {
  workers_.compilers.advance(&workers_.runner);
  std::vector<Evaluation> done;
  if (std::optional<Evaluation> evaluation = collect()) done.push_back(*std::move(evaluation));
  for (auto candidate = waiting_.begin(); candidate != waiting_.end();) {
    bool compiled = false;
    if (std::optional<Evaluation> failed = screen(*candidate, compiled)) {
      done.push_back(*std::move(failed));
    } else if (compiled && device_idle() && !held_ &&
               (is_baseline(*candidate) || !owes_baseline())) {
      Message request = describe(*candidate);
      request.update({{"op", "evaluate"}, {"best", best}, {"seconds", seconds_left}});
      workers_.runner.send(request);
      running_ = std::move(*candidate);
    } else {
      ++candidate;
      continue;
    }
    candidate = waiting_.erase(candidate);
  }
  return done;
}

std::vector<std::vector<double>> Evaluator::contest(const std::vector<Candidate>& entrants,
                                                    double seconds, double deadline) {
  FFTUNE_EXPECTS(device_idle() && !entrants.empty());
  Message request{{"op", "contest"}, {"seconds", seconds}};
  for (const Candidate& entrant : entrants) request["entrants"].push_back(describe(entrant));
  workers_.compilers.stop_compiling();
  return workers_.runner.ask(request, deadline, "the final timing").at("samples");
}

void Evaluator::keep_kernels(const Candidate& candidate) const {
  for (const std::string& key : candidate.keys)
    store_binary(key, workers_.compilers.find(key)->binary);
}

}  // namespace fftune
