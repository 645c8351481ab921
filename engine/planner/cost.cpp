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
#include "engine/recipe/schedule.hpp"

namespace fftune {
namespace {

constexpr double line_bytes = 128;
/// What exchanges cost when the tile leaves no room for padding.
constexpr double unpadded_conflicts = 3;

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
      const bool parted = !output && pass.cluster > 1 && i + 1 == geometry.axes.size();
      if (parted) return run * bytes * factor.radices.back() / pass.cluster;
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
  double bytes;       ///< Of one block.
  double memory;      ///< The same, weighted for what short runs waste.
  double wavefronts;  ///< Cycles of the load-store unit.
};

Traffic traffic(const CostModel& m, const DeviceInfo& device, const Geometry& geometry,
                const Pass& pass, bool output) {
  const int element = (output ? geometry.out : geometry.in).bytes();
  double bytes = static_cast<double>(pass.tile) * element / pass.cluster;
  for (const TileAxis& axis : geometry.axes) {
    bytes *= static_cast<double>(output ? axis.extent_out() : axis.extent_in());
  }
  if (output ? geometry.whole.chirp_out : geometry.whole.chirp_in) {
    // The rest is padding.
    const bool real = (output ? geometry.out : geometry.in).real;
    bytes *= geometry.whole.type == Type::c2c ? 0.5 : (real ? 2 : 1) / 3.0;
  }
  const int64_t tile_run = tile_run_bytes(geometry, pass, output);
  const int64_t lane_run = (output ? pass.staged_store : pass.staged_load)
                               ? tile_run
                               : std::min(tile_run, lane_run_bytes(geometry, pass, output));
  const auto run = static_cast<double>(tile_run);
  const auto lanes = static_cast<double>(lane_run);
  double waste = (m.short_run + (output ? m.short_store_run : 0)) / run +
                 std::min(m.tiny_run / (run * run), 40 / run);
  if (is_misaligned(geometry, output, tile_run))
    waste += (output ? m.split_store : m.split_load) / run;
  // Loads of one sector meet in the L1 cache, but every store travels to the L2 cache.
  const bool ragged = is_misaligned(geometry, output, lane_run);
  if (lane_run < tile_run) {
    const double access = std::min<double>(lanes, device.warp_size * element);
    waste += output ? (ragged ? m.ragged_store : 0) / access + m.short_store / lanes +
                          200 / (lanes * lanes)
                    : (ragged ? m.ragged_load : 0) / access + m.short_load / lanes;
  }
  if (!output && pass.cluster > 1) waste += m.cluster_run / lanes;
  const double access = std::min<double>(line_bytes, device.warp_size * element);
  return {bytes, bytes * (1 + waste),
          m.global_wavefront * bytes / std::min(access, lanes) *
              (lane_run % 128 == 0 ? 1 : 1 + m.straddle)};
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
  double issue = 0;      ///< Cycles of the schedulers, or of the f64 units if those are busier.
  double shared = 0;     ///< Cycles of the load-store unit.
  double code = 0;       ///< Instructions that one thread runs.
  double warp_code = 0;  ///< And that all warps run together.
  double barriers = 0;
};

BlockWork block_work(const CostModel& m, const DeviceInfo& device, const Geometry& geometry,
                     const Pass& pass, const Stages& stages) {
  const double cost = geometry.precision == Precision::f64 ? m.f64_operation * device.f64_cost : 1;
  const double per_value = device.warp_size * geometry.complex_bytes() / line_bytes;
  BlockWork block;
  for (const Stage& stage : stages) {
    const ItemWork work = item_work(geometry, pass, stage);
    const int64_t full_rounds = stage.items / pass.threads;
    const auto warps = static_cast<double>(full_rounds * ceil_div(pass.threads, device.warp_size) +
                                           ceil_div(stage.items % pass.threads, device.warp_size));
    const double others =
        stage.factor < 0 ? m.copy_instructions
                         : m.value_instructions * work.values + work.loads + m.item_instructions;
    const double instructions = std::max(work.arithmetic + others, work.arithmetic * cost);
    block.issue += m.issue * warps * instructions * device.warp_size / device.lanes;
    const int exchanges = (&stage == &stages.front() ? 0 : 1) + (&stage == &stages.back() ? 0 : 1);
    double conflicts = m.exchange;
    if (stage.factor >= 0) {
      const Factor& factor = pass.factors[stage.factor];
      if (!std::has_single_bit(static_cast<uint64_t>(product(factor.radices)))) {
        conflicts += pass.exchange == Exchange::in_place && stages.size() > 2 ? m.in_place_conflicts
                                                                              : m.reorder_conflicts;
      }
      if (factor.method == Method::rader && (stage.opens || stage.closes))
        conflicts += m.gather_conflicts;
    }
    if (stage.gathers) conflicts += m.remote * (1 - 1.0 / pass.cluster);
    block.shared +=
        warps * per_value * (exchanges * work.values * conflicts + m.table_load * work.loads);
    block.code +=
        static_cast<double>(ceil_div(stage.items, pass.threads)) * (work.arithmetic + others);
    block.warp_code += warps * (work.arithmetic + others);
    block.barriers += stage.moves ? 2 : 1;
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

Estimate estimate(const DeviceInfo& device, const Geometry& geometry, const Pass& pass,
                  const CostModel& m) {
  const Stages stages = outline(geometry, pass);
  const auto needed = static_cast<int64_t>(
      device.register_appetite * static_cast<double>(needed_registers(geometry, pass, stages)));
  const int64_t dense = dense_shared_bytes(geometry, pass, stages);
  const int cap = register_cap(device, pass.threads, pass.resident);
  const int resident = std::max(
      1, resident_blocks(device, pass.threads, std::min<int64_t>(cap, needed + needed / 3), dense));
  const double usable = pass.cluster > 1 ? 1 - m.cluster_fit * pass.cluster / resident : 1;
  const int64_t each =
      ceil_div(ceil_div(geometry.line_count(), pass.tile) * pass.cluster,
               std::max<int64_t>(1, std::llround(usable * device.multiprocessors)));

  const Traffic in = traffic(m, device, geometry, pass, false);
  const Traffic out = traffic(m, device, geometry, pass, true);
  BlockWork block = block_work(m, device, geometry, pass, stages);
  const int64_t padded = dense + dense / 32 + device.shared_reserved;
  const bool cramped = resident <= 3 && padded * resident > device.shared_per_multiprocessor;
  if (cramped || dense + dense / 32 > device.shared_per_block) block.shared *= unpadded_conflicts;
  block.shared += in.wavefronts + out.wavefronts;
  const double warps =
      static_cast<double>(std::min<int64_t>(resident, each)) * block.warp_code / block.code;
  const double spilled = std::max(0.0, m.register_need * static_cast<double>(needed) / cap - 1);
  // Blocks that are out of step fetch their instructions separately.
  const double fetch =
      1 + std::max(0.0, block.code / m.cached_code - 1) * (resident > 1 ? m.fetch : m.lone_fetch);
  const double core =
      (std::max(block.issue, block.shared) + m.overlap * std::min(block.issue, block.shared)) *
      (1 + m.spill * spilled) * (1 + m.few_warps / warps) * fetch;
  const auto load_waits = static_cast<double>(
      ceil_div(ceil_div(stages.front().items, pass.threads),
               rounds_in_flight(device, geometry, stages.front(), pass.threads, pass.resident)));
  const double gathered_lines = static_cast<double>(dense) / line_bytes * (1 - 1.0 / pass.cluster);
  const double alone =
      m.block_latency + (load_waits - 1) * m.load_latency +
      std::max(core, m.dependent_issue * block.code) + m.barrier * block.barriers +
      (pass.cluster > 1 ? 2 * m.cluster_barrier + m.remote_load * gathered_lines : 0) +
      ((pass.prefetch ? m.prefetched_load : m.load) * in.memory + m.store * out.memory) /
          line_bytes;

  const double blocks = static_cast<double>(geometry.line_count()) / pass.tile * pass.cluster;
  const bool cached = blocks * (in.bytes + out.bytes) < 0.5 * static_cast<double>(device.l2_bytes);
  // Prefetched tiles compete for the L2 cache, and long bursts from one thread disturb the order of
  // accesses.
  const double ahead = pass.prefetch ? in.bytes * resident * device.multiprocessors /
                                           static_cast<double>(device.l2_bytes)
                                     : 0;
  const double burst = (in.bytes + out.bytes) / (line_bytes * pass.threads);
  const double byte_seconds =
      (cached ? m.cached_traffic : 1) / (m.bandwidth * device.bytes_per_second);
  const double memory = blocks * byte_seconds *
                        (in.memory + out.memory + m.remote_traffic * gathered_lines * line_bytes) *
                        (1 + m.prefetch_crowding * ahead * ahead + m.burst * burst);
  const double seconds =
      soft_maximum(memory, static_cast<double>(each) * core / device.clock_hz,
                   static_cast<double>(ceil_div(each, resident)) * alone / device.clock_hz);
  return {m.launch_microseconds * 1e-6 + seconds * (1 + spilled), resident,
          blocks * byte_seconds * (in.bytes + out.bytes)};
}

double estimate_seconds(const DeviceInfo& device, const Problem& problem, const Recipe& recipe) {
  double seconds = 0;
  for (const ScheduledPass& pass : make_schedule(problem, recipe).passes) {
    seconds += estimate(device, pass.kernel.geometry, pass.kernel.pass).seconds;
  }
  return seconds;
}

}  // namespace fftune
