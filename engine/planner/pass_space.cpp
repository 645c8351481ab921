#include "engine/planner/pass_space.hpp"

#include <bit>

#include "engine/planner/cost_workings.hpp"
#include "engine/problem/integers.hpp"
#include "engine/recipe/knobs.hpp"

namespace fftune {
namespace {

constexpr int widest_tile = 1024;
/// Wider tiles gain nothing once they are this large and their runs in memory this long.
constexpr int64_t ample_tile_bytes = 24 << 10;
constexpr int64_t ample_run_bytes = 256;
constexpr int64_t least_tile_bytes = 2 << 10;
constexpr int64_t least_cluster_part_bytes = 24 << 10;
/// From this breadth on, tiles that are no power of two are offered too.
constexpr int tuning_breadth = 8;
/// A kernel shorter than this gains from overlapping its launch with the previous one.
constexpr double brief_seconds = 60e-6;
/// The formula's favourite among clusters is about this much slower than it says.
constexpr double cluster_doubt = 1.1;
/// And more for each multiprocessor that a cluster fills beyond a few. They must all be free at
/// once, and in one group of the device.
constexpr double doubt_per_multiprocessor = 0.05;
constexpr double few_multiprocessors = 4;
constexpr double oversize_handicap = 100;
constexpr int few_resident_blocks = 4;
constexpr size_t options_given_prefetch = 100;
/// Below the breadth of tuning, a correction sees this many options for each unit of breadth.
constexpr size_t options_corrected = 4;

/// `neighbours` knows which values of these are worth trying. Any other knob is tried at all of
/// its.
constexpr auto steered_knobs = std::to_array<std::string_view>(
    {"tile", "threads", "exchange", "twiddles", "staged_load", "staged_store", "prefetch",
     "early_launch", "resident", "cluster", "lag", "interleave"});

using Factors = std::vector<Factor>;

Factors factor_options(const Factor& wanted, const TileLimits& limits) {
  Factors options;
  for (const Algorithm* algorithm : algorithms) {
    if (algorithm->in_tile == nullptr || (spans_passes(wanted.method) && algorithm != &stockham)) {
      continue;
    }
    for (Factor offer : algorithm->in_tile(wanted.length, limits)) {
      offer.axis = wanted.axis;
      if (spans_passes(wanted.method)) offer.method = wanted.method;
      options.push_back(offer);
      std::reverse(offer.radices.begin(), offer.radices.end());
      if (offer != options.back() && limits.breadth > 1) options.push_back(offer);
    }
  }
  return options;
}

/// Threads are busy in every stage when the radices of all factors are alike.
double combination_cost(const Factors& factors, const TileLimits& limits) {
  double cost = 0;
  std::vector<int> all;
  for (const Factor& factor : factors) {
    std::vector<int> radices = factor.radices;
    std::sort(radices.rbegin(), radices.rend());
    cost += radix_set_cost(radices, limits) * (convolves(factor.method) ? 2 : 1) *
            static_cast<double>(product(radices)) / static_cast<double>(factor.length);
    all.insert(all.end(), radices.begin(), radices.end());
  }
  const auto [least, most] = std::minmax_element(all.begin(), all.end());
  return cost + limits.ranking.uneven_factors * *most / *least;
}

std::vector<Factors> factor_combinations(const Geometry& geometry, const Pass& outline,
                                         TileLimits limits) {
  std::vector<Factors> combinations{{}};
  for (size_t i = 0; i < outline.factors.size(); ++i) {
    limits.real = is_real(geometry.axes[i].kind);
    std::vector<Factors> longer;
    for (const Factor& option : factor_options(outline.factors[i], limits)) {
      for (const Factors& combination : combinations) {
        longer.push_back(combination);
        longer.back().push_back(option);
      }
    }
    if (longer.empty() || longer.front().size() > 1) {
      keep_cheapest(longer, 3 * static_cast<size_t>(limits.breadth) - 1,
                    [&](const Factors& factors) { return combination_cost(factors, limits); });
    }
    combinations = std::move(longer);
  }
  return combinations;
}

/// Thread counts that give some stage a whole number of rounds.
std::vector<int> thread_counts(const DeviceInfo& device, const Stages& stages, int rounds_to_try) {
  std::vector<int> counts;
  for (const Stage& stage : stages) {
    if (stage.copies()) continue;
    const int64_t fewest = ceil_div(stage.items, device.threads_per_block);
    for (int64_t rounds = fewest; rounds < fewest + rounds_to_try; ++rounds) {
      const int64_t threads = ceil_div(stage.items, rounds);
      if (rounds == fewest || threads >= device.warp_size)
        counts.push_back(static_cast<int>(threads));
    }
  }
  std::sort(counts.begin(), counts.end());
  counts.erase(std::unique(counts.begin(), counts.end()), counts.end());
  return counts;
}

/// Whether the exchange knob changes the kernel: only if a stage could work in place.
bool has_exchange_choice(const Geometry& geometry, Pass pass) {
  pass.exchange = Exchange::in_place;
  const Stages stages = outline(geometry, pass);
  return stages.size() > 2 &&
         std::any_of(stages.begin() + 1, stages.end() - 1, [](const Stage& s) { return !s.moves; });
}

/// Rader's permutation scatters the threads of a warp over the banks of shared memory, unless they
/// work on different lines.
bool interleaving_may_pay(const Pass& pass) {
  return pass.tile > 1 && std::ranges::any_of(pass.factors, [](const Factor& factor) {
           return traits(factor.method).scatters;
         });
}

bool staging_may_pay(const Geometry& geometry, const Pass& pass, Side side) {
  const int64_t lanes = lane_run_bytes(geometry, pass, side);
  return !geometry.port[side].must_be_direct() && lanes < 128 &&
         2 * lanes <= tile_run_bytes(geometry, pass, side);
}

/// A cluster is offered where one block cannot hold the tile, or would have a multiprocessor to
/// itself.
std::vector<int> cluster_sizes(const DeviceInfo& device, const Geometry& geometry, Pass pass) {
  pass.cluster = 1;
  const int64_t bytes = dense_shared_bytes(geometry, pass, outline(geometry, pass));
  std::vector<int> sizes{1};
  if (2 * bytes <= device.shared_per_block || !std::has_single_bit<unsigned>(pass.tile))
    return sizes;
  const int64_t least_part =
      std::min<int64_t>(least_cluster_part_bytes, device.shared_per_block * 3 / 8);
  for (int size = 2; size <= device.blocks_per_cluster; ++size) {
    if (pass.factors.back().radices.back() % size == 0 &&
        bytes <= size * int64_t{device.shared_per_block} && bytes >= size * least_part) {
      sizes.push_back(size);
    }
  }
  return sizes;
}

class Enumerator {
 public:
  Enumerator(const DeviceInfo& device, const Geometry& geometry, int breadth,
             const OnPruned& pruned, const Ranking& ranking)
      : device_(device),
        geometry_(geometry),
        breadth_(breadth),
        pruned_(pruned),
        ranking_(ranking) {}

  void add_tiles(Pass pass) {
    const int64_t lines = geometry_.line_count();
    int64_t line_bytes = geometry_.complex_bytes();
    for (const Factor& factor : pass.factors) line_bytes *= product(factor.radices);
    const int64_t least_bytes = std::min<int64_t>(least_tile_bytes, device_.shared_per_block / 16);
    for (pass.tile = 1; pass.tile <= widest_tile; pass.tile = next_tile(pass.tile)) {
      const bool plenty = lines >= int64_t{8} * pass.tile * device_.multiprocessors;
      if (plenty && line_bytes * pass.tile < least_bytes && pass.tile < widest_tile) continue;
      if ((!add_clusters(pass) && std::has_single_bit<unsigned>(pass.tile)) || pass.tile >= lines)
        break;
      if (line_bytes * pass.tile >= ample_tile_bytes &&
          tile_run_bytes(geometry_, pass, Side::in) >= ample_run_bytes &&
          tile_run_bytes(geometry_, pass, Side::out) >= ample_run_bytes) {
        break;
      }
    }
  }

  std::vector<PassOption> options;

 private:
  [[nodiscard]] int next_tile(int tile) const {
    const auto power = static_cast<int>(std::bit_floor(static_cast<unsigned>(tile)));
    return breadth_ >= tuning_breadth && tile == power && tile > 1 ? tile + tile / 2 : 2 * power;
  }

  /// False if the tile is too large to be worth widening.
  bool add_clusters(Pass pass) {
    const size_t before = options.size();
    const bool direct = geometry_.port.in.must_be_direct() || geometry_.port.out.must_be_direct();
    for (const int cluster : cluster_sizes(device_, geometry_, pass)) {
      if (cluster > 1 && direct && !ranking_.clusters_direct_ends) break;
      pass.cluster = cluster;
      add_stagings(pass);
    }
    return options.size() > before;
  }

  void add_stagings(Pass& pass) {
    const int loads = staging_may_pay(geometry_, pass, Side::in) ? 2 : 1;
    const int stores = pass.cluster == 1 && staging_may_pay(geometry_, pass, Side::out) ? 2 : 1;
    for (int staging = 0; staging < loads * stores; ++staging) {
      pass.staged_load = staging % loads != 0;
      pass.staged_store = staging / loads != 0;
      add_threads(pass);
    }
  }

  void add_threads(Pass& pass) {
    const bool choice = breadth_ > 1 && has_exchange_choice(geometry_, pass);
    const Stages stages = outline(geometry_, pass);
    const bool fits = dense_shared_bytes(geometry_, pass, stages) <= device_.shared_per_block;
    for (const int threads : thread_counts(device_, stages, breadth_ >= tuning_breadth ? 4 : 2)) {
      pass.threads = threads;
      pass.exchange = Exchange::in_place;
      if (const Violation broken = check_pass(device_, geometry_, pass)) {
        if (pruned_) pruned_(pass, *broken);
        if (fits) continue;
        return;
      }
      add(pass);
      pass.exchange = Exchange::reorder;
      if (choice) add(pass);
    }
  }

  void add(const Pass& pass) {
    const Estimate guess = work_out(device_, geometry_, pass, outline(geometry_, pass)).estimate;
    Pass& added = options.emplace_back(ranked(device_, pass, guess, ranking_)).pass;
    added.resident = likeliest_resident(device_, guess.resident);
    added.interleave = interleaving_may_pay(pass);
    added.early_launch = device_.launches_early && guess.seconds < brief_seconds;
  }

  const DeviceInfo& device_;
  const Geometry& geometry_;
  int breadth_;
  const OnPruned& pruned_;
  const Ranking& ranking_;
};

double option_seconds(const PassOption& option) { return option.seconds; }

void prefetch_if_faster(const DeviceInfo& device, const Geometry& geometry, const Ranking& ranking,
                        PassOption& option) {
  Pass pass = option.pass;
  pass.prefetch = true;
  if (option.seconds < brief_seconds || check_pass(device, geometry, pass)) return;
  const PassOption prefetching = ranked(device, pass, estimate(device, geometry, pass), ranking);
  if (prefetching.seconds < 0.99 * option.seconds) option = prefetching;
}

/// The pass with another tile or cluster, and as many values for each thread as before.
Pass reshaped(const DeviceInfo& device, const Geometry& geometry, const Pass& old, Pass pass) {
  const int64_t ideal = int64_t{old.threads} * pass.tile * old.cluster / (old.tile * pass.cluster);
  const std::vector<int> counts = thread_counts(device, outline(geometry, pass), 4);
  pass.threads = *std::min_element(counts.begin(), counts.end(), [&](int a, int b) {
    return std::abs(a - ideal) < std::abs(b - ideal);
  });
  pass.interleave = old.tile == 1 || pass.tile == 1 ? interleaving_may_pay(pass) : old.interleave;
  pass.resident = old.resident * old.tile * pass.cluster / (pass.tile * old.cluster);
  return pass;
}

/// The radices with two neighbours swapped, or with a prime moved from one to the other.
std::vector<std::vector<int>> regrouped(const std::vector<int>& radices) {
  std::vector<std::vector<int>> found;
  for (size_t i = 0; i + 1 < radices.size(); ++i) {
    const int both = radices[i] * radices[i + 1];
    const auto add = [&](int64_t first) {
      if (std::min(first, both / first) < 2 || std::max(first, both / first) > max_radix) return;
      found.push_back(radices);
      found.back()[i] = static_cast<int>(first);
      found.back()[i + 1] = static_cast<int>(both / first);
    };
    add(radices[i + 1]);
    for (const int64_t prime : prime_factors(radices[i])) add(radices[i] / prime);
    for (const int64_t prime : prime_factors(radices[i + 1])) add(radices[i] * prime);
  }
  return found;
}

}  // namespace

TileLimits tile_limits(const DeviceInfo& device, Precision precision, int breadth,
                       const Ranking& ranking) {
  const int bytes = Element{arithmetic(precision), false}.bytes();
  return {device.shared_per_block / bytes, bytes / 4, breadth,
          device.blocks_per_cluster,       false,     ranking};
}

PassOption ranked(const DeviceInfo& device, const Pass& pass, const Estimate& guess,
                  const Ranking& ranking) {
  const double size = guess.instructions / ranking.most_instructions;
  const double filled = static_cast<double>(pass.cluster) / guess.resident;
  const double doubt =
      cluster_doubt + doubt_per_multiprocessor * std::max(0.0, filled - few_multiprocessors);
  const bool doubted = pass.cluster > 1 && !device.costs.correction;
  return {pass, guess.seconds * (doubted ? doubt : 1) * (size > 1 ? oversize_handicap * size : 1)};
}

int likeliest_resident(const DeviceInfo& device, int fitting) {
  return device.caps_registers && fitting <= few_resident_blocks ? fitting : 0;
}

std::vector<PassOption> rough_options(const DeviceInfo& device, const Geometry& geometry,
                                      const Pass& outline, int breadth, const OnPruned& pruned,
                                      const Ranking& ranking) {
  Enumerator enumerator(device, geometry, breadth, pruned, ranking);
  for (Factors& factors : factor_combinations(
           geometry, outline, tile_limits(device, geometry.precision, breadth, ranking))) {
    enumerator.add_tiles({std::move(factors)});
  }
  keep_cheapest(enumerator.options, enumerator.options.size(), option_seconds);
  return std::move(enumerator.options);
}

std::vector<PassOption> pass_options(const DeviceInfo& device, const Geometry& geometry,
                                     const Pass& outline, int breadth, const OnPruned& pruned,
                                     const Ranking& ranking) {
  std::vector<PassOption> options =
      rough_options(device, geometry, outline, breadth, pruned, ranking);
  const bool corrects = device.costs.correction != nullptr;
  const size_t shortlist = corrects ? options_corrected * breadth : 1;
  if (breadth < tuning_breadth) options.resize(std::min(options.size(), shortlist));
  for (size_t i = 0; i < options.size(); ++i) {
    PassOption& option = options[i];
    if (corrects) {
      option = ranked(device, option.pass, estimate(device, geometry, option.pass), ranking);
    }
    if (i < options_given_prefetch) prefetch_if_faster(device, geometry, ranking, option);
  }
  keep_cheapest(options, options.size(), option_seconds);
  return options;
}

std::vector<Pass> neighbours(const DeviceInfo& device, const Geometry& geometry, const Pass& pass) {
  std::vector<Pass> found;
  const auto add = [&](const Pass& other) {
    if (other != pass && std::find(found.begin(), found.end(), other) == found.end()) {
      found.push_back(other);
    }
  };
  const auto with = [&](auto Pass::*knob, auto value) {
    Pass other = pass;
    other.*knob = value;
    return other;
  };
  const Estimate guess = estimate(device, geometry, pass);
  if (device.prefetches && guess.seconds > brief_seconds / 4)
    add(with(&Pass::prefetch, !pass.prefetch));
  if (has_exchange_choice(geometry, pass)) {
    add(with(&Pass::exchange,
             pass.exchange == Exchange::reorder ? Exchange::in_place : Exchange::reorder));
  }
  if (pass.interleave || interleaving_may_pay(pass)) add(with(&Pass::interleave, !pass.interleave));
  if (device.caps_registers) {
    for (const int resident : {guess.resident + 1 + guess.resident / 4, guess.resident, 0,
                               std::max(1, guess.resident * 3 / 4)}) {
      add(with(&Pass::resident, resident));
    }
  }
  if (std::any_of(pass.factors.begin(), pass.factors.end(),
                  [](const Factor& factor) { return factor.radices.size() > 1; })) {
    for (const Twiddles twiddles : {Twiddles::split, Twiddles::table, Twiddles::powers}) {
      add(with(&Pass::twiddles, twiddles));
    }
  }
  if (device.launches_early && guess.seconds < 4 * brief_seconds) {
    add(with(&Pass::early_launch, !pass.early_launch));
  }
  for (const int cluster : cluster_sizes(device, geometry, pass)) {
    if (cluster != pass.cluster)
      add(reshaped(device, geometry, pass, with(&Pass::cluster, cluster)));
  }
  if (pass.cluster % 2 == 0 && pass.tile % 2 == 0) {
    Pass halved = with(&Pass::cluster, pass.cluster / 2);
    halved.tile /= 2;
    add(halved);
  }
  const int step = std::max(1, pass.tile / 4);
  for (const int tile : {pass.tile * 2, pass.tile / 2, pass.tile + step, pass.tile - step}) {
    if (tile >= 1 && tile < 2 * geometry.line_count()) {
      add(reshaped(device, geometry, pass, with(&Pass::tile, tile)));
    }
  }
  for (const Side side : {Side::out, Side::in}) {
    auto knob = side == Side::out ? &Pass::staged_store : &Pass::staged_load;
    if (pass.*knob || lane_run_bytes(geometry, pass, side) <
                          std::min<int64_t>(512, tile_run_bytes(geometry, pass, side))) {
      add(with(knob, !(pass.*knob)));
    }
  }
  const std::vector<int> counts = thread_counts(device, outline(geometry, pass), 4);
  const auto above = std::upper_bound(counts.begin(), counts.end(), pass.threads);
  const auto below = std::lower_bound(counts.begin(), counts.end(), pass.threads);
  if (above != counts.end()) add(with(&Pass::threads, *above));
  if (below != counts.begin()) add(with(&Pass::threads, *(below - 1)));
  add(with(&Pass::threads, static_cast<int>(round_up(pass.threads, device.warp_size))));
  for (size_t i = 0; i < pass.factors.size(); ++i) {
    for (std::vector<int>& radices : regrouped(pass.factors[i].radices)) {
      Pass other = pass;
      other.factors[i].radices = std::move(radices);
      add(other);
    }
  }
  for (const Knob& knob : knobs()) {
    if (std::ranges::count(steered_knobs, knob.name) != 0) continue;
    for (int value = knob.low; value <= knob.highest(device); ++value) add(knob.with(pass, value));
  }
  return found;
}

}  // namespace fftune
