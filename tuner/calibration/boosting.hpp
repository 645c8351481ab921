// Learns trees that correct a formula, from its errors. It needs no device.
#pragma once

#include "engine/planner/cost_correction.hpp"

namespace fftune {

struct Sample {
  std::vector<float> features;
  double error;  ///< log(measured / modelled).
  double weight;
};

/// The ways to do one thing. What matters most is to rank them rightly.
using Rivals = std::vector<Sample>;

struct Boosting {
  int trees;
  /// Of the errors among rivals, which decide plans. The rest is of their level.
  double ranking_share;
  /// A question chooses among this many features, which are drawn anew.
  size_t features_drawn;
};

/// There must be a sample, and all must have as many features.
std::vector<CorrectionTree> boosted_trees(std::span<const Rivals> groups, const Boosting& boosting);

}  // namespace fftune
