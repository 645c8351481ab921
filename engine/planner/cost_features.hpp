// The numbers by which a learnt correction tells passes apart. Stored corrections name them by
// their places, so a new one goes at the end, and none ever changes its meaning.
#pragma once

#include <array>

#include "engine/planner/cost_workings.hpp"

namespace fftune {

inline constexpr size_t feature_count = 65;
using Features = std::array<float, feature_count>;

Features features_of(const DeviceInfo& device, const Geometry& geometry, const Pass& pass,
                     const Stages& stages, const Workings& workings);

}  // namespace fftune
