// Fits a device's model to timings of passes, and scores a model on them. It needs no device.
#pragma once

#include <functional>
#include <span>

#include "engine/planner/model.hpp"
#include "engine/planner/pass_space.hpp"

namespace fftune {

/// The timed options of one pass.
struct TimedPass {
  Geometry geometry;
  std::vector<PassOption> options;

  [[nodiscard]] double best_seconds() const;
  /// At most 1. Timings of the briefest passes are mostly the host's noise, and count for less.
  [[nodiscard]] double trust() const;
};

/// The timed recipes of one problem that have one chain.
struct TimedChains {
  struct Option {
    Schedule schedule;
    double seconds;
  };

  std::vector<Option> options;

  [[nodiscard]] double best_seconds() const;
};

struct ModelScore {
  double error = 0;    ///< The mean size of log(modelled / measured).
  double ranking = 0;  ///< The same, about the mean of each pass's options.
  double regret = 0;   ///< The mean of log(time of the model's favourite option / best time).

  /// What decides between two models. Ranking the options is what counts most.
  [[nodiscard]] double loss() const;
};

/// There must be at least one pass or problem.
ModelScore score_model(const DeviceInfo& device, std::span<const TimedPass> passes);
ModelScore score_model(const DeviceInfo& device, std::span<const TimedChains> problems);

using IsFree = std::function<bool(const ModelParameter&)>;

/// Changes the free parameters. Those that the timings say little about stay near where they were.
/// The result has no correction.
DeviceInfo fit_model(const DeviceInfo& start, std::span<const TimedPass> passes,
                     const IsFree& is_free);

}  // namespace fftune
