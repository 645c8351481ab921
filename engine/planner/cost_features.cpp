#include "engine/planner/cost_features.hpp"

#include <algorithm>
#include <bit>

#include "engine/planner/cost_correction.hpp"
#include "engine/problem/integers.hpp"

namespace fftune {
namespace {

/// Beyond these, more makes no difference to a device, and would only tell problems apart.
constexpr int64_t longest_tile_run = 1024;
constexpr int64_t longest_lane_run = 512;
constexpr double most_waves = 32;
constexpr int64_t line_of_cache = 128;

struct FactorSummary {
  int raders = 0;
  int convolutions = 0;
  int least_radix = max_radix;
  int most_radix = 1;
  bool twos_only = true;
};

FactorSummary summarise(const std::vector<Factor>& factors) {
  FactorSummary all;
  for (const Factor& factor : factors) {
    if (factor.method != Method::direct) {
      ++(factor.method == Method::rader ? all.raders : all.convolutions);
    }
    for (const int radix : factor.radices) {
      all.least_radix = std::min(all.least_radix, radix);
      all.most_radix = std::max(all.most_radix, radix);
      all.twos_only = all.twos_only && std::has_single_bit<unsigned>(radix);
    }
  }
  return all;
}

int64_t longest_stride(const Geometry& geometry, Side side) {
  int64_t most = 1;
  for (const TileAxis& axis : geometry.axes) most = std::max(most, std::abs(axis.dim.stride[side]));
  return most;
}

bool has_ops(const Geometry& geometry) {
  return !geometry.port.in.ops.empty() || !geometry.port.out.ops.empty() ||
         !geometry.axes.front().ops.ends.in.empty() || !geometry.axes.back().ops.ends.out.empty();
}

template <class A, class B>
double ratio(A a, B b) {
  return static_cast<double>(a) / static_cast<double>(b);
}

template <class... Number>
Features as_features(Number... numbers) {
  static_assert(sizeof...(numbers) == feature_count);
  return {static_cast<float>(numbers)...};
}

Features features_of(const DeviceInfo& device, const Geometry& geometry, const Pass& pass,
                     const Stages& stages, const Workings& workings) {
  const Workings& w = workings;
  const auto& [in, out] = w.traffic;
  const int resident = w.estimate.resident;
  const int64_t warps = ceil_div(pass.threads, device.warp_size);
  const FactorSummary factors = summarise(pass.factors);
  return as_features(
      // What limits it.
      w.limit / w.estimate.floor, w.memory / w.limit, w.busy / w.limit, w.waiting / w.limit,
      w.block.issue / w.block.shared, w.cached,
      std::min(most_waves, w.estimate.demand.blocks / resident),
      // Loads.
      in.memory / in.bytes, std::min(longest_tile_run, in.tile_run),
      std::min(longest_lane_run, in.lane_run), in.split, in.ragged,
      in.lane_run % line_of_cache == 0, geometry.holds_reals(Side::in),
      longest_stride(geometry, Side::in), pass.staged_load,
      ceil_div(stages.front().items, pass.threads), w.load_waits, pass.prefetch,
      // Stores.
      out.memory / out.bytes, std::min(longest_tile_run, out.tile_run),
      std::min(longest_lane_run, out.lane_run), out.split, out.ragged,
      out.lane_run % line_of_cache == 0, geometry.holds_reals(Side::out),
      longest_stride(geometry, Side::out), pass.staged_store,
      ceil_div(stages.back().items, pass.threads),
      // Threads and blocks.
      pass.threads, ratio(pass.threads, warps * device.warp_size),
      ratio(w.block.warp_code / w.block.code, warps), w.warps, resident, resident == 1, in.bytes,
      in.bytes * resident, in.bytes / pass.threads, std::has_single_bit<unsigned>(pass.tile),
      pass.cluster, std::has_single_bit<unsigned>(pass.cluster),
      // Registers and shared memory.
      w.registers, w.registers / w.register_cap, pass.resident == 0, pass.resident > resident,
      pass.resident > 0 && pass.resident < resident,
      ratio(w.shared_bytes * resident, device.shared_per_multiprocessor), w.cramped,
      pass.exchange == Exchange::reorder,
      // Arithmetic.
      w.block.code, stages.size(), w.block.barriers, geometry.precision == Precision::f64,
      pass.twiddles == Twiddles::table, pass.twiddles == Twiddles::split, has_ops(geometry),
      pass.factors.size(), factors.raders, factors.convolutions, factors.twos_only,
      factors.least_radix, factors.most_radix, pass.factors.front().radices.front(),
      pass.factors.back().radices.back(), pass.interleave);
}

}  // namespace

Assessment assess(const DeviceInfo& device, const Geometry& geometry, const Pass& pass) {
  const Stages stages = outline(geometry, pass);
  const Workings workings = work_out(device, geometry, pass, stages);
  Assessment assessed{workings.estimate, features_of(device, geometry, pass, stages, workings)};
  // Timings of a pass that moves its data in less than a launch are mostly the host's noise, so a
  // correction knows nothing of such passes.
  const bool brief = workings.estimate.floor < device.costs.launch_microseconds * 1e-6;
  if (const auto& correction = device.costs.correction; correction && !brief) {
    const double factor = correction->factor(assessed.features);
    assessed.estimate.seconds *= factor;
    assessed.estimate.demand.handicap *= factor;
  }
  return assessed;
}

}  // namespace fftune
