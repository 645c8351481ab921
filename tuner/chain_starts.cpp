#include "tuner/chain_starts.hpp"

#include "engine/planner/links.hpp"

namespace fftune {
namespace {

constexpr size_t branches_started = 6;
/// The model is too rough to choose alone, so each decomposition and each size of blocks has some.
constexpr int starts_of_a_branch = 2;
constexpr size_t shapes_considered = 100;

struct Start {
  Recipe recipe;
  const Branch* branch;
  BlockSize blocks;
};

void add_starts(SearchSpace& space, const Branch& branch, Stretch stretch,
                std::vector<Start>& starts) {
  const DeviceInfo& device = space.device();
  std::vector<Pass> passes;
  for (const PassSlot* slot : branch.slots) passes.push_back(slot->leader());
  std::vector<LinkShapes> shapes;
  for (size_t i = stretch.begin; i < stretch.end; ++i) {
    shapes.emplace_back(device, branch.slots[i]->geometry, space.options(branch, i),
                        shapes_considered);
  }
  for (const Links& links : likeliest_links(device, shapes)) {
    std::ranges::copy(links.passes, &passes[stretch.begin]);
    starts.push_back({branch.with(passes), &branch, links.blocks});
  }
}

}  // namespace

bool chains_could_pay(const DeviceInfo& device, const Computation& problem, const Recipe& recipe) {
  return !planning::check_decomposition(problem, recipe) &&
         chains_could_pay(device, recipe, planning::chains(problem, recipe));
}

std::vector<Recipe> chain_starts(SearchSpace& space, const Computation& problem) {
  const DeviceInfo& device = space.device();
  const auto modelled = [&](const Recipe& recipe) {
    return planning::estimate_seconds(device, problem, recipe);
  };
  const auto could_pay = [&](const Recipe& recipe) {
    return chains_could_pay(device, problem, recipe);
  };
  std::vector<std::pair<const Branch*, Stretch>> branches;
  for (const Branch& branch : space.branches()) {
    if (const std::optional<Stretch> stretch = best_stretch(device, branch.outline, could_pay)) {
      branches.emplace_back(&branch, *stretch);
    }
  }
  keep_cheapest(branches, branches_started,
                [&](const auto& entry) { return modelled(entry.first->outline); });
  std::vector<Start> all;
  for (const auto& [branch, stretch] : branches) add_starts(space, *branch, stretch, all);
  std::erase_if(all, [&](const Start& start) {
    return planning::check_recipe(device, problem, start.recipe).has_value();
  });
  keep_cheapest(all, all.size(), [&](const Start& start) { return modelled(start.recipe); });
  std::map<const Branch*, int> of_branch;
  std::set<BlockSize> sizes;
  std::vector<Recipe> starts;
  for (Start& start : all) {
    const bool new_size = sizes.insert(start.blocks).second;
    if (++of_branch[start.branch] <= starts_of_a_branch || new_size) {
      starts.push_back(std::move(start.recipe));
    }
  }
  return starts;
}

}  // namespace fftune
