#include "engine/planner/default_chain.hpp"

#include "engine/planner/cost_correction.hpp"
#include "engine/planner/links.hpp"
#include "engine/planner/recipe_cost.hpp"

namespace fftune {
namespace {

constexpr size_t ways_linked = 4;
constexpr int link_breadth = 4;
constexpr size_t shapes_linked = 40;
/// A chain takes longer to compile than its passes, which are compiled in parallel.
constexpr double least_gain_of_chain = 0.02;

double instructions_of(const DeviceInfo& device, std::span<const LinkShapes> stretch,
                       const Links& links) {
  double sum = 0;
  for (size_t i = 0; i < stretch.size(); ++i) {
    sum += estimate(device, stretch[i].geometry, links.passes[i]).instructions;
  }
  return sum;
}

/// Those that compile quickly.
std::vector<Recipe> chains_of(const DeviceInfo& device, const Decomposition& way, Stretch stretch) {
  std::vector<LinkShapes> shapes;
  for (size_t i = stretch.begin; i < stretch.end; ++i) {
    const Kernel& kernel = way.schedule.passes[i].kernel;
    shapes.emplace_back(device, kernel.geometry,
                        rough_options(device, kernel.geometry, kernel.pass, link_breadth),
                        shapes_linked);
  }
  std::vector<Recipe> found;
  for (const Links& links : likeliest_links(device, shapes)) {
    if (instructions_of(device, shapes, links) > most_default_instructions) continue;
    std::ranges::copy(links.passes, &found.emplace_back(way.recipe).passes[stretch.begin]);
  }
  return found;
}

}  // namespace

std::optional<Recipe> default_chain(const DeviceInfo& device, const Task& task,
                                    std::span<const Decomposition> ways) {
  const auto& correction = device.costs.correction;
  if (!device.chains_passes || !correction || correction->chain_trees.empty()) return {};
  const Decomposition& separate = ways.front();
  const auto could_pay = [&](const Recipe& recipe) {
    return !check_decomposition(task, recipe) &&
           chains_could_pay(device, recipe, make_schedule(task, recipe).chains);
  };
  std::optional<Recipe> best;
  double least = (1 - least_gain_of_chain) * estimate_seconds(device, task, separate.recipe);
  size_t linked = 0;
  for (const Decomposition& way : ways) {
    if (way.schedule.work_bytes > 0 && separate.schedule.work_bytes == 0) continue;
    const std::optional<Stretch> stretch = best_stretch(device, way.recipe, could_pay);
    if (!stretch) continue;
    for (Recipe& recipe : chains_of(device, way, *stretch)) {
      if (check_recipe(device, task, recipe)) continue;
      if (const double seconds = estimate_seconds(device, task, recipe); seconds < least) {
        least = seconds;
        best = std::move(recipe);
      }
    }
    if (++linked == ways_linked) break;
  }
  return best;
}

}  // namespace fftune
