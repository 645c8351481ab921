#include "engine/planner/favourite.hpp"

namespace fftune {
namespace {

/// A step must gain this much. The least of many estimates is low by chance.
constexpr double least_gain_of_step = 0.005;

}  // namespace

std::optional<PassOption> favourite(const DeviceInfo& device, const Geometry& geometry,
                                    const Pass& outline, int breadth, int steps,
                                    const Ranking& ranking) {
  std::vector<PassOption> options = pass_options(device, geometry, outline, breadth, {}, ranking);
  if (options.empty()) return {};
  PassOption best = std::move(options.front());
  // The formula alone is too rough for knobs whose effects are small.
  for (int step = 0; step < steps && device.costs.correction; ++step) {
    PassOption next = best;
    for (const Pass& pass : neighbours(device, geometry, best.pass)) {
      if (check_pass(device, geometry, pass)) continue;
      PassOption option = ranked(device, pass, estimate(device, geometry, pass), ranking);
      if (option.seconds < next.seconds) next = std::move(option);
    }
    if (next.seconds > (1 - least_gain_of_step) * best.seconds) break;
    best = std::move(next);
  }
  return best;
}

}  // namespace fftune
