#include "engine/recipe/rules.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "engine/ops/ops.hpp"
#include "engine/problem/integers.hpp"
#include "engine/recipe/knobs.hpp"
#include "engine/recipe/schedule.hpp"

namespace fftune {
namespace {

/// Stages are unrolled, so this bounds a kernel's size and compile time.
constexpr int64_t max_values_per_thread = 128;

struct PlacedFactor {
  size_t pass;
  size_t position;  ///< Among all the recipe's factors.
  bool alone;
  const Factor* factor;
};

using AxisFactors = std::vector<PlacedFactor>;

bool in_passes_of_their_own(const AxisFactors& factors) {
  return std::all_of(factors.begin(), factors.end(), [](const auto& f) { return f.alone; }) &&
         factors.back().pass - factors.front().pass + 1 == factors.size();
}

Violation convolution_mirrors(const AxisFactors& factors, int64_t length, bool real) {
  const size_t middle = factors.size() / 2;
  const bool open = factors[middle].factor->method == Method::conv_open;
  const Method turn = open ? Method::conv_open : Method::conv_middle;
  bool valid = factors.size() % 2 == 1 && (open || middle > 0) && in_passes_of_their_own(factors);
  double padded = 1;
  for (size_t i = 0; valid && i < factors.size(); ++i) {
    const Factor& factor = *factors[i].factor;
    const Method role =
        i < middle ? Method::conv_forward : (i == middle ? turn : Method::conv_backward);
    valid = factor.method == role && factor.length > 1 &&
            factor.length == factors[factors.size() - 1 - i].factor->length;
    if (i <= middle) padded *= static_cast<double>(factor.length);
  }
  if (!valid) return "convolution_mirrors: its passes must go forward, turn, and come back alike";
  if (padded < static_cast<double>(least_padded_length(length, real)) ||
      padded > 8 * static_cast<double>(length)) {
    return fmt::format("padding_suffices: {} cannot be padded to {}", length, padded);
  }
  return {};
}

Violation factors_multiply(const AxisFactors& factors, int64_t length) {
  double total = 1;
  for (const PlacedFactor& placed : factors) {
    total *= static_cast<double>(placed.factor->length);
    if (placed.factor->length == 1 && factors.size() > 1) return "factors_multiply: a factor of 1";
  }
  if (total == static_cast<double>(length)) return {};
  return fmt::format("factors_multiply: they give {}, not {}", total, length);
}

Violation real_axis_is_placed(const AxisFactors& factors, AxisKind kind, size_t all_factors) {
  if ((is_halved(kind, Side::out) && factors.front().position != 0) ||
      (is_halved(kind, Side::in) && factors.back().position + 1 != all_factors)) {
    return "real_axis_meets_real_data: it comes first in r2c and last in c2r";
  }
  if (is_real(kind) && factors.size() > 1 && !in_passes_of_their_own(factors)) {
    return "split_real_axis_is_alone: each of its factors needs a pass to itself";
  }
  return {};
}

struct PassFacts {
  const DeviceInfo& device;
  const Geometry& geometry;
  const Pass& pass;
  const Stages& stages;
};

Violation radices_fit_method(const Factor& factor, bool real) {
  const int64_t total = product(factor.radices);
  const int64_t n = factor.length;
  const bool valid = traits(factor.method).fits(n, total, real);
  const bool unit_radix = std::count(factor.radices.begin(), factor.radices.end(), 1) != 0;
  if (valid && !factor.radices.empty() && (!unit_radix || (n == 1 && factor.radices.size() == 1))) {
    return {};
  }
  return fmt::format("radices_fit_method: {} cannot do length {} with radices that give {}",
                     traits(factor.method).name, n, total);
}

Violation threads_fit_block(const PassFacts& f) {
  if (f.pass.threads <= f.device.threads_per_block) return {};
  return fmt::format("threads_fit_block: {} threads, and the device allows {}", f.pass.threads,
                     f.device.threads_per_block);
}

Violation tile_fits_shared_memory(const PassFacts& f) {
  const int64_t bytes = dense_shared_bytes(f.geometry, f.pass, f.stages);
  if (bytes <= f.device.shared_per_block) return {};
  return fmt::format("tile_fits_shared_memory: {} bytes, and the device allows {}", bytes,
                     f.device.shared_per_block);
}

Violation work_per_thread_is_bounded(const PassFacts& f) {
  for (const Stage& stage : f.stages) {
    const int64_t values = ceil_div(stage.items, f.pass.threads) * stage.radix;
    if (values > max_values_per_thread) {
      return fmt::format("work_per_thread_is_bounded: {} values a stage, and the limit is {}",
                         values, max_values_per_thread);
    }
  }
  return {};
}

Violation indexed_axis_is_accessed_directly(const PassFacts& f) {
  const auto& [in, out] = f.geometry.port;
  if ((!in.must_be_direct() || !(f.pass.staged_load || f.pass.prefetch)) &&
      (!out.must_be_direct() || !f.pass.staged_store)) {
    return {};
  }
  return "indexed_axis_is_accessed_directly: a mirrored or padded end cannot be staged or "
         "prefetched";
}

Violation padding_is_not_prefetched(const PassFacts& f) {
  const auto pads = [](const SharedOp& op) { return op->bound().has_value(); };
  if (!f.pass.prefetch || std::ranges::none_of(f.geometry.port.in.ops, pads)) return {};
  return "padding_is_not_prefetched: it is not in memory";
}

Violation calls_are_not_prefetched(const PassFacts& f) {
  const Ops& ops = f.geometry.port.in.ops;
  if (!f.pass.prefetch || ops.empty() || &ops.front()->kind != &ops::call_kind) return {};
  return "calls_are_not_prefetched: only the caller's function knows where its data lies";
}

Violation returning_factors_are_direct(const PassFacts& f) {
  const auto direct = [](const Factor& factor) { return factor.method == Method::direct; };
  if (!f.geometry.returns() || std::ranges::all_of(f.pass.factors, direct)) return {};
  return "returning_factors_are_direct: a convolution cannot hold another";
}

Violation device_has_the_knobs(const PassFacts& f) {
  for (const Knob& knob : knobs()) {
    if (knob.of(f.pass) <= knob.highest(f.device)) continue;
    return fmt::format("device_has_the_knobs: {} is {}, and the device allows {}", knob.name,
                       knob.of(f.pass), knob.highest(f.device));
  }
  return {};
}

Violation cluster_shares_the_last_radix(const PassFacts& f) {
  if (f.pass.cluster == 1) return {};
  const Factor& last = f.pass.factors.back();
  const TileAxis& axis = f.geometry.axes.back();
  const bool halved = is_halved(axis.kind, Side::in) ||
                      (is_halved(axis.kind, Side::out) && last.radices.size() == 1);
  if (last.method == Method::direct && last.radices.back() % f.pass.cluster == 0 && !halved &&
      !f.geometry.returns() && !f.pass.staged_store && f.stages.size() > 1) {
    return {};
  }
  return "cluster_shares_the_last_radix: it must divide a complex butterfly that follows another "
         "stage and is stored directly";
}

Violation resident_blocks_fit(const PassFacts& f) {
  const int fit = resident_blocks(f.device, f.pass.threads, 2 * int64_t{register_granule},
                                  dense_shared_bytes(f.geometry, f.pass, f.stages));
  if (f.pass.resident <= fit) return {};
  return fmt::format("resident_blocks_fit: {} asked for, and {} fit", f.pass.resident, fit);
}

constexpr std::array pass_rules{
    threads_fit_block,          cluster_shares_the_last_radix,     tile_fits_shared_memory,
    work_per_thread_is_bounded, indexed_axis_is_accessed_directly, device_has_the_knobs,
    padding_is_not_prefetched,  returning_factors_are_direct,      resident_blocks_fit,
    calls_are_not_prefetched};

Violation check_one_way(const Task& task, const Recipe& recipe) {
  std::vector<AxisFactors> axes(task.axes.size());
  size_t count = 0;
  for (size_t pass = 0; pass < recipe.passes.size(); ++pass) {
    const std::vector<Factor>& factors = recipe.passes[pass].factors;
    if (factors.empty() || factors.size() > max_factors)
      return "pass_has_factors: none or too many";
    for (const Factor& factor : factors) {
      if (factor.axis >= std::ssize(axes)) return "axis_exists: the problem has fewer axes";
      axes[factor.axis].push_back({pass, count++, factors.size() == 1, &factor});
    }
  }
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    const AxisFactors& factors = axes[axis];
    if (factors.empty()) return "every_axis_is_transformed: one has no factor";
    if (factors.back().position - factors.front().position + 1 != factors.size()) {
      return "axes_take_turns: an axis must be finished before the next begins";
    }
    const bool convolved = std::any_of(factors.begin(), factors.end(), [](const PlacedFactor& f) {
      return spans_passes(f.factor->method);
    });
    const Axis& shape = task.axes[axis];
    if (auto broken = convolved ? convolution_mirrors(factors, shape.length, is_real(shape.kind))
                                : factors_multiply(factors, shape.length)) {
      return broken;
    }
    if (auto broken = real_axis_is_placed(factors, shape.kind, count)) return broken;
  }
  return {};
}

/// The passes up to the middle one go forward, and the others mirror them.
Violation check_both_ways(const Task& task, const Recipe& recipe) {
  const std::vector<Pass>& passes = recipe.passes;
  const Recipe forward{{passes.begin(), passes.begin() + (std::ssize(passes) + 1) / 2}};
  if (auto broken = check_one_way(task, forward)) return broken;
  const auto alike = [](const Factor& a, const Factor& b) {
    return a.axis == b.axis && a.length == b.length && !spans_passes(a.method) &&
           !spans_passes(b.method);
  };
  bool valid = passes.size() % 2 == 1;
  for (size_t i = 0; valid && i < forward.passes.size(); ++i) {
    const std::vector<Factor>& own = passes[i].factors;
    const std::vector<Factor>& image = passes[passes.size() - 1 - i].factors;
    valid =
        std::ranges::adjacent_find(own, {}, &Factor::axis) == own.end() &&
        (&own == &image ? std::ranges::equal(own, image, alike)
                        : std::equal(own.begin(), own.end(), image.rbegin(), image.rend(), alike));
  }
  if (valid) return {};
  return "filter_mirrors: the factors must come back in the opposite order, and no pass may hold "
         "two of one axis";
}

Violation chained_passes_share_a_launch(const Recipe& recipe) {
  int length = 0;
  for (size_t i = 0; i < recipe.passes.size(); ++i) {
    const Pass& pass = recipe.passes[i];
    length = pass.lag > 0 ? length + 1 : 1;
    if (pass.lag == 0) continue;
    if (i == 0 || length > max_chain) {
      return fmt::format("chained_passes_share_a_launch: a chain has 2 to {} passes", max_chain);
    }
    const Pass& before = recipe.passes[i - 1];
    const auto plain = [](const Pass& any) {
      return any.cluster == 1 && !any.prefetch && !any.early_launch;
    };
    if (pass.threads != before.threads || pass.resident != before.resident || !plain(pass) ||
        !plain(before)) {
      return "chained_passes_share_a_launch: they need the same threads and resident blocks, and "
             "no cluster, prefetch or early launch";
    }
  }
  return {};
}

}  // namespace

Violation check_decomposition(const Task& task, const Recipe& recipe) {
  if (auto broken = chained_passes_share_a_launch(recipe)) return broken;
  return task.turns ? check_both_ways(task, recipe) : check_one_way(task, recipe);
}

Violation check_pass(const DeviceInfo& device, const Geometry& geometry, const Pass& pass) {
  double values = pass.tile;
  for (size_t i = 0; i < pass.factors.size(); ++i) {
    const Factor& factor = pass.factors[i];
    if (auto broken = radices_fit_method(factor, is_real(geometry.axes.at(i).kind))) return broken;
    values *= static_cast<double>(factor.length);
  }
  if (values > 1e9) return "tile_fits_shared_memory: more than 10^9 values";
  const Stages stages = outline(geometry, pass);
  for (const auto rule : pass_rules) {
    if (auto broken = rule({device, geometry, pass, stages})) return broken;
  }
  return {};
}

Violation check_recipe(const DeviceInfo& device, const Task& task, const Recipe& recipe) {
  if (auto broken = check_decomposition(task, recipe)) return broken;
  for (const ScheduledPass& scheduled : make_schedule(task, recipe).passes) {
    const Kernel& kernel = scheduled.kernel;
    if (auto broken = check_pass(device, kernel.geometry, kernel.pass)) return broken;
  }
  return {};
}

}  // namespace fftune
