#include "tests/tuner/simulated_device.hpp"

#include <random>

#include "engine/backend/architectures.hpp"
#include "engine/planner/cost_correction.hpp"
#include "tuner/calibration/design.hpp"
#include "tuner/chain_starts.hpp"
#include "tuner/ledger.hpp"
#include "tuner/rigs.hpp"
#include "tuner/strategy.hpp"

namespace fftune::test {

DeviceInfo with_wrong_constants(DeviceInfo device) {
  const DeviceInfo other = typical_device("gfx90a");
  device.lanes = other.lanes;
  device.f64_cost = other.f64_cost;
  device.register_appetite = other.register_appetite;
  device.bytes_per_second /= 3;
  return device;
}

DeviceInfo with_slow_middling_blocks(DeviceInfo device) {
  constexpr std::uint8_t threads = 29;
  CorrectionTree tree;
  tree.questions.fill({threads, 300});
  tree.questions.back().threshold = 100;
  tree.leaves[1] = 120;
  device.costs.correction = std::make_shared<Correction>(Correction{{10, tree}});
  return device;
}

DeviceInfo with_chains_taking(DeviceInfo device, double factor) {
  constexpr size_t trees = 40;
  CorrectionTree tree;
  tree.leaves.fill(static_cast<std::int8_t>(std::log(factor) / trees / CorrectionTree::unit));
  Correction correction = device.costs.correction ? *device.costs.correction : Correction{};
  correction.chain_trees.assign(trees, tree);
  device.costs.correction = std::make_shared<Correction>(std::move(correction));
  return device;
}

void simulate_survey(db::Database& database, const DeviceInfo& guide, const DeviceInfo& truth,
                     int first, int end) {
  constexpr int trials = 24;
  std::mt19937 random(first);
  std::uniform_real_distribution noise(0.98, 1.02);
  for (int index = first; index < end; ++index) {
    const Computation problem = designed_problem(guide, index);
    const Computation timed = timed_part(guide, problem, guide.memory_bytes);
    Ledger ledger(database, guide, problem);
    SearchSpace space(guide, timed, 2,
                      {[&](const std::string& work) { return ledger.recall(work); },
                       [](const Recipe&, const std::string&) {}});
    const auto strategy = adaptive_strategy();
    for (int trial = 0; trial < trials; ++trial) {
      const std::optional<Recipe> recipe = strategy->next(space, 1.0 * trial / trials);
      if (!recipe) break;
      space.claim(*recipe);
      if (planning::check_recipe(guide, problem, *recipe)) continue;
      std::vector<double> seconds;
      for (const Kernel& kernel : planning::kernels(timed, *recipe)) {
        seconds.push_back(estimate(truth, kernel.geometry, kernel.pass).seconds * noise(random));
      }
      ledger.note(space.record(*recipe, seconds));
      ledger.note(*recipe, Outcome::slower, "", std::reduce(seconds.begin(), seconds.end()));
    }
    ledger.flush();
  }
}

void simulate_chains(db::Database& database, const DeviceInfo& guide, const DeviceInfo& truth,
                     const Computation& problem) {
  Ledger ledger(database, guide, problem);
  SearchSpace space(guide, problem, 2,
                    {[](const std::string&) { return std::vector<db::PassTiming>(); },
                     [](const Recipe&, const std::string&) {}});
  for (const Recipe& recipe : chain_starts(space, problem)) {
    ledger.note(recipe, Outcome::slower, "", planning::estimate_seconds(truth, problem, recipe));
  }
  ledger.flush();
}

}  // namespace fftune::test
