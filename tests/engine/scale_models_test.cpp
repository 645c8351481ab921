// The defaults of huge problems, at a few thousand points: the planner is given a device whose
// shared memory, blocks, grid and integers are all some hundred times too small.
#include <gmock/gmock.h>

#include <regex>

#include "engine/backend/architectures.hpp"
#include "engine/planner/cost_correction.hpp"
#include "engine/planner/decompositions.hpp"
#include "engine/problem/integers.hpp"
#include "engine/problem/token.hpp"
#include "tests/support/features.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {
namespace {

DeviceInfo scale_model(const char* arch, int shared_bytes, double clock_divisor = 1) {
  DeviceInfo model = typical_device(arch);
  model.shared_per_block = model.shared_per_multiprocessor = shared_bytes;
  model.shared_reserved = 0;
  model.threads_per_block = 32;
  model.warp_size = 4;
  model.multiprocessors = 2;
  model.blocks_per_multiprocessor = 4;
  model.l2_bytes = 8 * shared_bytes;
  model.largest_int = 2047;
  model.threads_per_launch = 1 << 13;
  // So that memory or arithmetic decides, as for huge problems, and not the time to launch.
  model.bytes_per_second /= 1e6;
  model.clock_hz /= clock_divisor;
  return model;
}

/// Its correction changes no time, but with any correction the planner looks further.
DeviceInfo as_calibrated(DeviceInfo model) {
  model.costs.correction = std::make_shared<Correction>(Correction{{CorrectionTree{}}});
  return model;
}

std::vector<Case> model_cases() {
  const std::array devices{
      scale_model("sm_90", 256),       scale_model("sm_90", 512),
      scale_model("sm_90", 1024),      scale_model("sm_90", 1024, 1e4),
      scale_model("gfx90a", 512, 1e4), as_calibrated(scale_model("sm_90", 1024))};
  const std::vector<int64_t> smooth = smooth_numbers(1500, 20000, 7);
  Random random(1);
  std::vector<Case> cases;
  while (cases.size() < 1500) {
    Problem problem{static_cast<Type>(between(random, 0, 2)),
                    chance(random, 3) ? Precision::f64 : Precision::f32,
                    {smooth[between(random, 0, std::ssize(smooth) - 1)]},
                    between(random, 1, 7)};
    if (chance(random, 5)) problem.lengths = {between(random, 100, 3000)};
    if (chance(random, 4)) problem.lengths = {between(random, 20, 150), between(random, 20, 150)};
    if (chance(random, 8)) problem.lengths.assign(3, between(random, 10, 30));
    problem.placement = static_cast<Placement>(between(random, 0, 1));
    Case drawn{devices.at(cases.size() % devices.size()), canonical(problem), {}};
    try {
      drawn.recipe = default_recipe(drawn.device, drawn.problem, no_limit);
      chunk_schedules(drawn.device, drawn.problem, drawn.recipe, Scaling::off, no_limit)[0].first;
      cases.push_back(std::move(drawn));
    } catch (const Error&) {
      // Unlike a real device, the model is too small for some butterflies and some grids.
    }
  }
  return cases;
}

class ScaleModels : public testing::TestWithParam<int> {};

constexpr int model_parts = 2;

TEST_P(ScaleModels, HaveTheDefaultsOfHugeProblemsAndComputeThem) {
  const Cover<Case> cover = cover_pairs(model_cases());
  EXPECT_THAT(cover.pairs, testing::IsSupersetOf<FeaturePair>({{"before:twiddle", "cluster"},
                                                               {"cluster", "middle"},
                                                               {"cluster", "input:mirror"},
                                                               {"cluster", "output:mirror"},
                                                               {"chunked", "cluster"},
                                                               {"chunked", "conv_middle"},
                                                               {"conv_backward", "middle"},
                                                               {"cluster", "several factors"},
                                                               {"descending", "prefetch"},
                                                               {"middle", "resident"}}));
  for (size_t i = GetParam(); i < cover.cases.size(); i += model_parts) {
    ASSERT_EQ(shrunken_fault_of(cover.cases[i]), "");
  }
}

INSTANTIATE_TEST_SUITE_P(Parts, ScaleModels, testing::Range(0, model_parts));

TEST(LongRealRows, AreOfferedAClusterAtTheirMirroredEndAndAreRightWithIt) {
  const DeviceInfo hopper = typical_device("sm_90");
  if (on_gpu() && device().info().arch != hopper.arch) GTEST_SKIP() << "needs " << hopper.arch;
  for (const Type type : {Type::r2c, Type::c2r}) {
    for (int64_t length = 1 << 20; length <= (on_gpu() ? 1 << 24 : 1 << 20); length *= 4) {
      const auto with_batch = [&](int64_t batch) {
        return canonical(Problem{type, Precision::f32, {length}, batch});
      };
      const Recipe recipe =
          decompositions(hopper, with_batch((1 << 27) / length), 4, no_limit).front().recipe;
      EXPECT_GT((type == Type::r2c ? recipe.passes.back() : recipe.passes.front()).cluster, 1);
      EXPECT_EQ(shrunken_fault_of({hopper, with_batch(1), recipe}), "");
    }
  }
}

// A model's ints still have 32 bits when its kernels run, so none overflows there.
TEST(HugeTransforms, TakeTwiddlesFromExponentsThatCannotOverflow) {
  const DeviceInfo device = typical_device("sm_90");
  const std::regex call(R"(root<(int|wide), (\d+)>)");
  for (const char* token : {"c2c:f32:1162261467", "c2c:f32:3221225472", "r2c:f32:3221225472"}) {
    const Problem problem = parse_problem(token);
    const Program program =
        make_program(device, problem, default_recipe(device, problem, no_limit));
    int long_roots = 0;
    for (const Launch& launch : program.launches()) {
      const std::string& text = launch.generated.source.text;
      for (std::sregex_iterator at(text.begin(), text.end(), call), end; at != end; ++at) {
        // `root` doubles an exponent that is below the length.
        if (2 * std::stoll(at->str(2)) <= device.largest_int) continue;
        ASSERT_EQ(at->str(1), "wide") << at->str() << " in " << token;
        ++long_roots;
      }
    }
    EXPECT_GT(long_roots, 0) << token;
  }
}

}  // namespace
}  // namespace fftune::test
