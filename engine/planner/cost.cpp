// A multiprocessor is a closed queue of resident blocks. Its time is a soft maximum of three
// limits: the traffic to device memory, its own instruction and shared-memory throughput, and the
// time that one block takes from start to end, divided by how many run at once.
#include "engine/planner/cost.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "engine/codegen/butterfly.hpp"
#include "engine/planner/cost_features.hpp"
#include "engine/problem/integers.hpp"
#include "engine/recipe/rules.hpp"
#include "engine/recipe/schedule.hpp"

namespace fftune {
namespace {

constexpr double line_bytes = 128;
constexpr int sector_bytes = 32;
/// Operations for each value: of Rader's product within a butterfly, and of the twiddles between
/// two like primes. A test holds these to the butterflies that are generated.
constexpr double rader_product = 4;
constexpr double twiddle_between_twos = 0.4;
constexpr double twiddle_between_odd_primes = 1.3;
/// Operations of a complex product.
constexpr double product_operations = 4;

double count_operations(int radix) {
  const std::vector<int64_t> primes = prime_factors(radix);
  double each = 0;
  for (size_t i = 0; i < primes.size(); ++i) {
    const auto p = static_cast<double>(primes[i]);
    if (p >= first_rader_prime) {
      each += 2 * count_operations(static_cast<int>(primes[i]) - 1) / p + rader_product;
    } else {
      each += p == 2 ? 2 : (p - 1) * (p + 3) / p;
    }
    if (i > 0 && primes[i] == primes[i - 1])
      each += p == 2 ? twiddle_between_twos : twiddle_between_odd_primes;
  }
  return each * radix;
}

/// The consecutive elements along its own factor that the threads of an end stage touch at once.
int64_t lane_elements(const TileAxis& axis, const Factor& factor, Side side, bool contiguous) {
  const MethodTraits& method = traits(factor.method);
  if (method.scatters) return 1;
  const auto& radices = factor.radices;
  if (axis.returns) return product(radices) / radices.front();
  if (radices.size() > 1 && contiguous && is_halved(axis.kind, side) && method.halves) {
    return ((side == Side::out ? radices.front() : radices.back()) + 1) / 2;
  }
  return product(radices) / (side == Side::out && !method.turns ? radices.back() : radices.front());
}

int64_t run_bytes(const Geometry& geometry, const Pass& pass, Side side, bool lanes) {
  const size_t last = geometry.axes.size() - 1;
  const size_t active = side == Side::out && !geometry.returns() ? last : 0;
  const int bytes = geometry.element_bytes(side);
  int64_t run = 1;
  for (size_t step = 0; step <= geometry.axes.size(); ++step) {
    for (size_t i = 0; i < geometry.axes.size(); ++i) {
      const TileAxis& axis = geometry.axes[i];
      if (axis.dim.stride[side] != run) continue;
      const Factor& factor = pass.factors[i];
      const bool parted = side == Side::in && pass.cluster > 1 && i == last;
      if (parted) return run * bytes * factor.radices.back() / pass.cluster;
      if (lanes && i == active) return run * bytes * lane_elements(axis, factor, side, run == 1);
      run *= axis.extent(side);
    }
    const Dim& line = geometry.lines.front();
    if (line.stride[side] != run || pass.tile == 1) continue;
    if (pass.tile < line.length || geometry.lines.size() == 1) return run * pass.tile * bytes;
    run *= line.length;
  }
  return run * bytes;
}

/// Whether the runs start in the middle of memory sectors.
bool is_misaligned(const Geometry& geometry, Side side, int64_t run) {
  const int bytes = geometry.element_bytes(side);
  const auto odd = [&](const Dim& dim) {
    const int64_t step = dim.stride[side] * bytes;
    return step >= run && step % sector_bytes != 0;
  };
  return run % sector_bytes != 0 ||
         std::any_of(geometry.lines.begin(), geometry.lines.end(), odd) ||
         std::any_of(geometry.axes.begin(), geometry.axes.end(),
                     [&](const TileAxis& axis) { return odd(axis.dim); });
}

Traffic traffic(const CostModel& m, const DeviceInfo& device, const Geometry& geometry,
                const Pass& pass, Side side) {
  const int element = geometry.element_bytes(side);
  double bytes = static_cast<double>(pass.tile) * element / pass.cluster;
  for (const TileAxis& axis : geometry.axes) {
    bytes *= static_cast<double>(axis.extent(side));
  }
  for (const SharedOp& op : geometry.port[side].ops) {
    if (const std::optional<Bound> bound = op->bound()) {
      bytes *= static_cast<double>(bound->extent) / static_cast<double>(bound->length);
    }
  }
  const bool output = side == Side::out;
  const int64_t tile_run = tile_run_bytes(geometry, pass, side);
  const int64_t lane_run = (output ? pass.staged_store : pass.staged_load)
                               ? tile_run
                               : std::min(tile_run, lane_run_bytes(geometry, pass, side));
  const auto run = static_cast<double>(tile_run);
  const auto lanes = static_cast<double>(lane_run);
  double waste = (m.short_run + (output ? m.short_store_run : 0)) / run +
                 std::min(m.tiny_run / (run * run), m.narrowest_run / run);
  const bool split = is_misaligned(geometry, side, tile_run);
  if (split) waste += (output ? m.split_store : m.split_load) / run;
  // Loads of one sector meet in the L1 cache, but every store travels to the L2 cache.
  const bool ragged = is_misaligned(geometry, side, lane_run);
  if (lane_run < tile_run) {
    const double access = std::min<double>(lanes, device.warp_size * element);
    waste += output ? (ragged ? m.ragged_store : 0) / access + m.short_store / lanes +
                          m.tiny_store / (lanes * lanes)
                    : (ragged ? m.ragged_load : 0) / access + m.short_load / lanes;
  }
  if (!output && pass.cluster > 1) waste += m.cluster_run / lanes;
  const double access = std::min<double>(line_bytes, device.warp_size * element);
  return {bytes,
          bytes * (1 + waste),
          m.global_wavefront * bytes / std::min(access, lanes) *
              (lane_run % 128 == 0 ? 1 : 1 + m.straddle),
          tile_run,
          lane_run,
          split,
          ragged};
}

struct ItemWork {
  double arithmetic = 0;
  double loads = 0;  ///< From tables.
  double values = 0;
};

ItemWork item_work(const Geometry& geometry, const Pass& pass, const Stage& stage) {
  if (stage.copies()) return {1, 0, 1};
  const Factor& factor = pass.factors[stage.factor];
  const TileAxis& axis = geometry.axes[stage.factor];
  const double radix = stage.radix;
  const double kept = kept_values(axis, factor, stage.digit);
  ItemWork work{butterfly_operations(stage.radix) * kept / radix * (stage.turns() ? 2 : 1), 0,
                kept};
  if (!stage.ends.in) {
    work.loads = pass.twiddles == Twiddles::table ? kept - 1
                 : pass.twiddles == Twiddles::split
                     ? 2 * std::sqrt(kept) - 2
                     : std::bit_width(static_cast<unsigned>(kept - 1));
    work.arithmetic += product_operations * (2 * (kept - 1) - work.loads);
  }
  return work;
}

void add_ops(ItemWork& work, const Ops& ops, const Stage& stage) {
  const bool scattered = any_op(ops, &OpKind::scatters);
  for (const SharedOp& op : ops) {
    const OpCost cost = op->cost(stage.radix, scattered);
    work.arithmetic += cost.arithmetic;
    work.loads += cost.loads;
  }
}

BlockWork block_work(const CostModel& m, const DeviceInfo& device, const Geometry& geometry,
                     const Pass& pass, const Stages& stages) {
  const double cost = geometry.precision == Precision::f64 ? m.f64_operation * device.f64_cost : 1;
  const double per_value = device.warp_size * geometry.complex_bytes() / line_bytes;
  BlockWork block;
  FactorOps own;
  for (const Stage& stage : stages) {
    ItemWork work = item_work(geometry, pass, stage);
    if (stage.ends.in) own = factor_ops(geometry.axes[stage.factor], pass.factors[stage.factor]);
    if (stage.turns()) add_ops(work, own.turn, stage);
    bool scatters = false;
    for (const Side side : sides) {
      if (&stage == (side == Side::in ? &stages.front() : &stages.back())) {
        add_ops(work, geometry.port[side].ops, stage);
      }
      if (!stage.ends[side]) continue;
      add_ops(work, own.ends[side], stage);
      scatters = scatters || any_op(own.ends[side], &OpKind::scatters);
    }
    const int64_t full_rounds = stage.items / pass.threads;
    const auto warps = static_cast<double>(full_rounds * ceil_div(pass.threads, device.warp_size) +
                                           ceil_div(stage.items % pass.threads, device.warp_size));
    const double others =
        stage.copies() ? m.copy_instructions
                       : m.value_instructions * work.values + work.loads + m.item_instructions;
    const double instructions = std::max(work.arithmetic + others, work.arithmetic * cost);
    block.issue += m.issue * warps * instructions * device.warp_size / device.lanes;
    const int exchanges = (&stage == &stages.front() ? 0 : 1) + (&stage == &stages.back() ? 0 : 1);
    double conflicts = m.exchange;
    if (!stage.copies()) {
      const Factor& factor = pass.factors[stage.factor];
      if (!std::has_single_bit(static_cast<uint64_t>(product(factor.radices)))) {
        conflicts += pass.exchange == Exchange::in_place && stages.size() > 2 ? m.in_place_conflicts
                                                                              : m.reorder_conflicts;
      }
      if (scatters) conflicts += m.gather_conflicts;
    }
    if (stage.gathers()) conflicts += m.remote * (1 - 1.0 / pass.cluster);
    block.shared +=
        warps * per_value * (exchanges * work.values * conflicts + m.table_load * work.loads);
    block.code +=
        static_cast<double>(ceil_div(stage.items, pass.threads)) * (work.arithmetic + others);
    block.warp_code += warps * (work.arithmetic + others);
    block.barriers += stage.moves ? 2 : 1;
  }
  return block;
}

/// What calibration has learnt of single decisions, beyond what the formula makes of them.
double bias(const DeviceInfo& device, const Pass& pass) {
  const CostModel& m = device.costs;
  double all = 1;
  if (pass.threads % device.warp_size != 0) all *= m.partial_warp_bias;
  if (!std::has_single_bit(static_cast<unsigned>(pass.tile))) all *= m.odd_tile_bias;
  if (pass.exchange == Exchange::reorder) all *= m.reorder_bias;
  if (pass.twiddles == Twiddles::table) all *= m.table_twiddles_bias;
  if (pass.twiddles == Twiddles::split) all *= m.split_twiddles_bias;
  if (pass.staged_load) all *= m.staged_load_bias;
  if (pass.staged_store) all *= m.staged_store_bias;
  if (pass.prefetch) all *= m.prefetch_bias;
  for (const Factor& factor : pass.factors) {
    if (factor.method == Method::rader) all *= m.rader_bias;
    if (factor.method == Method::bluestein) all *= m.bluestein_bias;
  }
  return all;
}

}  // namespace

double soft_maximum(double a, double b, double c) {
  const auto fourth = [](double x) { return x * x * x * x; };
  return std::sqrt(std::sqrt(fourth(a) + fourth(b) + fourth(c)));
}

double butterfly_operations(int radix) {
  static const auto counts = [] {
    std::array<double, max_radix + 1> table{};
    for (int r = 2; r <= max_radix; ++r) table.at(r) = count_operations(r);
    return table;
  }();
  return counts.at(radix);
}

int64_t tile_run_bytes(const Geometry& geometry, const Pass& pass, Side side) {
  return run_bytes(geometry, pass, side, false);
}

int64_t lane_run_bytes(const Geometry& geometry, const Pass& pass, Side side) {
  return run_bytes(geometry, pass, side, true);
}

Workings work_out(const DeviceInfo& device, const Geometry& geometry, const Pass& pass,
                  const Stages& stages) {
  const CostModel& m = device.costs;
  const auto needed = static_cast<int64_t>(
      device.register_appetite * static_cast<double>(needed_registers(geometry, pass, stages)));
  const int64_t dense = dense_shared_bytes(geometry, pass, stages);
  const int cap = register_cap(device, pass.threads, pass.resident);
  const int resident = std::max(
      1, resident_blocks(device, pass.threads, std::min<int64_t>(cap, needed + needed / 3), dense));
  const double usable = pass.cluster > 1 ? 1 - m.cluster_fit * pass.cluster / resident : 1;
  const int64_t each =
      ceil_div(grid_of(geometry, pass).blocks,
               std::max<int64_t>(1, std::llround(usable * device.multiprocessors)));

  const Traffic in = traffic(m, device, geometry, pass, Side::in);
  const Traffic out = traffic(m, device, geometry, pass, Side::out);
  BlockWork block = block_work(m, device, geometry, pass, stages);
  const int64_t padded = dense + dense / 32 + device.shared_reserved;
  const bool cramped = resident <= 3 && padded * resident > device.shared_per_multiprocessor;
  if (cramped || dense + dense / 32 > device.shared_per_block) block.shared *= m.unpadded_conflicts;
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

  // A part-filled tile moves only its own lines.
  const double blocks = static_cast<double>(geometry.line_count()) / pass.tile * pass.cluster;
  const bool cached =
      blocks * (in.bytes + out.bytes) < m.cached_share * static_cast<double>(device.l2_bytes);
  // Prefetched tiles compete for the L2 cache, and long bursts from one thread disturb the order of
  // accesses.
  const double ahead = pass.prefetch ? in.bytes * resident * device.multiprocessors /
                                           static_cast<double>(device.l2_bytes)
                                     : 0;
  const double burst = (in.bytes + out.bytes) / (line_bytes * pass.threads);
  const double byte_seconds =
      (cached ? m.cached_traffic : 1) / (m.bandwidth * device.bytes_per_second);
  const double slowdown = 1 + m.prefetch_crowding * ahead * ahead + m.burst * burst;
  const double memory = blocks * byte_seconds *
                        (in.memory + out.memory + m.remote_traffic * gathered_lines * line_bytes) *
                        slowdown;
  const double busy = static_cast<double>(each) * core / device.clock_hz;
  const double waiting = static_cast<double>(ceil_div(each, resident)) * alone / device.clock_hz;
  const double seconds = soft_maximum(memory, busy, waiting);
  const double handicap = (1 + spilled) * bias(device, pass);
  const Demand demand{.traffic = {blocks * byte_seconds * in.memory * slowdown,
                                  blocks * byte_seconds * out.memory * slowdown},
                      .core = busy,
                      .blocks = static_cast<double>(each),
                      .lifetime = alone / device.clock_hz,
                      .handicap = handicap};
  return {.estimate = {m.launch_microseconds * 1e-6 + seconds * handicap, resident,
                       blocks * byte_seconds * (in.bytes + out.bytes), block.code, demand},
          .traffic = {in, out},
          .block = block,
          .memory = memory,
          .busy = busy,
          .waiting = waiting,
          .limit = seconds,
          .registers = static_cast<double>(needed),
          .register_cap = cap,
          .warps = warps,
          .load_waits = load_waits,
          .shared_bytes = dense,
          .cramped = cramped,
          .cached = cached};
}

Estimate estimate(const DeviceInfo& device, const Geometry& geometry, const Pass& pass) {
  if (device.costs.correction) return assess(device, geometry, pass).estimate;
  return work_out(device, geometry, pass, outline(geometry, pass)).estimate;
}

}  // namespace fftune
