// A multiprocessor is a closed queue of resident blocks. Its time is a soft maximum of three
// limits: the traffic to device memory, its own instruction and shared-memory throughput, and the
// time that one block takes from start to end, divided by how many run at once.
#include "engine/planner/cost.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "engine/codegen/butterfly.hpp"
#include "engine/problem/integers.hpp"
#include "engine/recipe/rules.hpp"

namespace fftune {
namespace {

constexpr double launch_seconds = 2e-6;
constexpr double usable_bandwidth = 0.87;
constexpr double cached_traffic = 0.6;   ///< Its cost, when the data stays in the L2 cache.
constexpr double block_latency = 1500;   ///< Cycles to start a block and get its first load.
constexpr double barrier_latency = 120;  ///< Cycles.
constexpr double bytes_per_cycle = 64;   ///< Between one multiprocessor and the L2 cache.
constexpr double line_bytes = 128;

double count_operations(int radix) {
  const std::vector<int64_t> primes = prime_factors(radix);
  double each = 0;
  for (size_t i = 0; i < primes.size(); ++i) {
    const auto p = static_cast<double>(primes[i]);
    if (p >= first_rader_prime) {
      each += 2 * count_operations(static_cast<int>(primes[i]) - 1) / p + 4;
    } else {
      each += p == 2 ? 2 : (p - 1) * (p + 3) / p;
    }
    if (i > 0 && primes[i] == primes[i - 1]) each += p == 2 ? 0.4 : 1.3;
  }
  return each * radix;
}

int64_t run_bytes(const Geometry& geometry, const Pass& pass, bool output, bool lanes) {
  const auto stride = [&](const Dim& dim) { return output ? dim.out_stride : dim.in_stride; };
  const size_t active = output ? geometry.axes.size() - 1 : 0;
  const int bytes = (output ? geometry.out : geometry.in).bytes();
  int64_t run = 1;
  for (size_t step = 0; step <= geometry.axes.size(); ++step) {
    for (size_t i = 0; i < geometry.axes.size(); ++i) {
      const TileAxis& axis = geometry.axes[i];
      if (stride(axis.dim) != run) continue;
      const Factor& factor = pass.factors[i];
      if (lanes && i == active) {
        if (factor.method == Method::rader) return run * bytes;
        if (factor.radices.size() > 1 && run == 1 &&
            (output ? axis.half_out : axis.half_in) == Half::factor &&
            factor.method == Method::direct) {
          return int64_t{((output ? factor.radices.front() : factor.radices.back()) + 1) / 2} *
                 bytes;
        }
        const bool last = output && !convolves(factor.method);
        return run * bytes * product(factor.radices) /
               (last ? factor.radices.back() : factor.radices.front());
      }
      run *= output ? axis.extent_out() : axis.extent_in();
    }
    const Dim& line = geometry.lines.front();
    if (stride(line) != run || pass.tile == 1) continue;
    if (pass.tile < line.length || geometry.lines.size() == 1) return run * pass.tile * bytes;
    run *= line.length;
  }
  return run * bytes;
}

/// Whether the runs start in the middle of memory sectors.
bool is_misaligned(const Geometry& geometry, bool output, int64_t run) {
  const int bytes = (output ? geometry.out : geometry.in).bytes();
  const auto odd = [&](const Dim& dim) {
    const int64_t step = (output ? dim.out_stride : dim.in_stride) * bytes;
    return step >= run && step % 32 != 0;
  };
  return run % 32 != 0 || std::any_of(geometry.lines.begin(), geometry.lines.end(), odd) ||
         std::any_of(geometry.axes.begin(), geometry.axes.end(),
                     [&](const TileAxis& axis) { return odd(axis.dim); });
}

struct Traffic {
  double bytes;       ///< Of one tile.
  double memory;      ///< The same, weighted for what short runs waste.
  double wavefronts;  ///< Cycles of the load-store unit.
};

Traffic traffic(const DeviceInfo& device, const Geometry& geometry, const Pass& pass, bool output) {
  const int element = (output ? geometry.out : geometry.in).bytes();
  double bytes = static_cast<double>(pass.tile) * element;
  for (const TileAxis& axis : geometry.axes) {
    bytes *= static_cast<double>(output ? axis.extent_out() : axis.extent_in());
  }
  if (output ? geometry.whole.chirp_out : geometry.whole.chirp_in) bytes /= 2;
  const int64_t tile_run = tile_run_bytes(geometry, pass, output);
  const int64_t lane_run = (output ? pass.staged_store : pass.staged_load)
                               ? tile_run
                               : std::min(tile_run, lane_run_bytes(geometry, pass, output));
  const double run =
      static_cast<double>(tile_run) * (is_misaligned(geometry, output, tile_run) ? 0.6 : 1);
  double waste = std::min(700 / (run * run), 40 / run) + 2 / run;
  // Loads of one sector meet in the L1 cache, but every store travels to the L2 cache.
  if (output && lane_run < tile_run) {
    const auto lanes = static_cast<double>(lane_run);
    waste += (is_misaligned(geometry, output, lane_run) ? 8 : 2) / lanes + 200 / (lanes * lanes);
  }
  const double access = std::min<double>(line_bytes, device.warp_size * element);
  return {
      bytes, bytes * (1 + waste),
      bytes / std::min(access, static_cast<double>(lane_run)) * (lane_run % 128 == 0 ? 1 : 1.3)};
}

struct ItemWork {
  double arithmetic = 0;
  double loads = 0;  ///< From tables.
  double values = 0;
};

ItemWork item_work(const Geometry& geometry, const Pass& pass, const Stage& stage) {
  if (stage.factor < 0) return {1, 0, 1};
  const Factor& factor = pass.factors[stage.factor];
  const TileAxis& axis = geometry.axes[stage.factor];
  const double radix = stage.radix;
  const double kept = kept_values(axis, factor, stage.digit);
  ItemWork work{butterfly_operations(stage.radix) * kept / radix * (stage.turns ? 2 : 1), 0, kept};
  if (!stage.opens) {
    work.loads = pass.twiddles == Twiddles::table ? kept - 1
                 : pass.twiddles == Twiddles::split
                     ? 2 * std::sqrt(kept) - 2
                     : std::bit_width(static_cast<unsigned>(kept - 1));
    work.arithmetic += 4 * (2 * (kept - 1) - work.loads);
  }
  const bool chirps =
      factor.method == Method::bluestein || geometry.whole.chirp_in || geometry.whole.chirp_out;
  const double ends = (stage.opens ? 1 : 0) + (stage.closes ? 1 : 0);
  const double products = (stage.turns ? radix : 0) + (chirps ? ends * radix / 2 : 0);
  work.arithmetic += 4 * products;
  work.loads += products + (factor.method == Method::rader ? ends * radix : 0);
  if ((stage.opens && axis.four_step == FourStep::before) ||
      (stage.closes && axis.four_step == FourStep::after)) {
    work.arithmetic +=
        factor.method == Method::rader
            ? 35 * radix
            : 8 * radix + 30.0 * (1 + std::bit_width(static_cast<unsigned>(radix - 1)));
  }
  return work;
}

struct BlockWork {
  double issue = 0;     ///< Cycles of the schedulers, or of the f64 units if those are busier.
  double shared = 0;    ///< Cycles of the load-store unit.
  double one_warp = 0;  ///< Cycles that the busiest warp would take alone.
};

BlockWork block_work(const DeviceInfo& device, const Geometry& geometry, const Pass& pass,
                     const Stages& stages) {
  const double cost = geometry.precision == Precision::f64 ? device.f64_cost : 1;
  const double per_value = device.warp_size * geometry.complex_bytes() / line_bytes;
  BlockWork block;
  for (const Stage& stage : stages) {
    const ItemWork work = item_work(geometry, pass, stage);
    const int64_t full_rounds = stage.items / pass.threads;
    const auto warps = static_cast<double>(full_rounds * ceil_div(pass.threads, device.warp_size) +
                                           ceil_div(stage.items % pass.threads, device.warp_size));
    const double others = 3 * work.values + work.loads + (stage.factor < 0 ? 3 : 16);
    const double instructions = std::max(work.arithmetic + others, work.arithmetic * cost);
    block.issue += warps * instructions * device.warp_size / device.lanes;
    const int exchanges = (&stage == &stages.front() ? 0 : 1) + (&stage == &stages.back() ? 0 : 1);
    double conflicts = 1;
    if (stage.factor >= 0) {
      const Factor& factor = pass.factors[stage.factor];
      if (!std::has_single_bit(static_cast<uint64_t>(product(factor.radices)))) {
        conflicts = pass.exchange == Exchange::in_place && stages.size() > 2 ? 1.35 : 1.15;
      }
      if (factor.method == Method::rader && (stage.opens || stage.closes)) conflicts += 0.8;
    }
    block.shared += warps * per_value * (exchanges * work.values * conflicts + 0.7 * work.loads);
    block.one_warp +=
        static_cast<double>(ceil_div(stage.items, pass.threads)) * instructions * 1.6 +
        barrier_latency * (stage.moves ? 2 : 1);
  }
  return block;
}

double soft_maximum(double a, double b, double c) {
  const auto fourth = [](double x) { return x * x * x * x; };
  return std::sqrt(std::sqrt(fourth(a) + fourth(b) + fourth(c)));
}

}  // namespace

double butterfly_operations(int radix) {
  static const auto counts = [] {
    std::array<double, max_radix + 1> table{};
    for (int r = 2; r <= max_radix; ++r) table.at(r) = count_operations(r);
    return table;
  }();
  return counts.at(radix);
}

int64_t tile_run_bytes(const Geometry& geometry, const Pass& pass, bool output) {
  return run_bytes(geometry, pass, output, false);
}

int64_t lane_run_bytes(const Geometry& geometry, const Pass& pass, bool output) {
  return run_bytes(geometry, pass, output, true);
}

Estimate estimate(const DeviceInfo& device, const Geometry& geometry, const Pass& pass) {
  const Stages stages = outline(geometry, pass);
  const int64_t needed = needed_registers(geometry, pass, stages);
  const int cap = register_cap(device, pass.threads, pass.resident);
  const int64_t registers = std::min<int64_t>(cap, needed + needed / 4);
  const int resident = std::max(1, resident_blocks(device, pass.threads, registers,
                                                   dense_shared_bytes(geometry, pass, stages)));

  const Traffic in = traffic(device, geometry, pass, false);
  const Traffic out = traffic(device, geometry, pass, true);
  BlockWork block = block_work(device, geometry, pass, stages);
  block.shared += in.wavefronts + out.wavefronts;
  const double spilled = std::max(0.0, 1.1 * static_cast<double>(needed) / cap - 1);
  const double core =
      (std::max(block.issue, block.shared) + 0.3 * std::min(block.issue, block.shared)) *
      (1 + 4 * spilled);
  const double alone =
      block_latency + std::max(core, block.one_warp) + (in.bytes + out.bytes) / bytes_per_cycle;

  const int64_t blocks = ceil_div(geometry.line_count(), pass.tile);
  const int64_t each = ceil_div(blocks, device.multiprocessors);
  const double tiles = static_cast<double>(geometry.line_count()) / pass.tile;
  const bool cached = tiles * (in.bytes + out.bytes) < 0.5 * static_cast<double>(device.l2_bytes);
  const double memory = tiles * (in.memory + out.memory) * (cached ? cached_traffic : 1) /
                        (usable_bandwidth * device.bytes_per_second);
  const double seconds =
      soft_maximum(memory, static_cast<double>(each) * core / device.clock_hz,
                   static_cast<double>(ceil_div(each, resident)) * alone / device.clock_hz);
  return {launch_seconds + seconds * (1 + spilled), resident};
}

}  // namespace fftune
