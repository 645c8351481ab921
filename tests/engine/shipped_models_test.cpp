// The shipped models reach their cards, and give defaults that are valid, small and right.
#include <gmock/gmock.h>

#include "db/database.hpp"
#include "db/paths.hpp"
#include "engine/catalog/choice.hpp"
#include "engine/catalog/stored_model.hpp"
#include "engine/pipeline/planning.hpp"
#include "engine/planner/cost.hpp"
#include "engine/planner/cost_correction.hpp"
#include "engine/planner/decompositions.hpp"
#include "engine/problem/token.hpp"
#include "tests/engine/shipped.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {
namespace {

class ShippedModel : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    for (const db::Result& result : shipped_results()) {
      if (result.problem == model_key && result.device.find(GetParam()) != std::string::npos) {
        described_ = card_of(result);
      }
    }
    card_ = calibrated(described_).device;
    ASSERT_NE(card_.costs.correction, nullptr);
  }

  Sandbox sandbox_;
  Variable shipped_{"FFTUNE_SHIPPED", std::nullopt};
  DeviceInfo described_;
  DeviceInfo card_;
};

TEST_P(ShippedModel, ChoosesForItsCardUnlessShippedResultsAreTurnedOff) {
  const Problem problem = parse_problem("c2c:f32:640x640:b200");
  const Choice choice = choose_recipe(described_, problem);
  EXPECT_EQ(choice.source, Source::untuned);
  EXPECT_EQ(choice.recipe, planning::default_recipe(card_, problem, no_limit));
  const Variable off("FFTUNE_SHIPPED", "0");
  EXPECT_NE(choose_recipe(described_, problem).recipe, choice.recipe);
}

TEST_P(ShippedModel, IsNotParsedAgainWhenADatabaseChanges) {
  db::Database(db::database_path(), db::Access::create).add(shipped_results().front());
  EXPECT_EQ(calibrated(described_).device.costs.correction, card_.costs.correction);
}

TEST_P(ShippedModel, GivesValidDefaultsThatCompileQuickly) {
  const std::vector<Problem> workloads = workload_problems();
  std::vector<Computation> all(workloads.begin(), workloads.end());
  Random random(11);
  for (int i = 0; i < 100; ++i) all.emplace_back(random_problem(random, 30000000));
  for (const char* pipeline :
       {"cf32 300x360x360 | shift 1 180 | fft 1,2 | scale 1/360", "f32 100x600x600 | dct2 1,2",
        "f32 20x100x20000 | pad 2 40000 | rfft 2 | mul cf32 100x20001 | irfft 2 | crop 2 0 "
        "20000"}) {
    all.push_back(parse_computation(pipeline));
  }
  for (const Computation& problem : all) {
    const Recipe recipe = planning::default_recipe(card_, problem, no_limit);
    ASSERT_EQ(planning::check_recipe(card_, problem, recipe), std::nullopt) << problem.token();
    for (const Kernel& kernel : planning::kernels(problem, recipe)) {
      EXPECT_LE(estimate(card_, kernel.geometry, kernel.pass).instructions,
                most_default_instructions)
          << problem.token();
    }
  }
}

// With the correction, the first two took half as long again on an H200.
TEST_P(ShippedModel, LeavesSingleSmallTransformsToItsFormula) {
  DeviceInfo formula = card_;
  formula.costs.correction = nullptr;
  const auto corrects = [&](const char* token) {
    const Problem problem = parse_problem(token);
    const Recipe recipe = planning::default_recipe(card_, problem, no_limit);
    return planning::estimate_seconds(card_, problem, recipe) !=
           planning::estimate_seconds(formula, problem, recipe);
  };
  for (const char* token : {"r2c:f32:96x96x96", "c2c:f64:64x64x64", "c2c:f32:256"}) {
    EXPECT_FALSE(corrects(token)) << token;
  }
  EXPECT_TRUE(corrects("r2c:f32:96x96x96:b40"));
}

// Each recipe is that of a batch that fills the card.
TEST_P(ShippedModel, GivesDefaultsThatAreRight) {
  if (on_gpu() && device().info().arch != card_.arch) GTEST_SKIP() << "needs " << card_.arch;
  for (const char* token : {"c2c:f32:1201:b50000", "r2c:f64:2700:b20000", "c2r:f32:280x350:b1000",
                            "c2c:f64:56x48x40:b300", "r2c:f32:90000:b1500"}) {
    Problem problem = parse_problem(token);
    const Recipe recipe = planning::default_recipe(card_, problem, no_limit);
    problem.batch = 3;
    EXPECT_EQ(shrunken_fault_of({card_, canonical(problem), recipe}), "");
  }
}

// On an H100 that winner took 487 us, and the default 396.
TEST(ShippedWinners, OfTheH200AreNotLentToAnH100ThatTheyWouldSlow) {
  const Sandbox sandbox;
  const std::string token = "c2c:f32:32768:b2048";
  DeviceInfo h100;
  db::Database database(db::database_path(), db::Access::create);
  for (const db::Result& result : shipped_results()) {
    const bool own = result.device.find("H100") != std::string::npos;
    if (own) h100 = card_of(result);
    if (result.problem == (own ? model_key : token)) database.add(result);
  }
  h100.l2_bytes = 50 << 20;
  const Choice choice = choose_recipe(h100, parse_problem(token));
  EXPECT_EQ(choice.source, Source::untuned);
  EXPECT_THAT(choice.passed_over, testing::Contains(testing::HasSubstr("faster here")));
}

INSTANTIATE_TEST_SUITE_P(Cards, ShippedModel, testing::Values("H100", "H200"),
                         [](const auto& card) { return card.param; });

}  // namespace
}  // namespace fftune::test
