// Strategies on made-up timings, with no device.
#include <gtest/gtest.h>

#include "engine/backend/architectures.hpp"
#include "engine/planner/cost.hpp"
#include "tuner/contest.hpp"
#include "tuner/strategy.hpp"

namespace fftune::test {
namespace {

/// A device on which the model is wrong about twiddles.
struct Replay {
  explicit Replay(const char* token, std::vector<db::PassTiming> earlier = {})
      : problem(parse_problem(token)),
        timings(std::move(earlier)),
        space(device, problem, 4,
              {[this](const std::string& work) {
                 std::vector<db::PassTiming> found = timings;
                 std::erase_if(found,
                               [&](const db::PassTiming& timing) { return timing.work != work; });
                 return found;
               },
               [](const Recipe&, const std::string&) {}}) {}

  /// Returns how many recipes were tried. None may come twice.
  int run(Strategy& strategy, int most) {
    std::set<std::string> seen;
    for (std::optional<Recipe> recipe;
         std::ssize(seen) < most && (recipe = strategy.next(space));) {
      EXPECT_TRUE(seen.insert(to_json(*recipe)).second);
      space.claim(*recipe);
      if (check_recipe(device, problem, *recipe)) continue;
      std::vector<double> seconds;
      for (const ScheduledPass& pass : make_schedule(problem, *recipe).passes) {
        const Kernel& kernel = pass.kernel;
        seconds.push_back(estimate(device, kernel.geometry, kernel.pass).seconds *
                          (kernel.pass.twiddles == Twiddles::split ? 0.7 : 1));
      }
      for (db::PassTiming& timing : space.record(*recipe, seconds))
        timings.push_back(std::move(timing));
    }
    return static_cast<int>(seen.size());
  }

  DeviceInfo device = typical_device("gfx90a");
  Problem problem;
  std::vector<db::PassTiming> timings;
  SearchSpace space;
};

TEST(Search, AdaptiveComesCloseToExhaustiveInFarFewerTrials) {
  Replay all("c2c:f32:1000:b100000");
  Replay few("c2c:f32:1000:b100000");
  const int everything = all.run(*exhaustive_strategy(), 1 << 30);
  EXPECT_GT(everything, 10 * few.run(*adaptive_strategy(), 30));
  const auto best = [](const Replay& replay) {
    return replay.space.branches()[0].slots[0]->timed.front().seconds;
  };
  EXPECT_LT(best(few), 1.03 * best(all));
}

TEST(Search, PassesAreTunedSideBySideAndSharedBetweenProblems) {
  Replay first("c2c:f32:262144:b256");
  first.run(*adaptive_strategy(), 60);
  const std::vector<Recipe> best = first.space.best_combinations(1);
  ASSERT_EQ(best.size(), 1);
  ASSERT_GT(best[0].passes.size(), 1);
  for (const Pass& pass : best[0].passes) EXPECT_EQ(pass.twiddles, Twiddles::split);
  EXPECT_EQ(Replay("c2c:f32:262144:b300:inverse", first.timings).space.best_combinations(1), best);
}

TEST(Search, AConvolutionsPassIsNeverTakenForAPlainOne) {
  const auto second_pass = [](const char* token, const std::vector<Method>& methods) {
    Recipe recipe;
    for (const Method method : methods) recipe.passes.push_back({{{0, 128, method}}});
    recipe.passes.push_back({{{1, 1}}});
    return make_schedule(parse_problem(token), recipe).passes[1].kernel;
  };
  using enum Method;
  const Kernel plain = second_pass("c2r:f32:2097152x1", {direct, direct, direct});
  const Kernel convolving = second_pass(
      "c2r:f32:1000003x1", {conv_forward, conv_forward, conv_middle, conv_backward, conv_backward});
  ASSERT_EQ(plain.geometry.key(), convolving.geometry.key());
  EXPECT_NE(work_key(plain), work_key(convolving));
}

TEST(Contest, TheHolderLosesOnlyBeyondTheNoise) {
  const std::vector<double> holder{100, 100, 100, 100, 100};
  EXPECT_EQ(contest_winner({holder, {97, 96, 97, 98, 97}, {99, 98, 98, 98, 98}}), 1);
  EXPECT_EQ(contest_winner({holder, {97, 80, 115, 90, 108}}), 0);
  EXPECT_EQ(contest_winner({holder, {99.8, 99.8, 99.8, 99.8, 99.8}}), 0);
  EXPECT_EQ(contest_winner({{100, 200, 100, 300, 150}, {95, 190, 95, 285, 142}}), 1);
}

}  // namespace
}  // namespace fftune::test
