#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "db/database.hpp"
#include "engine/backend/architectures.hpp"
#include "engine/catalog/catalog.hpp"
#include "engine/catalog/choice.hpp"
#include "engine/pipeline/planning.hpp"
#include "engine/plan/program.hpp"
#include "engine/planner/cost.hpp"
#include "engine/planner/decompositions.hpp"
#include "engine/planner/pass_space.hpp"
#include "engine/problem/token.hpp"
#include "engine/recipe/rules.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {
namespace {

Violation check_default(const DeviceInfo& device, const Problem& problem) {
  return check_recipe(device, problem, default_recipe(device, problem, no_limit));
}

TEST(Planner, HasAValidDefaultForTheWorkloadsOnEveryArchitecture) {
  for (const char* arch : {"sm_75", "sm_90", "gfx90a", "gfx1030"}) {
    for (const Problem& problem : workload_problems()) {
      EXPECT_EQ(check_default(typical_device(arch), problem), std::nullopt)
          << arch << " " << to_token(problem);
    }
  }
}

TEST(Planner, RefusesNoShortLengthAndNoAwkwardLongOne) {
  const DeviceInfo device = typical_device("gfx90a");
  std::vector<int64_t> lengths{8191,        65537,         1000003,
                               2 * 1000003, 10007 * 10009, 61 * 61 * 61 * 61,
                               1162261467,  2147483647,    int64_t{1} << 32};
  for (int64_t length = 1; length <= 512; ++length) lengths.push_back(length);
  for (const int64_t length : lengths) {
    for (const Type type : {Type::c2c, Type::r2c, Type::c2r}) {
      EXPECT_EQ(check_default(device, canonical({type, Precision::f64, {length}, 3})), std::nullopt)
          << length;
    }
  }
}

RC_GTEST_PROP(Planner, RefusesNoRandomProblem, (std::uint64_t seed)) {
  Random random(seed);
  RC_ASSERT(!check_default(typical_device(seed % 2 == 0 ? "sm_90" : "gfx90a"),
                           random_problem(random, 300000000)));
}

TEST(Planner, NeedsNoWorkAreaOutOfPlaceForSmoothComplexProblems) {
  const DeviceInfo device = typical_device("sm_90");
  for (const char* token :
       {"c2c:f32:16777216", "c2c:f64:1024x1024:b8", "c2c:f32:300x300x300", "c2r:f32:128x128x128"}) {
    const Problem problem = parse_problem(token);
    EXPECT_EQ(program_work_bytes(device, problem, default_recipe(device, problem, no_limit)), 0)
        << token;
  }
}

// On an H100 these took 2.1 to 2.8 copies in one such cluster, and two passes take 2.
TEST(Planner, PrefersTwoPassesToAClusterThatFillsManyMultiprocessors) {
  DeviceInfo h100 = typical_device("sm_90");
  h100.bytes_per_second = 3.35e12;
  h100.l2_bytes = 50 << 20;
  const auto passes = [&](const char* token) {
    return default_recipe(h100, parse_problem(token), no_limit).passes.size();
  };
  for (const char* token : {"c2c:f32:512x768:b170", "c2c:f32:512x512:b256", "c2c:f64:384x384:b227",
                            "c2c:f32:64x64x64:b256"}) {
    EXPECT_EQ(passes(token), 2) << token;
  }
  EXPECT_EQ(passes("c2c:f32:256x256:b1024"), 1);
}

TEST(Planner, DefaultKernelsAreSmallEnoughToCompileQuickly) {
  const DeviceInfo device = typical_device("sm_90");
  std::vector<Problem> problems;
  for (const char* token : {"c2r:f32:18911:b3", "c2c:f32:24781:b1354", "r2c:f32:27817",
                            "c2c:f32:7419824:b4", "c2c:f32:146x188x51:b3", "r2c:f32:3481:b9639"}) {
    problems.push_back(parse_problem(token));
  }
  Random random(3);
  while (problems.size() < 300) problems.push_back(random_problem(random, 30000000));
  for (const Problem& problem : problems) {
    const Recipe recipe = default_recipe(device, problem, no_limit);
    for (const Kernel& kernel : planning::kernels(problem, recipe)) {
      EXPECT_LE(estimate(device, kernel.geometry, kernel.pass).instructions,
                most_default_instructions)
          << to_token(problem);
    }
  }
}

TEST(Planner, SimilarBatchesShareADefault) {
  const auto token = [](const char* given) {
    return to_token(planning::representative(parse_problem(given)));
  };
  EXPECT_EQ(token("c2c:f32:400:b1279:inverse"), token("c2c:f32:400:b1024"));
  EXPECT_NE(token("c2c:f32:400:b1280"), token("c2c:f32:400:b1024"));
  EXPECT_NE(token("r2c:f32:400:b7"), token("r2c:f32:400:b6"));
  EXPECT_THAT(token("c2c:f32:8:b99:istride=99:idist=1"), testing::HasSubstr(":b99:"));
}

RC_GTEST_PROP(Planner, TheDefaultOfARoundBatchServesTheTrueOne, (std::uint64_t seed)) {
  Random random(seed);
  const DeviceInfo device = typical_device(seed % 2 == 0 ? "sm_90" : "gfx90a");
  const Problem problem = random_problem(random, 300000);
  RC_ASSERT(!check_recipe(device, problem, planning::default_recipe(device, problem, no_limit)));
}

class Choosing : public testing::Test {
 protected:
  void store(const std::string& token, int tile, const std::string& device_key = "") {
    const Recipe recipe{{{{{0, 64, Method::direct, {8, 8}}}, tile, 64}}};
    db::Database(sandbox_ / "tuning.db", db::Access::create)
        .add(db::Result{device_key.empty() ? device_.key() : device_key, "c2c:f32:64", token,
                        to_json(recipe), tile, 1, 1});
  }

  std::pair<Source, int> choose(const char* token) {
    const Choice choice = choose_recipe(device_, parse_problem(token));
    return {choice.source, choice.source == Source::untuned ? 0 : choice.recipe.passes[0].tile};
  }

  Sandbox sandbox_;
  DeviceInfo device_ = typical_device("gfx90a");
};

TEST_F(Choosing, PrefersTunedThenNearestThenDefault) {
  EXPECT_EQ(choose("c2c:f32:64:b100").first, Source::untuned);
  store("c2c:f32:64:b100", 3);
  store("c2c:f32:64:b100000", 5);
  EXPECT_EQ(choose("c2c:f32:64:b100"), std::pair(Source::tuned, 3));
  EXPECT_EQ(choose("c2c:f32:64:b100:inverse:inplace"), std::pair(Source::nearest, 3));
  EXPECT_EQ(choose("c2c:f32:64:b20000"), std::pair(Source::nearest, 5));
  EXPECT_EQ(choose("c2c:f64:64:b100").first, Source::untuned);
}

TEST_F(Choosing, SeesAWinnerThatLandsAfterAChoiceWasRemembered) {
  store("c2c:f32:64:b100", 3);
  while (!catalog::stamp()) usleep(100000);
  EXPECT_EQ(choose("c2c:f32:64:b200"), std::pair(Source::nearest, 3));
  store("c2c:f32:64:b200", 5);
  EXPECT_EQ(choose("c2c:f32:64:b200"), std::pair(Source::tuned, 5));
  while (!catalog::stamp()) usleep(100000);
  EXPECT_EQ(choose("c2c:f32:64:b200"), std::pair(Source::tuned, 5));
}

TEST_F(Choosing, DoesNotBorrowARecipeThatWouldLeaveTheDeviceIdle) {
  const Recipe one_block{{{{{0, 4096, Method::direct, {64, 64}}}, 1, 32}}};
  db::Database(sandbox_ / "tuning.db", db::Access::create)
      .add(db::Result{device_.key(), "c2c:f32:4096", "c2c:f32:4096:b100000", to_json(one_block), 1,
                      1, 1});
  EXPECT_EQ(choose("c2c:f32:4096:b2000").first, Source::nearest);
  EXPECT_EQ(choose("c2c:f32:4096:b1").first, Source::untuned);
}

TEST_F(Choosing, UsersOfAnH200StartTuned) {
  device_ = typical_device("sm_90");
  device_.name = "NVIDIA H200";
  EXPECT_EQ(choose("c2c:f32:4096:b9000").first, Source::untuned);
  const Variable shipped("FFTUNE_SHIPPED", std::nullopt);
  EXPECT_EQ(choose("c2c:f32:4096:b9000").first, Source::nearest);
  EXPECT_EQ(choose("c2c:f32:128x128x128:b8").first, Source::nearest);
  EXPECT_EQ(choose("c2c:f32:128x128x128").first, Source::untuned) << "measured to be faster";
}

TEST_F(Choosing, UsersOfAnH100StartTunedAndBorrowWhatOnlyTheH200Has) {
  device_ = typical_device("sm_90");
  device_.name = "NVIDIA H100 80GB HBM3";
  const Variable shipped("FFTUNE_SHIPPED", std::nullopt);
  EXPECT_EQ(choose("c2c:f32:4096:b16384").first, Source::tuned);
  const Choice borrowed = choose_recipe(device_, parse_problem("c2c:f32:512:b131072"));
  ASSERT_TRUE(borrowed.result);
  EXPECT_EQ(borrowed.result->device, "cuda:sm_90:NVIDIA H200:132");
}

TEST_F(Choosing, BorrowsFromItsArchitectureAsFarAsTheModelAndTheMeasuredGainAllow) {
  const Problem problem = parse_problem("c2c:f32:1000:b50000");
  const Recipe usual = planning::default_recipe(device_, problem, no_limit);
  const Kernel kernel = planning::kernels(problem, usual).front();
  const auto options = pass_options(device_, kernel.geometry, kernel.pass, 8);
  const auto chosen_with = [&](double handicap, double gain, const std::string& lender) {
    const double least = handicap * planning::estimate_seconds(device_, problem, usual);
    const Recipe recipe{{std::ranges::lower_bound(options, least, {}, &PassOption::seconds)->pass}};
    const Sandbox fresh;
    db::Database(fresh / "tuning.db", db::Access::create)
        .add(db::Result{lender, family(problem), to_token(problem), to_json(recipe), 1000,
                        std::llround(1000 * gain), 1});
    const Choice choice = choose_recipe(device_, problem);
    EXPECT_EQ(choice.recipe, choice.result ? recipe : usual);
    EXPECT_EQ(choose_recipe(device_, parse_problem("c2c:f32:1000:b60000")).source, choice.source);
    return choice.source;
  };
  const std::string sibling = "hip:gfx90a:AMD Instinct MI250X:110";
  EXPECT_EQ(chosen_with(1.02, 1.15, sibling), Source::nearest);
  EXPECT_EQ(chosen_with(1.02, 1.01, sibling), Source::untuned);
  EXPECT_EQ(chosen_with(1.06, 3, sibling), Source::untuned);
  EXPECT_EQ(chosen_with(1.02, 1.15, "hip:gfx90:AMD GPU:104"), Source::untuned);
}

TEST_F(Choosing, NeverUsesAnInvalidRecipeOrAnotherArchitectures) {
  store("c2c:f32:64:b100", 3, "hip:gfx908:AMD GPU:120");
  store("c2c:f32:64:b100", 60000);
  const Choice choice = choose_recipe(device_, parse_problem("c2c:f32:64:b100"));
  EXPECT_EQ(choice.source, Source::untuned);
  ASSERT_EQ(choice.passed_over.size(), 1);
  EXPECT_NE(choice.passed_over[0].find("tile_fits_shared_memory"), std::string::npos);
}

}  // namespace
}  // namespace fftune::test
