// Chains run here on any device, even one whose tuner would not propose them.
#include <gmock/gmock.h>

#include <future>
#include <regex>

#include "db/database.hpp"
#include "engine/plan/describe.hpp"
#include "engine/problem/token.hpp"
#include "engine/recipe/rules.hpp"
#include "fftune/plan.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/oracle.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {
namespace {

using testing::HasSubstr;

DeviceInfo chaining_device() {
  DeviceInfo info = device().info();
  info.chains_passes = true;
  return info;
}

Pass link_of(int axis, int length, int lag) {
  return {.factors = {{axis, length, Method::direct, {4, length / 4}}},
          .tile = 3,
          .threads = 12,
          .lag = lag};
}

Program chain_program(const char* token, const Recipe& recipe, size_t work_limit = no_limit) {
  return make_program(chaining_device(), parse_problem(token), recipe, Scaling::off, work_limit);
}

testing::AssertionResult is_right(const char* token, const Program& program) {
  const Problem problem = parse_problem(token);
  return within(check_program(problem, program, {}), allowed_error(problem.precision));
}

bool has_chain(const Program& program) {
  return std::ranges::any_of(program.launches(), [](const Launch& any) { return !!any.chain; });
}

/// In place, so the data between the passes lies in the work area. A transform has 2 KiB.
constexpr const char* four_step = "c2c:f32:256:b40:inplace";
Recipe four_step_chain() { return {{link_of(0, 16, 0), link_of(0, 16, 4096)}}; }

TEST(Chain, ARingReplacesAWorkAreaTheSizeOfTheData) {
  EXPECT_EQ(chain_program(four_step, unchained(four_step_chain())).work_bytes, 40 * 2048);
  const Program program = chain_program(four_step, four_step_chain());
  EXPECT_EQ(program.work_bytes, 4 * 2048 + (1 + 40 * 2) * Chain::counter_bytes);
  EXPECT_THAT(describe_passes(program), HasSubstr("4096 bytes behind the previous pass"));
  EXPECT_TRUE(is_right(four_step, program));
}

TEST(Chain, HasOneKernelForEveryBatch) {
  EXPECT_EQ(chain_program(four_step, four_step_chain()).launches()[0].generated.source.text,
            chain_program("c2c:f32:256:b100003:inplace", four_step_chain())
                .launches()[1]
                .generated.source.text);
}

TEST(Chain, TakesThePlanesOfOneLargeTransform) {
  const char* token = "r2c:f64:20x16x24";
  const Program program =
      chain_program(token, {{link_of(2, 24, 0), link_of(1, 16, 8000), link_of(0, 20, 0)}});
  EXPECT_EQ(program.launches()[0].chain.value_or(Chain{}).units, 20);
  EXPECT_EQ(program.launches()[2].scheduled.kernel.link, Link::none);
  EXPECT_TRUE(is_right(token, program));
}

TEST(Chain, IsGivenUpWhereItCannotHelp) {
  const Recipe planes{{link_of(1, 16, 0), link_of(0, 16, 4096)}};
  for (const auto& [token, limit, chained] :
       {std::tuple("c2c:f32:16x16:b9", no_limit, true),
        {"c2c:f32:16x16:b2", no_limit, false},
        {"c2c:f32:16x16:b9", size_t{0}, false},
        {"c2c:f32:16x16:b9:ostride=144x9:odist=1", no_limit, false}}) {
    const Program program = chain_program(token, planes, limit);
    EXPECT_EQ(has_chain(program), chained) << token;
    EXPECT_EQ(program.work_bytes > 0, chained) << token;
    EXPECT_EQ(program.chunks.front().repeats, 1) << token;
    EXPECT_TRUE(is_right(token, program)) << token;
  }
}

TEST(Chain, NeedsPassesThatCanShareALaunch) {
  const auto violation = [](const auto& change) {
    Recipe recipe = four_step_chain();
    change(recipe.passes[0]);
    return check_recipe(chaining_device(), parse_problem(four_step), recipe).value_or("");
  };
  const auto broken = HasSubstr("chained_passes_share_a_launch");
  EXPECT_EQ(violation([](Pass&) {}), "");
  EXPECT_THAT(violation([](Pass& pass) { pass.lag = 1; }), broken);
  EXPECT_THAT(violation([](Pass& pass) { pass.threads = 6; }), broken);
  EXPECT_THAT(violation([](Pass& pass) { pass.resident = 2; }), broken);
  EXPECT_THAT(violation([](Pass& pass) { pass.cluster = 2; }), broken);
  EXPECT_THAT(violation([](Pass& pass) { pass.early_launch = true; }), broken);
  DeviceInfo plain = chaining_device();
  plain.chains_passes = false;
  EXPECT_THAT(check_recipe(plain, parse_problem(four_step), four_step_chain()).value_or(""),
              HasSubstr("device_has_the_knobs"));
}

TEST(Chain, StartsAfreshWhateverAnEarlierLaunchLeft) {
  const Executable executable(device(), chain_program(four_step, four_step_chain()));
  const size_t bytes = executable.program().work_bytes;
  for (const int dirt : {0x00, 0x01, 0x7f, 0xff}) {
    const auto run = [&](const Buffers& buffers) {
      device().fill(buffers.work, dirt, bytes, nullptr);
      executable.run(buffers, Direction::forward, 1, nullptr);
    };
    EXPECT_TRUE(within(check_against_fftw(parse_problem(four_step), run, {.work_bytes = bytes}),
                       allowed_error(Precision::f32)));
  }
}

/// Stores the recipe as the winner, and runs a plan of the problem in four streams at once.
void expect_right_in_several_streams(const char* token, const Recipe& recipe, bool has_work_area) {
  const Sandbox sandbox;
  const Problem problem = parse_problem(token);
  db::Database(sandbox / "tuning.db", db::Access::create)
      .add(db::Result{device().info().key(), family(problem), to_token(problem), to_json(recipe), 1,
                      1, 1});
  const Plan plan(problem);
  ASSERT_THAT(plan.describe(), HasSubstr("behind the previous pass"));
  EXPECT_EQ(plan.work_bytes() > 0, has_work_area);
  const size_t bytes = input_array(problem).span_bytes();
  const auto run_often = [&](const Buffers& buffers) {
    std::array<std::future<void>, 3> others;
    for (std::future<void>& other : others) {
      other = std::async(std::launch::async, [&] {
        const DeviceMemory input(device(), bytes);
        const DeviceMemory output(device(), in_place(problem) ? 0 : bytes);
        Stream const stream = device().create_stream();
        device().fill(input.get(), 0, bytes, stream);
        for (int turn = 0; turn < 8; ++turn) {
          plan.execute(input.get(), in_place(problem) ? input.get() : output.get(), stream);
        }
        device().synchronize(stream);
        device().destroy_stream(stream);
      });
    }
    plan.execute(buffers.input, buffers.output);
    for (std::future<void>& other : others) other.get();
  };
  EXPECT_TRUE(within(check_against_fftw(problem, run_often, {}), allowed_error(Precision::f32)));
}

// Untuned, these plans have no work area, so a program may run them in several streams at once.
TEST(Chain, LetsOnePlanRunInSeveralStreams) {
  if (!device().info().chains_passes) GTEST_SKIP() << "this device does not chain passes";
  expect_right_in_several_streams("c2c:f32:16x16:b60", {{link_of(1, 16, 0), link_of(0, 16, 4096)}},
                                  false);
  expect_right_in_several_streams(four_step, four_step_chain(), true);
}

TEST(Chain, FailsOnHostWithoutItsTicketOrAnyOfItsWaitsOrBarriers) {
  if (on_gpu()) GTEST_SKIP() << "a GPU would hang";
  const auto outcome = [](const char* pattern, const char* replacement) -> std::string {
    Program program = chain_program(four_step, four_step_chain());
    for (Launch& launch : program.chunks[0].launches) {
      std::string& text = launch.generated.source.text;
      text = std::regex_replace(text, std::regex(pattern), replacement);
    }
    try {
      return is_right(four_step, program) ? "right" : "wrong";
    } catch (const Error& error) {
      return error.what();
    }
  };
  EXPECT_EQ(outcome("// Stage", "// "), "right");
  EXPECT_EQ(outcome(R"((AWAIT.*, )slab < \d+ \? 0 : \d+\);)", "$1 0);"), "wrong");
  EXPECT_EQ(outcome(R"((AWAIT.*, )(\d+)\);)", "$1$2 - 1);"), "wrong");
  EXPECT_EQ(outcome(R"(FFTUNE_BARRIER\(\);(\s*if .* announce))", "$1"), "wrong");
  EXPECT_THAT(outcome(R"(take_ticket\(counters\))", "FFTUNE_BLOCK"), HasSubstr("all wait"));
}

class RandomChains : public testing::TestWithParam<int> {};

TEST_P(RandomChains, MatchFftw) {
  Random random(GetParam());
  for (int found = 0; found < (on_gpu() ? 12 : 5);) {
    Case drawn = random_case(random, chaining_device(), on_gpu() ? 100000 : 1500);
    const auto schedules =
        chunk_schedules(drawn.device, drawn.problem, drawn.recipe, Scaling::off, drawn.work_limit);
    if (schedules.front().second.chains.empty()) continue;
    EXPECT_EQ(shrunken_fault_of(drawn), "");
    ++found;
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomChains, testing::Range(0, 8));

}  // namespace
}  // namespace fftune::test
