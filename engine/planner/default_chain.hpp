// The chain that a calibrated model gives to a problem that has no winner.
#pragma once

#include <span>

#include "engine/planner/decompositions.hpp"

namespace fftune {

/// The chain that the model likes best, if it is clearly faster than the first of `ways`,
/// which is the fastest. It needs nothing but its counters, unless that way has a work area too.
std::optional<Recipe> default_chain(const DeviceInfo& device, const Task& task,
                                    std::span<const Decomposition> ways);

}  // namespace fftune
