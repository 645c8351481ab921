// The radices and knobs that one pass can have.
#pragma once

#include <functional>
#include <vector>

#include "engine/planner/algorithm.hpp"
#include "engine/planner/cost.hpp"
#include "engine/recipe/rules.hpp"

namespace fftune {

struct PassOption {
  Pass pass;
  double seconds;  ///< As the model has it.
};

/// The option with the time by which it ranks: its estimate, and handicaps for doubt and for size.
PassOption ranked(const DeviceInfo& device, const Pass& pass, const Estimate& guess,
                  const Ranking& ranking);

/// Told of each candidate that a rule removes.
using OnPruned = std::function<void(const Pass&, const std::string& violation)>;

TileLimits tile_limits(const DeviceInfo& device, Precision precision, int breadth,
                       const Ranking& ranking = {});

/// The likeliest value of the knob `resident`, where the model expects this many blocks to fit.
int likeliest_resident(const DeviceInfo& device, int fitting);

/// Valid passes for the factors of `outline`, fastest first by the formula alone: every combination
/// of radices, tile, threads, staging and exchange that is offered at this breadth, with the other
/// knobs at their likeliest values.
std::vector<PassOption> rough_options(const DeviceInfo& device, const Geometry& geometry,
                                      const Pass& outline, int breadth, const OnPruned& pruned = {},
                                      const Ranking& ranking = {});

/// The same by the whole model, with prefetching where it pays. Below the breadth of tuning, only
/// the first few.
std::vector<PassOption> pass_options(const DeviceInfo& device, const Geometry& geometry,
                                     const Pass& outline, int breadth, const OnPruned& pruned = {},
                                     const Ranking& ranking = {});

/// Passes that differ from this one in one decision. Some may break rules.
std::vector<Pass> neighbours(const DeviceInfo& device, const Geometry& geometry, const Pass& pass);

}  // namespace fftune
