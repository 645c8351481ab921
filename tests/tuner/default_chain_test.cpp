// A model that has learnt chains gives them to problems that have no winner.
#include <gtest/gtest.h>

#include "engine/backend/architectures.hpp"
#include "engine/pipeline/planning.hpp"
#include "engine/problem/token.hpp"
#include "tests/support/oracle.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/tuner/simulated_device.hpp"

namespace fftune::test {
namespace {

DeviceInfo fond_of_chains() {
  return with_chains_taking(on_gpu() ? device().info() : typical_device("sm_90"), 0.5);
}

bool gets_chain(const DeviceInfo& card, const char* token, size_t work_limit = no_limit) {
  return asks_for_chain(planning::default_recipe(card, parse_computation(token), work_limit));
}

TEST(DefaultChains, NeedAModelThatFavoursThemAndDataThatSuitsThem) {
  const char* const medium = "c2c:f32:200000:b300";
  DeviceInfo card = with_chains_taking(typical_device("sm_90"), 0.5);
  EXPECT_TRUE(gets_chain(card, medium));
  EXPECT_FALSE(gets_chain(typical_device("sm_90"), medium));
  EXPECT_FALSE(gets_chain(with_slow_middling_blocks(typical_device("sm_90")), medium));
  EXPECT_FALSE(gets_chain(with_chains_taking(card, 2), medium));
  EXPECT_FALSE(gets_chain(card, medium, 0));
  EXPECT_FALSE(gets_chain(card, "c2c:f32:200000:b8"));
  EXPECT_FALSE(gets_chain(card, "c2c:f32:33554432:b2"));
  EXPECT_FALSE(gets_chain(card, "cf32 200x262144 | fft 1 | mul cf32 262144 | ifft 1"));
  card.chains_passes = false;
  EXPECT_FALSE(gets_chain(card, medium));
}

// A program may run a plan that has no work area in two graphs at once.
TEST(DefaultChains, GiveNoWorkAreaToAPlanThatHadNone) {
  const DeviceInfo card = with_chains_taking(typical_device("sm_90"), 0.35);
  int without = 0;
  for (const char* token : {"r2c:f32:60000:b2000", "c2r:f32:60000:b2000", "c2c:f32:700x700:b100",
                            "c2c:f32:50000:b1000:inplace", "c2c:f16:200x200:b2000"}) {
    const Problem problem = parse_problem(token);
    const auto work_of = [&](const DeviceInfo& model) {
      const Recipe recipe = planning::default_recipe(model, problem, no_limit);
      return make_schedule(problem, unchained(recipe)).work_bytes;
    };
    if (work_of(with_chains_taking(card, 2.8)) > 0) continue;
    ++without;
    EXPECT_EQ(work_of(card), 0) << token;
  }
  EXPECT_GE(without, 3);
}

// `host` gets the same passes for a few transforms, with a lag of one.
TEST(DefaultChains, AreRightAtFullSize) {
  const DeviceInfo card = fond_of_chains();
  if (!card.chains_passes) GTEST_SKIP() << "this device does not chain passes";
  for (const char* token : {"c2c:f32:150000:b200", "c2r:f64:300x400:b200", "c2c:f32:40009:b600"}) {
    Problem problem = parse_problem(token);
    Recipe recipe = planning::default_recipe(card, problem, no_limit);
    problem.batch = on_gpu() ? 100 : 4;
    for (Pass& pass : recipe.passes) pass.lag = on_gpu() ? pass.lag : std::min(pass.lag, 1 << 19);
    const Program program = make_program(card, problem, recipe);
    ASSERT_TRUE(program.launches().back().scheduled.kernel.is_linked(Side::in)) << token;
    EXPECT_TRUE(within(check_program(problem, program, {}), allowed_error(problem.precision)));
  }
}

}  // namespace
}  // namespace fftune::test
