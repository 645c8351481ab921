// The option of a pass that an untuned plan gets.
#pragma once

#include <optional>

#include "engine/planner/pass_space.hpp"

namespace fftune {

/// The best of `pass_options` at this breadth, if there is any. A device whose model has a
/// correction then takes up to `steps` steps, each to the best of the option's neighbours.
std::optional<PassOption> favourite(const DeviceInfo& device, const Geometry& geometry,
                                    const Pass& outline, int breadth, int steps,
                                    const Ranking& ranking);

}  // namespace fftune
