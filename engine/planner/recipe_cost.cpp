#include "engine/planner/recipe_cost.hpp"

#include "engine/planner/cost_chain.hpp"

namespace fftune {

double unchained_seconds(const DeviceInfo& device, const Schedule& schedule) {
  double seconds = 0;
  for (const ScheduledPass& pass : schedule.passes) {
    const Kernel& kernel = pass.kernel;
    if (kernel.link == Link::none)
      seconds += estimate(device, kernel.geometry, kernel.pass).seconds;
  }
  return seconds;
}

double estimate_seconds(const DeviceInfo& device, const Schedule& schedule) {
  double seconds = unchained_seconds(device, schedule);
  for (const Chain& chain : schedule.chains) {
    seconds += chain_seconds(device, work_out_chain(device, schedule, chain));
  }
  return seconds;
}

double estimate_seconds(const DeviceInfo& device, const Task& task, const Recipe& recipe) {
  return estimate_seconds(device, make_schedule(task, recipe));
}

}  // namespace fftune
