// Each op that pipelines add is run with every feature of a pass that it can meet, and with every
// other such op. tests/engine/coverage_test.cpp does the same for the plain transforms' ops.
#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <thread>

#include "engine/backend/architectures.hpp"
#include "engine/ops/ops.hpp"
#include "engine/plan/binaries.hpp"
#include "engine/plan/pipeline_programs.hpp"
#include "engine/planner/decompositions.hpp"
#include "tests/pipeline/random_pipelines.hpp"
#include "tests/support/features.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {
namespace {

const Features loading{"input:remap", "input:pad",    "input:multiply",  "input:gain",
                       "input:phase", "input:weigh",  "input:conjugate", "input:planar",
                       "input:call",  "input:overlap"};
const Features turning{"returns", "turn:multiply", "turn:gain", "turn:conjugate"};
const Features storing{"output:remap",     "output:pad",        "output:multiply", "output:gain",
                       "output:to_real",   "output:phase",      "output:weigh",    "output:unzip",
                       "output:conjugate", "output:accumulate", "output:planar",   "output:call",
                       "output:overlap"};

std::vector<Exclusion> impossible_in_pipelines() {
  const Features cosines{"input:phase", "input:weigh", "output:phase", "output:weigh",
                         "output:unzip"};
  Features steps_before = loading;
  Features steps_after = storing;
  steps_before.erase("input:pad");
  for (const char* op : {"output:pad", "output:conjugate"}) steps_after.erase(op);
  return {
      {"steps stand at the ends of a leg", steps_before, {"middle", "last"}},
      {"steps stand at the ends of a leg", steps_after, {"first", "middle"}},
      {"and of a convolution", loading, {"conv_middle", "conv_backward"}},
      {"and of a convolution", storing, {"conv_forward", "conv_middle"}},
      {"a turn is in the middle of its leg", turning, {"first", "last"}},
      {"returning_factors_are_direct",
       turning,
       {"rader", "bluestein", "conv_forward", "conv_middle", "conv_open", "conv_backward",
        "complex_to_real"}},
      {"cluster_shares_the_last_radix", turning, {"cluster", "parted factor"}},
      {"padding_is_not_prefetched", {"input:pad", "input:overlap"}, {"prefetch"}},
      {"a cosine transform is one forward transform", cosines,
       turning + Features{"complex_to_real", "input:overlap", "output:overlap"}},
      {"only types 3 and 4 weigh their outputs",
       {"output:weigh"},
       {"real_to_complex", "output:unzip"}},
      {"a real axis that is cut has passes to itself", {"output:unzip"}, {"several factors"}},
      {"blocks read what they share twice",
       {"input:overlap", "output:overlap"},
       {"input:call", "in place"}},
      {"a convolution's factor is in its filter's spectrum",
       {"input:overlap", "output:overlap", "open sizes"},
       {"turn:gain"}},
      {"blocks are cut on the way forward", {"input:overlap"}, {"complex_to_real"}},
      {"the caller's functions are not chained", {"input:call", "output:call"}, {"lag", "ring"}},
      {"calls_are_not_prefetched", {"input:call"}, {"prefetch"}},
      {"a function stands for the whole access", {"input:call"}, {"input:planar"}},
      {"a function stands for the whole access",
       {"output:call"},
       {"output:planar", "output:accumulate"}},
      {"a function may reach beyond its tile", {"input:call", "output:call"}, {"in place"}},
      {"cosine transforms take real data", {"input:planar"}, cosines + Features{"real_to_complex"}},
      {"only types 3 and 4 have phases before, and they are complex",
       {"input:phase"},
       {"real_to_complex", "output:unzip"}},
  };
}

Cover<PipelineCase> cover_pipelines(int seed, int draws) {
  DeviceInfo small = device().info();
  small.multiprocessors = 1;  // So that a prefetch finds a later block.
  small.blocks_per_multiprocessor = 3;
  Random random(seed);
  std::vector<PipelineCase> candidates;
  for (int draw = 0; draw < draws; ++draw) {
    for (int i = 0; i < 15000; ++i) candidates.push_back(random_pipeline(random, small, 200));
    for (int i = 0; i < 6000; ++i) candidates.push_back(random_convolution(random, small, 100));
  }
  return cover_pairs(candidates, [](const PipelineCase& given) {
    std::vector<Features> passes;
    size_t before = 0;
    for (size_t i = 0; i < given.design.recipes.size(); ++i) {
      Task task = given.design.itinerary.legs[i].task;
      task.passes_before = before;
      for (Features& pass : features_of(given.device, task, given.design.recipes[i]))
        passes.push_back(std::move(pass));
      before = passes.size();
    }
    return passes;
  });
}

/// Fills the kernel cache on all cores, since compiling is nearly all of the time.
void compile_ahead(const std::vector<PipelineCase>& cases) {
  std::atomic<size_t> next = 0;
  const auto compile = [&] {
    for (size_t i = next++; i < cases.size(); i = next++) {
      const auto& [target, description, design] = cases[i];
      for (const Launch& launch : launches_of(make_programs(target, description, design))) {
        find_or_compile(device().info(), launch.generated.source);
      }
    }
  };
  std::vector<std::future<void>> compilers;
  while (compilers.size() < std::thread::hardware_concurrency()) {
    compilers.push_back(std::async(std::launch::async, compile));
  }
}

std::string missed_pairs(const Cover<PipelineCase>& cover) {
  const Features own = loading + turning + storing;
  Features others = own;
  for (const auto& list : listed_features()) others.insert(list.begin(), list.end());
  // A pipeline is never cut into chunks, and these have no gaps that could make it far.
  for (const char* feature : {"chunked", "far offsets"}) others.erase(feature);
  const std::set<FeaturePair> excluded = pairs_of(impossible_in_pipelines());
  std::string missed;
  for (const std::string& a : own) {
    for (const std::string& b : others) {
      const FeaturePair pair = std::minmax(a, b);
      if (a != b && cover.pairs.contains(pair) == excluded.contains(pair))
        missed += fmt::format("\n{} & {}", a, b);
    }
  }
  return missed;
}

class PipelineCoverage : public testing::TestWithParam<int> {};

TEST_P(PipelineCoverage, ReachesEveryPairThatTheRulesAllowAndMatchesTheReference) {
  Cover<PipelineCase> cover = cover_pipelines(GetParam(), 1);
  // The cases of a seed depend on the device, and one draw can miss the rarest pairs.
  if (!missed_pairs(cover).empty()) cover = cover_pipelines(GetParam(), 3);
  const std::string missed = missed_pairs(cover);
  EXPECT_TRUE(missed.empty()) << "not reached, or reached though said to be impossible:" << missed;
  compile_ahead(cover.cases);
  for (const PipelineCase& each : cover.cases) EXPECT_EQ(fault_of(each), "");
  std::printf("%zu cases reach %zu pairs\n", cover.cases.size(), cover.pairs.size());
}

INSTANTIATE_TEST_SUITE_P(Seeds, PipelineCoverage, testing::Range(0, 2));

TEST(PipelineOps, AreAllNamedHere) {
  for (const OpKind* kind : ops::step_kinds) {
    EXPECT_THAT(loading + turning + storing,
                testing::Contains(testing::EndsWith(":" + std::string(kind->name))));
  }
}

TEST(Filters, AreRightWhenTheyTurnInTheirRows) {
  int checked = 0;
  for (const char* text :
       {"cf32 1024x1024 | mul cf32 1024x1024 | fft 0,1 | mul cf32 1024x1024 | ifft 0,1",
        "f64 5x2x6x7 | pad 0 9 | pad 3 10 | fft 0,2,3 | mul cf64 9x1x6x10 conj | ifft 0,2,3 | crop "
        "0 1 4",
        "cf32 12x30 | shift 0 5 | fft 0,1 | mul f32 12x1 | ifft 0,1 | inplace"}) {
    PipelineCase given{device().info(), pipeline::parse_description(text), {}};
    for (const Grouping& grouping : groupings(given.description)) {
      if (!grouping.rows_last) continue;
      given.design = {make_itinerary(given.description, grouping), {}, grouping};
      for (const pipeline::Leg& leg : given.design.itinerary.legs) {
        EXPECT_EQ(leg.task.turns, leg.axes.back() == given.description.axes.back());
        given.design.recipes.push_back(default_recipe(given.device, leg.task, no_limit));
      }
      EXPECT_EQ(fault_of(given), "");
      ++checked;
    }
  }
  EXPECT_EQ(checked, 5);
}

bool shares_a_cut(const Recipe& recipe) {
  const std::vector<Pass>& passes = recipe.passes;
  return passes.size() == 3 && passes[0].factors.size() > 1 &&
         passes[0].factors.back().axis == passes[1].factors.front().axis;
}

/// The pipeline as one leg that turns, which still needs its recipe.
PipelineCase as_one_leg(const DeviceInfo& target, const char* text) {
  PipelineCase given{target, pipeline::parse_description(text), {}};
  given.design.grouping = {{static_cast<int>(given.description.axes.size())}, true};
  given.design.itinerary = make_itinerary(given.description, given.design.grouping);
  return given;
}

TEST(Filters, OfPlanesChainAllThreePasses) {
  for (const char* text : {"cf32 9x12x320 | mul cf32 12x320 | fft 1,2 | mul cf32 12x320 | ifft 1,2",
                           "f64 7x12x600 | rfft 1,2 | mul cf64 12x301 | irfft 1,2"}) {
    PipelineCase given = as_one_leg(device().info(), text);
    const Task& task = given.design.itinerary.legs.at(0).task;
    const Factor rows{
        1, task.axes[1].length, Method::direct, {20, static_cast<int>(task.axes[1].length / 20)}};
    const Factor outer{0, 3, Method::direct, {3}};
    constexpr int lag = 1 << 15;
    const Recipe recipe{
        {{.factors = {rows, outer}, .tile = 1, .threads = 64},
         {.factors = {{0, 4, Method::direct, {4}}}, .tile = 48, .threads = 64, .lag = lag},
         {.factors = {outer, rows}, .tile = 1, .threads = 64, .lag = lag}}};
    ASSERT_EQ(make_schedule(task, recipe).chains.size(), 1) << text;
    given.design.recipes = {recipe};
    EXPECT_EQ(fault_of(given), "");
  }
}

TEST(Filters, AreRightWhenAnAxisIsSharedByTheOuterPassesAndTheMiddle) {
  Random random(5);
  for (const char* text :
       {"cf32 2x12x10 | mul cf32 12x10 | fft 1,2 | mul cf32 2x12x10 | ifft 1,2 | inplace",
        "f64 6x8x9 | rfft 0,1,2 | mul cf64 6x8x5 | irfft 0,1,2",
        "f32 5x3x7 | pad 0 12 | pad 2 16 | rfft 0,2 | mul cf32 12x1x9 conj | irfft 0,2 | crop 0 2 "
        "6",
        "f16 4x15x6 | shift 1 4 | fft 0,1,2 | mul f32 4x15x6 | ifft 0,1,2 | abs"}) {
    PipelineCase given = as_one_leg(device().info(), text);
    for (int i = 0; i < (on_gpu() ? 8 : 2); ++i) {
      Recipe recipe;
      while (!shares_a_cut(recipe)) {
        recipe = random_recipe(random, given.device, given.design.itinerary.legs.at(0).task);
      }
      given.design.recipes = {recipe};
      EXPECT_EQ(fault_of(given), "");
    }
  }
}

TEST(Filters, ThatFitNoTileCanTakeThreePassesOnHopper) {
  for (const char* text : {"f64 96x120x128 | rfft 0,1,2 | mul f64 96x120x65 | irfft 0,1,2",
                           "cf32 640x1024 | fft 0,1 | mul cf32 640x1024 | ifft 0,1"}) {
    PipelineCase given = as_one_leg(on_gpu() ? device().info() : typical_device("sm_90"), text);
    given.design.recipes = {
        default_recipe(given.device, given.design.itinerary.legs.at(0).task, no_limit)};
    EXPECT_TRUE(shares_a_cut(given.design.recipes[0]));
    EXPECT_EQ(fault_of(given), "");
  }
}

class RandomPipelines : public testing::TestWithParam<int> {};

TEST_P(RandomPipelines, MatchTheReference) {
  Random random(100 + GetParam());
  for (int i = 0; i < (on_gpu() ? 40 : 10); ++i) {
    EXPECT_EQ(fault_of(random_pipeline(random, device().info(), i % 4 == 0 ? 3000 : 200)), "");
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomPipelines, testing::Range(0, 16));

}  // namespace
}  // namespace fftune::test
