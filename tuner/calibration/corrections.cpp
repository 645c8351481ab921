#include "tuner/calibration/corrections.hpp"

#include <cmath>

#include "base/expects.hpp"
#include "engine/planner/cost_chain.hpp"
#include "engine/planner/recipe_cost.hpp"
#include "tuner/calibration/boosting.hpp"

namespace fftune {
namespace {

// These were chosen by cross-validation, on timings from an H200 and an H100.
constexpr Boosting boosting_of_passes{.trees = 300, .ranking_share = 0.8, .features_drawn = 20};
constexpr Boosting boosting_of_chains{.trees = 150, .ranking_share = 0.7, .features_drawn = 10};
/// An option this much slower than the best of its rivals counts half as much.
constexpr double lag_of_half_weight = 0.15;

double weight_among(size_t rivals, double seconds, double best) {
  return 1 / std::sqrt(rivals) / (1 + std::log(seconds / best) / lag_of_half_weight);
}

Rivals rivals_of(const DeviceInfo& device, const TimedPass& timed) {
  const double best = timed.best_seconds();
  Rivals rivals;
  for (const auto& [pass, seconds] : timed.options) {
    const auto [formula, features] = assess(device, timed.geometry, pass);
    rivals.push_back({{features.begin(), features.end()},
                      std::log(seconds / formula.seconds),
                      timed.trust() * weight_among(timed.options.size(), seconds, best)});
  }
  return rivals;
}

Rivals rivals_of(const DeviceInfo& device, const TimedChains& timed) {
  const double best = timed.best_seconds();
  Rivals rivals;
  for (const auto& [schedule, seconds] : timed.options) {
    const ChainWorkings workings = work_out_chain(device, schedule, schedule.chains.front());
    rivals.push_back({{workings.features.begin(), workings.features.end()},
                      std::log(seconds / (workings.seconds + unchained_seconds(device, schedule))),
                      weight_among(timed.options.size(), seconds, best)});
  }
  return rivals;
}

template <class Timed>
std::vector<CorrectionTree> trees_for(const DeviceInfo& device, std::span<const Timed> timings,
                                      const Boosting& boosting) {
  std::vector<Rivals> groups;
  for (const Timed& timed : timings) groups.push_back(rivals_of(device, timed));
  return boosted_trees(groups, boosting);
}

}  // namespace

DeviceInfo with_correction(DeviceInfo device, std::span<const TimedPass> passes) {
  device.costs.correction = nullptr;
  device.costs.correction =
      std::make_shared<Correction>(Correction{trees_for(device, passes, boosting_of_passes)});
  return device;
}

DeviceInfo with_chain_correction(DeviceInfo device, std::span<const TimedChains> problems) {
  FFTUNE_EXPECTS(device.costs.correction != nullptr);
  device.costs.correction = std::make_shared<Correction>(
      Correction{device.costs.correction->trees, trees_for(device, problems, boosting_of_chains)});
  return device;
}

}  // namespace fftune
