// The numbers by which a learnt correction tells passes apart. Stored corrections name them by
// their places, so a new one goes at the end, and none ever changes its meaning.
#pragma once

#include <array>

#include "engine/planner/cost_workings.hpp"

namespace fftune {

inline constexpr size_t feature_count = 65;
using Features = std::array<float, feature_count>;

/// A pass as it would be in a launch of its own, with the device's correction if it has one.
struct Assessment {
  Estimate estimate;
  Features features;
};

Assessment assess(const DeviceInfo& device, const Geometry& geometry, const Pass& pass);

}  // namespace fftune
