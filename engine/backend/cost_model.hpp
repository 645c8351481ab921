// The built-in constants of the cost model, planner/cost.cpp. They come from an H200, and serve a
// device until it is calibrated. `fftune-fit` fits them to a database of tuning trials, and prints
// the list below.
//
// Stored models hold constants by name. So one whose meaning changes needs a new name.
#pragma once

#include <memory>

// clang-format off
#define FFTUNE_COST_CONSTANTS(X) \
  X(launch_microseconds, 2.512, "A launch, however small.") \
  X(bandwidth, 0.9135, "The usable share of the nominal memory bandwidth.") \
  X(cached_traffic, 0.5527, "What traffic costs when the data stays in the L2 cache.") \
  X(cached_share, 0.5, "The most data that stays there, over the size of that cache.") \
  X(burst, 0.01428, "Waste for each 128 bytes that one thread moves.") \
  X(prefetch_crowding, 1.559, "Waste when prefetched tiles would fill the L2 cache.") \
  X(short_run, 7.208, "Bytes wasted by each run of a tile in memory.") \
  X(short_store_run, 1.98, "And more, if it is stored.") \
  X(tiny_run, 528.8, "The same, growing with the inverse square of the run.") \
  X(narrowest_run, 40, "But no more than this many bytes a run.") \
  X(split_load, 53.25, "Bytes wasted by a loaded run that splits a sector.") \
  X(split_store, 8.045, "And by a stored one.") \
  X(short_load, 0.6499, "Bytes wasted by each run that a warp loads.") \
  X(short_store, 1.32, "And stores.") \
  X(tiny_store, 200, "The same, growing with the inverse square of the run.") \
  X(ragged_load, 0.9091, "And more, if it splits a sector.") \
  X(ragged_store, 23.24, "The same for a store.") \
  X(global_wavefront, 0.6423, "Load-store cycles for a line of global memory.") \
  X(straddle, 0.2774, "The extra share when accesses straddle lines.") \
  X(exchange, 0.75, "Load-store cycles for a line of shared memory.") \
  X(in_place_conflicts, 0.2053, "More for odd radices in one layout.") \
  X(reorder_conflicts, 0.1533, "And in a layout for each exchange.") \
  X(gather_conflicts, 1.437, "And for Rader's permutation.") \
  X(unpadded_conflicts, 3, "The slowdown of exchanges when the tile leaves no room for padding.") \
  X(table_load, 0.9861, "And for a line of a table.") \
  X(issue, 0.9227, "Scheduler slots for an instruction.") \
  X(f64_operation, 0.9382, "A correction to the device's cost of f64.") \
  X(value_instructions, 1.051, "To read and write a value.") \
  X(item_instructions, 8.283, "To find a butterfly's addresses.") \
  X(copy_instructions, 4.4, "To stage a value.") \
  X(overlap, 0.3, "The share of the less busy unit that the busier does not hide.") \
  X(few_warps, 1.353, "Stalls, in warps that would be needed to hide them.") \
  X(cached_code, 1631, "Instructions that the instruction cache holds.") \
  X(fetch, 0.2403, "The slowdown for each such amount beyond it.") \
  X(lone_fetch, 0.1038, "The same with one resident block.") \
  X(register_need, 1.025, "Registers used, over those estimated.") \
  X(spill, 0.5733, "The slowdown for a shortage of registers.") \
  X(block_latency, 2134, "Cycles to start a block and get its first load.") \
  X(load_latency, 4108, "And to get each later group of loads.") \
  X(barrier, 83.95, "Cycles.") \
  X(dependent_issue, 1.396, "Cycles between the instructions of one warp.") \
  X(load, 2.847, "Cycles for a block to load a line.") \
  X(prefetched_load, 0.8872, "The same from the L2 cache.") \
  X(store, 1.144, "And to store one.") \
  X(remote, 6.394, "Load-store cycles for a line of another block's shared memory.") \
  X(remote_load, 3.042, "Cycles for a block to load such a line.") \
  X(remote_traffic, 0.04459, "What such a line takes from the bandwidth, in lines of device memory.") \
  X(cluster_barrier, 646.4, "Cycles.") \
  X(cluster_fit, 0.01084, "The share of the device that is idle for each block of a cluster.") \
  X(cluster_run, 2.659, "Bytes wasted by each run of a tile that one block of a cluster loads.") \
  X(partial_warp_bias, 1, "What the formula misses of threads that leave a warp partly empty.") \
  X(odd_tile_bias, 1, "And of a tile that is no power of two.") \
  X(reorder_bias, 1, "And of a layout for each exchange.") \
  X(table_twiddles_bias, 1, "And of twiddles from one table.") \
  X(split_twiddles_bias, 1, "And of twiddles from two.") \
  X(staged_load_bias, 1, "And of staged loads.") \
  X(staged_store_bias, 1, "And of staged stores.") \
  X(prefetch_bias, 1, "And of prefetching.") \
  X(rader_bias, 1, "And of each factor by Rader's method.") \
  X(bluestein_bias, 1, "And of each by Bluestein's.")
// clang-format on

namespace fftune {

struct Correction;

struct CostModel {
#define FFTUNE_DECLARE_CONSTANT(name, value, meaning) double name = value;
  FFTUNE_COST_CONSTANTS(FFTUNE_DECLARE_CONSTANT)
#undef FFTUNE_DECLARE_CONSTANT
  /// Only a calibrated model has one. The planner defines it.
  std::shared_ptr<const Correction> correction{};
};

}  // namespace fftune
