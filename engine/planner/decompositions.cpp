#include "engine/planner/decompositions.hpp"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <map>

#include "engine/planner/cost.hpp"
#include "engine/planner/default_chain.hpp"
#include "engine/planner/favourite.hpp"
#include "engine/problem/integers.hpp"

namespace fftune {
namespace {

constexpr int default_breadth = 4;
constexpr size_t refined_decompositions = 3;
constexpr int refining_steps = 3;
/// A decomposition that needs a work area must be modelled this much faster to be preferred.
constexpr double work_area_handicap = 1.05;
/// A real axis keeps little more than half of its values.
constexpr double real_share = 0.55;
/// Decompositions this much slower than the best, with their first radices, are not refined.
constexpr double refinement_reach = 1.25;
/// The ways that are kept of an axis which must be cut, where there are other axes.
constexpr size_t ways_kept = 12;
constexpr double cache_line = 128;

/// A factor, and the shared memory that it takes in complex values.
struct Piece {
  int axis;
  int64_t length;
  Method method;
  double footprint;
  bool lone;  ///< It must have a pass to itself.
};

using Pieces = std::vector<Piece>;

/// A sequence of pieces, cut into passes wherever a bit of `cuts` is set.
struct AxisGroups {
  const Pieces* pieces;
  unsigned cuts;
  double cost;
};

/// The values that a tile which ends with this piece can have, in a cluster if one can share it.
double capacity(const Task& task, const Piece& last, const TileLimits& limits) {
  int blocks = limits.cluster;
  while (last.length % blocks != 0) --blocks;
  const bool ends_real = is_halved(task.axes[last.axis].kind, Side::in);
  if (last.lone || ends_real || largest_prime_factor(last.length) > max_radix) blocks = 1;
  return static_cast<double>(limits.tile_values * blocks);
}

std::vector<Pieces> axis_ways(const Task& task, int axis, TileLimits limits) {
  const int64_t length = task.axes[axis].length;
  limits.real = is_real(task.axes[axis].kind);
  const auto piece = [&](const Factor& factor, bool lone) {
    const bool real = limits.real && !lone;
    const int64_t values = least_footprint(factor.length, real);
    const bool halved = real && largest_prime_factor(factor.length) <= max_radix;
    return Piece{axis, factor.length, factor.method,
                 static_cast<double>(values) * (halved ? real_share : 1), lone};
  };
  std::vector<Pieces> ways;
  const auto add = [&](const std::vector<Split>& splits) {
    for (const Split& split : splits) {
      Pieces& way = ways.emplace_back();
      for (const Factor& factor : split)
        way.push_back(piece(factor, limits.real || spans_passes(factor.method)));
    }
  };
  if (task.axes[axis].open) {
    add(open_splits(length, limits));
    return ways;
  }
  if (length <= 2 * limits.tile_values * limits.cluster) {
    const Piece uncut = piece({axis, length}, false);
    if (uncut.footprint <= capacity(task, uncut, limits)) ways.push_back({uncut});
  }
  for (const Algorithm* algorithm : algorithms) {
    if (algorithm->splits != nullptr) add(algorithm->splits(length, limits));
  }
  return ways;
}

/// The time of a pass in trips through memory, from the size and shape of its tile alone. Negative
/// if the pieces cannot share a pass.
double rough_cost(const Task& task, const Pieces& pieces, size_t begin, size_t end,
                  const TileLimits& limits) {
  const Ranking& weights = limits.ranking;
  double values = 1;
  double arithmetic = 0;
  bool rows = false;
  for (size_t i = begin; i < end; ++i) {
    const Piece& piece = pieces[i];
    if (piece.lone && end - begin > 1) return -1;
    const bool awkward = largest_prime_factor(piece.length) > max_radix;
    // Two factors of one axis in a tile only serve to set a large prime apart.
    if (i > begin && pieces[i - 1].axis == piece.axis && !awkward &&
        largest_prime_factor(pieces[i - 1].length) <= max_radix) {
      return -1;
    }
    values *= piece.footprint;
    arithmetic +=
        std::log2(piece.footprint + 1) *
        (awkward ? weights.awkward * piece.footprint / static_cast<double>(piece.length) : 1);
    const auto same_axis = [&](const Piece& other) { return other.axis == piece.axis; };
    const bool uncut =
        std::none_of(pieces.begin(), pieces.begin() + static_cast<int>(begin), same_axis) &&
        std::none_of(pieces.begin() + static_cast<int>(end), pieces.end(), same_axis);
    rows = rows || (piece.axis + 1 == std::ssize(task.axes) && (uncut || convolves(piece.method)));
  }
  const bool clustered = values > static_cast<double>(limits.tile_values);
  const double width = (clustered ? capacity(task, pieces[end - 1], limits)
                                  : static_cast<double>(limits.tile_values)) /
                       values;
  if (width < 1 || end - begin > max_factors) return -1;
  const double row_bytes = 4.0 * limits.value_words;
  const double wanted_width = rows ? 1 : std::min(width, cache_line / row_bytes);
  const double narrow =
      rows ? 0 : weights.narrow_run / (wanted_width * row_bytes) - weights.narrow_run / cache_line;
  const double padding = spans_passes(pieces[begin].method) ? weights.convolution : 1;
  return padding *
         (1 + narrow + (clustered ? weights.cluster : 0) +
          weights.full_tile * wanted_width / width + weights.arithmetic * arithmetic * arithmetic);
}

void add_groupings(const Task& task, const Pieces& pieces, const TileLimits& limits, size_t begin,
                   AxisGroups partial, std::vector<AxisGroups>& found) {
  if (begin == pieces.size()) found.push_back(partial);
  for (size_t end = begin + 1; end <= pieces.size(); ++end) {
    const double cost = rough_cost(task, pieces, begin, end, limits);
    if (cost < 0) break;
    add_groupings(task, pieces, limits, end,
                  {&pieces, partial.cuts | 1U << (end - 1), partial.cost + cost}, found);
  }
}

/// Every axis in each of its ways, last axis first. At most one axis is cut that need not be.
std::vector<Pieces> piece_sequences(const Task& task, const TileLimits& limits) {
  struct Partial {
    Pieces pieces;
    bool has_optional_cut;
  };
  std::vector<Partial> partials{{{}, false}};
  const int rank = static_cast<int>(task.axes.size());
  for (int step = 0; step < rank; ++step) {
    std::vector<Pieces> ways = axis_ways(task, task.ends_real() ? step : rank - 1 - step, limits);
    const bool optional = !ways.empty() && ways.front().size() == 1 &&
                          ways.front()[0].footprint <= static_cast<double>(limits.tile_values);
    if (!optional && rank > 1) {
      keep_cheapest(ways, ways_kept, [&](const Pieces& way) {
        double cost = 0;
        for (size_t i = 0; i < way.size(); ++i) cost += rough_cost(task, way, i, i + 1, limits);
        return cost;
      });
    }
    std::vector<Partial> longer;
    for (const Partial& partial : partials) {
      for (const Pieces& way : ways) {
        const bool cut = optional && way.size() > 1;
        if (cut && partial.has_optional_cut) continue;
        Partial& next =
            longer.emplace_back(Partial{partial.pieces, cut || partial.has_optional_cut});
        next.pieces.insert(next.pieces.end(), way.begin(), way.end());
      }
    }
    partials = std::move(longer);
  }
  std::vector<Pieces> sequences;
  for (Partial& partial : partials) sequences.push_back(std::move(partial.pieces));
  return sequences;
}

Recipe outline_of(const AxisGroups& grouping) {
  Recipe recipe{{Pass{}}};
  for (size_t i = 0; i < grouping.pieces->size(); ++i) {
    const Piece& piece = (*grouping.pieces)[i];
    recipe.passes.back().factors.push_back({piece.axis, piece.length, piece.method});
    if ((grouping.cuts >> i & 1) != 0) recipe.passes.emplace_back();
  }
  recipe.passes.pop_back();
  return recipe;
}

/// Gives each pass its best option. False if one has none.
bool fill_passes(const DeviceInfo& device, Decomposition& decomposition, int breadth,
                 const Ranking& ranking, int steps = 0) {
  decomposition.seconds = 0;
  for (size_t i = 0; i < decomposition.recipe.passes.size(); ++i) {
    Kernel& kernel = decomposition.schedule.passes[i].kernel;
    auto best = favourite(device, kernel.geometry, kernel.pass, breadth, steps, ranking);
    if (!best)
      best = favourite(device, kernel.geometry, kernel.pass, default_breadth, steps, ranking);
    if (!best) return false;
    decomposition.recipe.passes[i] = kernel.pass = best->pass;
    decomposition.seconds += best->seconds;
  }
  if (decomposition.schedule.work_bytes > 0) decomposition.seconds *= work_area_handicap;
  return true;
}

/// In the instructions that one thread runs.
double longest_kernel(const DeviceInfo& device, const Decomposition& decomposition) {
  double most = 0;
  for (const ScheduledPass& each : decomposition.schedule.passes)
    most = std::max(most, estimate(device, each.kernel.geometry, each.kernel.pass).instructions);
  return most;
}

double modelled_seconds(const Decomposition& decomposition) { return decomposition.seconds; }

std::vector<Decomposition> filter_decompositions(const DeviceInfo& device, const Task& task,
                                                 const TileLimits& limits, size_t work_limit) {
  std::vector<Decomposition> found;
  for (const Recipe& outline : filter_outlines(task, limits)) {
    Decomposition decomposition{outline, make_schedule(task, outline), 0};
    if (least_work_bytes(task, outline) <= work_limit &&
        fill_passes(device, decomposition, 1, limits.ranking)) {
      found.push_back(std::move(decomposition));
    }
  }
  keep_cheapest(found, found.size(), modelled_seconds);
  return found;
}

/// The first is the fastest, once the likeliest have been given better radices and knobs.
std::vector<Decomposition> refined_ways(const DeviceInfo& device, const Task& task,
                                        size_t work_limit, const Ranking& ranking) {
  std::vector<Decomposition> found =
      decompositions(device, task, default_breadth, work_limit, ranking);
  if (found.empty()) {
    throw Error(
        Errc::work_area,
        fmt::format("the problem cannot be computed with a work area of {} bytes", work_limit));
  }
  const double reach = refinement_reach * found.front().seconds;
  const auto likeliest = std::span(found).first(std::min(found.size(), refined_decompositions));
  for (Decomposition& decomposition : likeliest) {
    Decomposition refined = decomposition;
    if (decomposition.seconds <= reach &&
        fill_passes(device, refined, default_breadth, ranking, refining_steps)) {
      decomposition = std::move(refined);
    }
  }
  std::ranges::stable_sort(likeliest, {}, modelled_seconds);
  return found;
}

}  // namespace

size_t least_work_bytes(const Task& task, const Recipe& recipe) {
  return make_schedule(task.chunk(1), unchained(recipe)).work_bytes;
}

std::vector<Decomposition> decompositions(const DeviceInfo& device, const Task& task, int breadth,
                                          size_t work_limit, const Ranking& ranking) {
  const TileLimits limits = tile_limits(device, task.precision, breadth, ranking);
  if (task.turns) return filter_decompositions(device, task, limits, work_limit);
  const std::vector<Pieces> sequences = piece_sequences(task, limits);
  std::vector<AxisGroups> groupings;
  for (const Pieces& pieces : sequences) add_groupings(task, pieces, limits, 0, {}, groupings);
  keep_cheapest(groupings, groupings.size(),
                [](const AxisGroups& grouping) { return grouping.cost; });

  // Problems that leave most of the device idle can gain from more passes with smaller tiles.
  const bool small = task.elements(Side::in) < limits.tile_values * device.multiprocessors;
  std::vector<Decomposition> found;
  std::map<int, int> by_pass_count;
  double reach = INFINITY;
  for (const AxisGroups& grouping : groupings) {
    if (grouping.cost > reach) break;
    int& taken = by_pass_count[std::popcount(grouping.cuts)];
    if (taken == breadth) continue;
    Decomposition decomposition{outline_of(grouping), {}, 0};
    decomposition.schedule = make_schedule(task, decomposition.recipe);
    if (static_cast<size_t>(decomposition.schedule.work_bytes) > work_limit &&
        least_work_bytes(task, decomposition.recipe) > work_limit) {
      continue;
    }
    const bool bounded = std::isfinite(ranking.most_instructions);
    if (!fill_passes(device, decomposition, bounded ? default_breadth : 1, ranking)) continue;
    // The rough cost of a cluster is too unsure to rule out the best way without one.
    const bool clustered = std::ranges::any_of(decomposition.recipe.passes,
                                               [](const Pass& pass) { return pass.cluster > 1; });
    if (!clustered)
      reach = std::min(reach, grouping.cost + (small ? ranking.small_reach : ranking.reach));
    if (!bounded || longest_kernel(device, decomposition) <= ranking.most_instructions) ++taken;
    found.push_back(std::move(decomposition));
  }
  keep_cheapest(found, found.size(), modelled_seconds);
  return found;
}

Recipe default_recipe(const DeviceInfo& device, const Task& task, size_t work_limit,
                      const Ranking& ranking) {
  Ranking bounded = ranking;
  bounded.clusters_direct_ends = device.costs.correction != nullptr;
  std::vector<Decomposition> ways = refined_ways(device, task, work_limit, bounded);
  if (longest_kernel(device, ways.front()) > most_default_instructions) {
    bounded.most_instructions = most_default_instructions;
    bounded.reach = bounded.small_reach = INFINITY;  // The rough costs know nothing of the bound.
    ways = refined_ways(device, task, work_limit, bounded);
  }
  const Recipe& separate = ways.front().recipe;
  return ranking.chains ? default_chain(device, task, ways).value_or(separate) : separate;
}

}  // namespace fftune
