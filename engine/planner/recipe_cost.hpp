// The modelled time of a whole recipe, whose passes run one after the other or in chains.
#pragma once

#include "engine/planner/cost.hpp"
#include "engine/recipe/schedule.hpp"

namespace fftune {

/// Of the passes that have launches of their own.
double unchained_seconds(const DeviceInfo& device, const Schedule& schedule);

double estimate_seconds(const DeviceInfo& device, const Schedule& schedule);

/// The recipe must be valid.
double estimate_seconds(const DeviceInfo& device, const Task& task, const Recipe& recipe);

}  // namespace fftune
