// What the cost model's formula finds on its way to an estimate.
#pragma once

#include "engine/planner/cost.hpp"

namespace fftune {

/// One side of a pass.
struct Traffic {
  double bytes;       ///< Of one block.
  double memory;      ///< The same, weighted for what short runs waste.
  double wavefronts;  ///< Cycles of the load-store unit.
  int64_t tile_run;   ///< Consecutive bytes that a tile covers.
  int64_t lane_run;   ///< And that one access of its threads does.
  bool split;         ///< Whether the tile's runs start in the middle of sectors.
  bool ragged;        ///< The same for the threads' runs.
};

struct BlockWork {
  double issue = 0;      ///< Cycles of the schedulers, or of the f64 units if those are busier.
  double shared = 0;     ///< Cycles of the load-store unit.
  double code = 0;       ///< Instructions that one thread runs.
  double warp_code = 0;  ///< And that all warps run together.
  double barriers = 0;
};

struct Workings {
  Estimate estimate;  ///< With no correction.
  BySide<Traffic> traffic;
  BlockWork block;
  /// The three limits in seconds, and their soft maximum.
  double memory;
  double busy;
  double waiting;
  double limit;
  double registers;  ///< That a thread needs.
  int register_cap;
  double warps;  ///< That are at work on a multiprocessor.
  double load_waits;
  int64_t shared_bytes;
  bool cramped;  ///< Padding the tile would cost a resident block.
  bool cached;
};

/// `stages` is the outline of the pass, which must obey the rules.
Workings work_out(const DeviceInfo& device, const Geometry& geometry, const Pass& pass,
                  const Stages& stages);

}  // namespace fftune
