// Takes candidates through compilation, the check of their resources, verification and timing.
// Compilers work on later candidates while the device runs an earlier one.
#pragma once

#include <list>

#include "base/temporary_directory.hpp"
#include "engine/pipeline/computation.hpp"
#include "engine/recipe/recipe.hpp"
#include "tuner/compile_pool.hpp"

namespace fftune {

struct Workers {
  Workers(int index, int jobs, const std::filesystem::path& program);

  int device_index;
  DeviceInfo device;
  TemporaryDirectory scratch;
  CompilePool compilers;
  WorkerProcess runner;
};

enum class Priority {
  ordinary,
  urgent,  ///< It goes to the device before the ordinary ones.
  /// What a winner has to beat. It may spill, and no other candidate runs until it has.
  baseline,
};

struct Candidate {
  Recipe recipe;
  std::vector<std::string> keys;  ///< Of its kernels, one for each pass.
  Priority priority;
};

struct Evaluation {
  Candidate candidate;
  std::optional<Outcome> failure{};  ///< Nothing if it was verified and timed.
  std::string detail{};
  std::optional<size_t> culprit{};  ///< The pass that failed, where that is known.
  double error = 0;
  double seconds = 0;
  std::vector<double> pass_seconds{};  ///< None where passes are chained.
};

class Evaluator : public NonCopyable {
 public:
  /// Starts preparing the problem's buffers and reference on the device.
  Evaluator(Workers& workers, Computation problem);
  ~Evaluator() override;

  /// The recipe must be valid.
  void submit(const Recipe& recipe, Priority priority);

  /// Waits a moment, and returns the candidates that are done. `best` is the time to beat. A
  /// candidate gets one sample only if more would outlast `seconds_left`.
  std::vector<Evaluation> advance(double best, double seconds_left);

  /// Whether another candidate would keep a compiler busy without running far ahead of the device.
  [[nodiscard]] bool has_room() const;
  [[nodiscard]] bool empty() const { return waiting_.empty() && !running_; }
  [[nodiscard]] bool device_idle() const { return prepared_ && !workers_.runner.busy(); }
  /// While it is held, the device is given no further candidate.
  void hold(bool held) { held_ = held; }
  /// From now on it times the candidates that spill too, which a model must learn to avoid.
  void admit_spills() { admits_spills_ = true; }
  /// Whether a baseline is waiting or running.
  [[nodiscard]] bool owes_baseline() const;
  /// Drops the candidates that have not reached the device, but for the baselines.
  void drop_waiting();
  /// Stops the candidate that is on the device, unless it is a baseline, and prepares the device
  /// again.
  void abandon_running();

  /// The batch that is timed. Known once the device is prepared.
  [[nodiscard]] std::optional<int64_t> timed_batch() const { return timed_batch_; }
  /// How long the slowest candidate took on the device, and how long one may take there.
  [[nodiscard]] double slowest_evaluation() const { return slowest_evaluation_; }
  [[nodiscard]] double patience() const;

  /// Times the candidates in turns, and then a copy. The device must be idle.
  std::vector<std::vector<double>> contest(const std::vector<Candidate>& entrants, double seconds,
                                           double deadline);

  /// Puts the candidate's kernels in the disk cache.
  void keep_kernels(const Candidate& candidate) const;

 private:
  void prepare();
  [[nodiscard]] Message describe(const Candidate& candidate) const;
  [[nodiscard]] std::optional<Evaluation> screen(const Candidate& candidate, bool& compiled) const;
  std::optional<Evaluation> collect();

  Workers& workers_;
  Computation problem_;
  bool prepared_ = false;
  bool held_ = false;
  bool admits_spills_ = false;
  std::optional<int64_t> timed_batch_;
  std::list<Candidate> waiting_;
  std::optional<Candidate> running_;
  double slowest_evaluation_ = 0;
};

}  // namespace fftune
