// The chain that a calibrated model gives to a problem that has no winner.
#pragma once

#include <span>

#include "engine/planner/decompositions.hpp"

namespace fftune {

/// The chain that the model likes best, if it is clearly faster than the recipe `separate`. It
/// needs nothing but its counters, unless that recipe has a work area too. `ways` has the fastest
/// first.
std::optional<Recipe> default_chain(const DeviceInfo& device, const Task& task,
                                    std::span<const Decomposition> ways, const Recipe& separate);

}  // namespace fftune
