#include "tuner/calibration/calibration.hpp"

#include <fmt/core.h>

#include <cmath>
#include <set>

#include "engine/log/log.hpp"
#include "tuner/calibration/design.hpp"
#include "tuner/provenance.hpp"
#include "tuner/worker_process.hpp"

namespace fftune {
namespace {

/// Seconds for a problem. The turns grow while they yield few timings, as with few compilers.
constexpr double first_turn = 3;
constexpr double longest_turn = 15;
constexpr double turn_growth = 1.3;
constexpr int64_t timings_per_turn = 12;
/// A problem that gains nothing from so many candidates has little more to teach.
constexpr size_t survey_patience = 120;
constexpr double survey_overtime = 20;
constexpr int failures_in_a_row_allowed = 3;

class Calibration {
 public:
  Calibration(Tuner& tuner, db::Database& database, const DeviceInfo& device,
              const CalibrationOptions& options)
      : tuner_(tuner),
        database_(database),
        device_(device),
        options_(options),
        profile_(profile_of(tuner.time_copies(options.load))),
        guide_(with_profile(device, profile_)) {}

  CalibrationReport run() {
    const std::vector<std::string> earlier =
        database_.tried_problems(device_.key(), provenance_here(device_));
    std::set<std::string> tried(earlier.begin(), earlier.end());
    for (int index = 0; left() > turn_ / 2; ++index) {
      const Computation problem = designed_problem(device_, index);
      if (tried.insert(problem.token()).second) take_turn(problem);
    }
    const Evidence evidence = read_evidence(database_, device_);
    if (!evidence.suffices()) {
      throw Error(Errc::device,
                  fmt::format("{} timings of {} passes are too few to fit a model and check it; "
                              "calibrating again adds to them",
                              evidence.timings, evidence.fitted.size() + evidence.held_out.size()));
    }
    const Adoption adoption = judge_and_store(database_, device_, fit(evidence), evidence);
    return {profile_, problems_, adoption, seconds_since(start_)};
  }

 private:
  [[nodiscard]] double left() const { return options_.budget - seconds_since(start_); }

  DeviceInfo fit(const Evidence& evidence) {
    return best_fit(database_, device_, with_profile(device_, profile_), evidence);
  }

  void take_turn(const Computation& problem) {
    const int64_t before = count_timings(database_, device_);
    // The search then times what the model of the moment favours, which is where its errors matter.
    if (before > 2 * guided_by_) {
      guided_by_ = before;
      if (const Evidence evidence = read_evidence(database_, device_); evidence.suffices()) {
        guide_ = fit(evidence);
      }
    }
    try {
      survey(problem);
      failures_in_a_row_ = 0;
    } catch (const Error& error) {
      const bool yields =
          dynamic_cast<const Disturbed*>(&error) != nullptr && !options_.waits_if_busy;
      if (yields || ++failures_in_a_row_ > failures_in_a_row_allowed) throw;
      FFTUNE_LOG(tuning, "calibration passed over {}: {}", problem.token(), error.what());
      return;
    }
    const bool few = count_timings(database_, device_) - before < timings_per_turn;
    turn_ = std::clamp(few ? turn_ * turn_growth : turn_ / std::sqrt(turn_growth), first_turn,
                       longest_turn);
  }

  void survey(const Computation& problem) {
    const auto go_on = [&](const TuneProgress& now) {
      return !options_.progress ||
             options_.progress({seconds_since(start_), trials_ + now.trials, 0}, problem.token());
    };
    trials_ += tuner_.survey(guide_, problem,
                             {.budget = std::clamp(left(), turn_ / 2, turn_),
                              .progress = go_on,
                              .load = options_.load,
                              .overtime = survey_overtime,
                              .patience = survey_patience});
    ++problems_;
  }

  Clock::time_point start_ = Clock::now();
  Tuner& tuner_;
  db::Database& database_;
  const DeviceInfo& device_;
  const CalibrationOptions& options_;
  MemoryProfile profile_;
  DeviceInfo guide_;
  int64_t guided_by_ = 0;  ///< The timings that there were at the guide's last fit.
  double turn_ = first_turn;
  int problems_ = 0;
  int trials_ = 0;
  int failures_in_a_row_ = 0;
};

}  // namespace

CalibrationReport calibrate(Tuner& tuner, db::Database& database, const DeviceInfo& device,
                            const CalibrationOptions& options) {
  return Calibration(tuner, database, device, options).run();
}

}  // namespace fftune
