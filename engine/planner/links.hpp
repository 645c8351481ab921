// The passes that a chain can be made of. They share one size of block, so each takes the shape
// that suits that size best.
#pragma once

#include <span>

#include "engine/planner/pass_space.hpp"
#include "engine/recipe/chain.hpp"

namespace fftune {

/// What all passes of a chain share.
struct BlockSize {
  int threads;
  int resident;

  // NOLINTNEXTLINE(modernize-use-nullptr): it objects to the implied comparison with 0
  auto operator<=>(const BlockSize&) const = default;
};

/// The passes that one launch would hold.
struct Stretch {
  size_t begin;
  size_t end;
};

/// Whether every lag of the recipe has led to one of its `chains`, whose slabs fit the L2 cache
/// while all of its data does not.
bool chains_could_pay(const DeviceInfo& device, const Recipe& recipe,
                      std::span<const Chain> chains);

/// The first of the longest stretches that `could_pay` accepts as a chain.
std::optional<Stretch> best_stretch(const DeviceInfo& device, const Recipe& outline,
                                    const std::function<bool(const Recipe&)>& could_pay);

/// What one pass of a stretch computes, and its likeliest options without a cluster. No two of
/// those differ only in what a chain sets.
struct LinkShapes {
  LinkShapes(const DeviceInfo& device, Geometry computed, std::span<const PassOption> options,
             size_t most);

  Geometry geometry;
  std::vector<Pass> shapes;
};

struct Links {
  BlockSize blocks;
  std::vector<Pass> passes;
};

/// The passes that the model likes best, for each size of block that suits all of a stretch.
std::vector<Links> likeliest_links(const DeviceInfo& device, std::span<const LinkShapes> stretch);

}  // namespace fftune
