// A model of the time of a chain, from what the model of passes says of its members.
#pragma once

#include <span>

#include "engine/planner/cost_features.hpp"
#include "engine/recipe/schedule.hpp"

namespace fftune {

/// What a chain asks of the L2 cache, in parts of it.
struct CacheUse {
  double slab;
  double lag;  ///< Of the last pass behind the first.
  bool ring;
};

/// A few of the whole chain, then the least and the most of each feature of its passes. Stored
/// corrections name them by their places.
inline constexpr size_t own_chain_features = 9;
using ChainFeatures = std::array<float, own_chain_features + 2 * feature_count>;

struct ChainWorkings {
  double seconds;  ///< With the corrections of its passes, but not that of chains.
  ChainFeatures features;
};

ChainWorkings work_out_chain(const DeviceInfo& device, std::span<const Assessment> links,
                             const CacheUse& use);
ChainWorkings work_out_chain(const DeviceInfo& device, const Schedule& schedule,
                             const Chain& chain);

/// With every correction.
double chain_seconds(const DeviceInfo& device, const ChainWorkings& workings);

}  // namespace fftune
