#include <cmath>
#include <numeric>

#include "tuner/strategy.hpp"
#include "tuner/testbed.hpp"

namespace fftune {
namespace {

/// How much faster than it looks an untried decomposition is hoped to become.
constexpr double optimism = 0.22;
constexpr size_t options_considered = 400;
constexpr size_t leaders_mutated = 3;

/// The traits of an option. One that shares traits with options already tried is less likely to
/// teach anything, by the weight of each.
std::array<std::pair<std::string, double>, 5> traits(const Pass& pass) {
  std::string radices;
  for (const Factor& factor : pass.factors) {
    std::vector<int> sorted = factor.radices;
    std::sort(sorted.begin(), sorted.end());
    for (const int radix : sorted) radices += std::to_string(radix) + " ";
  }
  const std::string tile = "tile " + std::to_string(pass.tile) + "/" + std::to_string(pass.cluster);
  return {{{radices, 0.02},
           {tile, 0.01},
           {pass.cluster > 1 ? "cluster" : "block", 0.01},
           {radices + tile, 0.04},
           {"staging " + std::to_string(2 * static_cast<int>(pass.staged_load) +
                                        static_cast<int>(pass.staged_store)),
            0.005}}};
}

class Adaptive final : public Strategy {
 public:
  std::optional<Recipe> next(SearchSpace& space) override {
    std::vector<size_t> order(space.branches().size());
    std::iota(order.begin(), order.end(), 0);
    const double calibration = measured_over_modelled(space);
    keep_cheapest(order, order.size(), [&](size_t index) {
      double seconds = 0;
      for (const PassSlot* slot : space.branches()[index].slots) {
        seconds +=
            (slot->timed.empty() ? calibration * slot->modelled : slot->timed.front().seconds) *
            (1 - optimism / std::sqrt(1 + slot->tried.size()));
      }
      return seconds;
    });
    for (const size_t index : order) {
      if (auto recipe = propose(space, space.branches()[index])) return recipe;
    }
    return {};
  }

 private:
  struct Progress {
    int turn = 0;
    std::map<std::string, double> staleness;
    std::set<size_t> offered;
  };

  static double measured_over_modelled(const SearchSpace& space) {
    std::vector<double> ratios;
    for (const Branch& branch : space.branches()) {
      for (const PassSlot* slot : branch.slots) {
        if (!slot->timed.empty()) ratios.push_back(slot->timed.front().seconds / slot->modelled);
      }
    }
    return ratios.empty() ? 1 : median(ratios);
  }

  std::optional<Recipe> propose(SearchSpace& space, const Branch& branch) {
    std::vector<Pass> passes;
    bool fresh = false;
    for (size_t i = 0; i < branch.slots.size(); ++i) {
      const PassSlot& slot = *branch.slots[i];
      Progress& progress = progress_[&slot];
      const auto explored = [&] { return explore(slot, space.options(branch, i), progress); };
      std::optional<Pass> pass = ++progress.turn % 3 == 0 ? explored() : std::nullopt;
      if (!pass) pass = mutate(space.device(), slot, branch.slots.size() > 1);
      if (!pass) pass = explored();
      fresh = fresh || pass;
      passes.push_back(pass.value_or(slot.timed.empty() ? slot.outline : slot.timed.front().pass));
    }
    if (!fresh) return {};
    return branch.with(passes);
  }

  /// A broken rule would waste the turn of the recipe's other passes, if it has any.
  static std::optional<Pass> mutate(const DeviceInfo& device, const PassSlot& slot,
                                    bool valid_only) {
    for (size_t leader = 0; leader < std::min(leaders_mutated, slot.timed.size()); ++leader) {
      for (const Pass& pass : neighbours(device, slot.geometry, slot.timed[leader].pass)) {
        if (slot.tried.contains(to_json(pass))) continue;
        if (!valid_only || !check_pass(device, slot.geometry, pass)) return pass;
      }
    }
    return {};
  }

  static std::optional<Pass> explore(const PassSlot& slot, const std::vector<PassOption>& options,
                                     Progress& progress) {
    while (progress.offered.size() < options.size()) {
      std::pair<double, size_t> best{INFINITY, 0};
      for (size_t i = 0; i < std::min(options.size(), options_considered + progress.offered.size());
           ++i) {
        if (options[i].seconds >= best.first) break;
        if (progress.offered.contains(i)) continue;
        double penalty = 1;
        for (const auto& trait : traits(options[i].pass))
          penalty += progress.staleness[trait.first];
        best = std::min(best, {options[i].seconds * penalty, i});
      }
      progress.offered.insert(best.second);
      Pass pass = options[best.second].pass;
      for (const auto& [trait, weight] : traits(pass)) progress.staleness[trait] += weight;
      if (!slot.timed.empty()) {
        const Pass& leader = slot.timed.front().pass;
        pass.twiddles = leader.twiddles;
        pass.prefetch = leader.prefetch;
        pass.early_launch = leader.early_launch;
      }
      if (!slot.tried.contains(to_json(pass))) return pass;
    }
    return {};
  }

  std::map<const PassSlot*, Progress> progress_;
};

}  // namespace

std::unique_ptr<Strategy> adaptive_strategy() { return std::make_unique<Adaptive>(); }

}  // namespace fftune
