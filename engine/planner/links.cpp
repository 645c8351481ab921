#include "engine/planner/links.hpp"

#include <set>

#include "engine/planner/cost_chain.hpp"

namespace fftune {
namespace {

/// In parts of the L2 cache: the first lag that is tried, and the largest slab.
constexpr int64_t lags_per_cache = 5;
constexpr int64_t slabs_per_cache = 3;

/// Shapes are compared as if they were chained to themselves, with this use of the cache.
constexpr CacheUse usual_use{.slab = 0.04, .lag = 1.0 / lags_per_cache, .ring = false};
/// So many of the likeliest shapes of each pass add their own size of block to the usual ones.
constexpr size_t shapes_with_a_say = 4;

constexpr auto usual_blocks = std::to_array<BlockSize>(
    {{128, 3}, {128, 4}, {128, 6}, {192, 4}, {256, 2}, {256, 3}, {256, 4}, {320, 2}, {512, 2}});

Pass as_link(Pass pass, const DeviceInfo& device, BlockSize blocks, bool trails) {
  pass.threads = blocks.threads;
  pass.lag =
      trails ? static_cast<int>(std::min<int64_t>(device.l2_bytes / lags_per_cache, max_lag)) : 0;
  pass.cluster = 1;
  pass.resident = device.caps_registers ? blocks.resident : 0;
  pass.prefetch = pass.early_launch = false;
  return pass;
}

/// The shape that the model likes best in these blocks, of those that leave room for them.
std::optional<Pass> best_link(const DeviceInfo& device, const LinkShapes& link, BlockSize blocks,
                              bool trails) {
  std::optional<PassOption> best;
  for (const Pass& shape : link.shapes) {
    Pass pass = as_link(shape, device, blocks, trails);
    if (check_pass(device, link.geometry, pass)) continue;
    Assessment guess = assess(device, link.geometry, pass);
    if (guess.estimate.resident < blocks.resident) continue;
    guess.estimate.resident = blocks.resident;
    const double seconds =
        chain_seconds(device, work_out_chain(device, std::array{guess, guess}, usual_use));
    if (!best || seconds < best->seconds) best = {std::move(pass), seconds};
  }
  return best ? std::optional(best->pass) : std::nullopt;
}

}  // namespace

bool chains_could_pay(const DeviceInfo& device, const Recipe& recipe,
                      std::span<const Chain> chains) {
  int64_t trailing = 0;
  for (const Chain& chain : chains) {
    if (chain.slab_bytes > device.l2_bytes / slabs_per_cache ||
        chain.slab_bytes * chain.slabs() <= device.l2_bytes) {
      return false;
    }
    trailing += std::ssize(chain.members) - 1;
  }
  return trailing > 0 &&
         trailing == std::ssize(recipe.passes) - std::ranges::count(recipe.passes, 0, &Pass::lag);
}

std::optional<Stretch> best_stretch(const DeviceInfo& device, const Recipe& outline,
                                    const std::function<bool(const Recipe&)>& could_pay) {
  const size_t count = outline.passes.size();
  for (size_t length = std::min<size_t>(count, max_chain); length > 1; --length) {
    for (size_t begin = 0; begin + length <= count; ++begin) {
      Recipe recipe = outline;
      for (size_t i = begin; i < begin + length; ++i) {
        recipe.passes[i] = as_link(recipe.passes[i], device, {1, 1}, i > begin);
      }
      if (could_pay(recipe)) return Stretch{begin, begin + length};
    }
  }
  return {};
}

LinkShapes::LinkShapes(const DeviceInfo& device, Geometry computed,
                       std::span<const PassOption> options, size_t most)
    : geometry(std::move(computed)) {
  std::set<Pass> seen;
  for (const PassOption& option : options) {
    Pass shape = as_link(option.pass, device, {1, 1}, false);
    shape.exchange = Exchange::in_place;
    if (option.pass.cluster == 1 && seen.insert(shape).second) shapes.push_back(option.pass);
    if (shapes.size() == most) break;
  }
}

std::vector<Links> likeliest_links(const DeviceInfo& device, std::span<const LinkShapes> stretch) {
  std::set<BlockSize> choices(usual_blocks.begin(), usual_blocks.end());
  for (const LinkShapes& link : stretch) {
    if (link.shapes.empty()) return {};
    for (const Pass& own :
         std::span(link.shapes).first(std::min(link.shapes.size(), shapes_with_a_say))) {
      choices.insert({own.threads, estimate(device, link.geometry, own).resident});
    }
  }
  std::vector<Links> found;
  for (const BlockSize blocks : choices) {
    std::vector<Pass> passes;
    for (const LinkShapes& link : stretch) {
      std::optional<Pass> pass = best_link(device, link, blocks, !passes.empty());
      if (!pass) break;
      passes.push_back(*std::move(pass));
    }
    if (passes.size() == stretch.size()) found.push_back({blocks, std::move(passes)});
  }
  return found;
}

}  // namespace fftune
