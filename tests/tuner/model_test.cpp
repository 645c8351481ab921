// The parts of calibration that need no database: the model, its fit, and what is measured for it.
#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <cmath>

#include "bench/recording.hpp"
#include "engine/backend/architectures.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/sandbox.hpp"
#include "tests/tuner/simulated_device.hpp"
#include "tuner/calibration/design.hpp"
#include "tuner/calibration/fit.hpp"
#include "tuner/calibration/memory_profile.hpp"
#include "tuner/rigs.hpp"

namespace fftune::test {
namespace {

TEST(Models, HaveOneSpellingAndChangeOnlyWhatTheyName) {
  const Model model = parse_model(R"( {"lanes": 96.00004, "barrier": 1e2} )");
  EXPECT_EQ(to_json(model), R"({"barrier":100,"lanes":96})");
  const DeviceInfo device = with_model(typical_device("sm_90"), model);
  EXPECT_EQ(device.lanes, 96);
  EXPECT_EQ(device.costs.barrier, 100);
  EXPECT_EQ(device.bytes_per_second, typical_device("sm_90").bytes_per_second);
  EXPECT_EQ(parse_model(to_json(model_of(device))).values, model_of(device).values);
}

const std::string five_questions = "0>1 1>0.5 2>0.25 29>1.28e+03 63>-2 ";

std::string with_tree(const std::string& last_question, const std::string& first_leaves) {
  return R"({"correction":[")" + five_questions + last_question + first_leaves +
         std::string(124, '0') + R"("]})";
}

TEST(Models, KeepTheirCorrection) {
  const std::string json = with_tree("5>3 ", "7f80");
  const Model model = parse_model(json);
  EXPECT_EQ(to_json(model), json);
  EXPECT_EQ(to_json(parse_model(with_tree("5>3.0001 ", "7F80"))), json);
  Features features{};
  features[63] = -2;
  EXPECT_DOUBLE_EQ(model.correction->factor(features), std::exp(127.0 / 4096));
  features[5] = 4;
  EXPECT_DOUBLE_EQ(model.correction->factor(features), std::exp(-128.0 / 4096));
  features[0] = 2;
  EXPECT_EQ(model.correction->factor(features), 1);
}

TEST(Models, KeepTheirCorrectionOfChains) {
  std::string json = with_tree("138>3 ", "007f");
  json.insert(2, "chain_");
  const Model model = parse_model(json);
  EXPECT_EQ(to_json(model), json);
  ChainFeatures features{};
  features[63] = -2;
  features[138] = 4;
  EXPECT_DOUBLE_EQ(model.correction->chain_factor(features), std::exp(127.0 / 4096));
  EXPECT_THROW(parse_model(json.replace(json.find("138"), 3, "139")), Error);
}

TEST(Models, ThatAreInvalidAreRefusedWithTheCause) {
  for (const auto& [json, cause] : std::vector<std::pair<std::string, std::string>>{
           {"[1]", "an object of numbers"},
           {R"({"lanes":)", "an object of numbers"},
           {R"({"lanes":)" + std::string(30000, '['), "an object of numbers"},
           {R"({"lames":1})", "unknown parameter"},
           {R"({"lanes":"64"})", "lanes must be a number from 1 to 4096"},
           {R"({"bytes_per_second":0})", "bytes_per_second must be"},
           {R"({"barrier":-1})", "barrier must be"},
           {R"({"correction":2})", "a list of trees"},
           {R"({"correction":[]})", "a list of trees"},
           {R"({"correction":[1]})", "a list of trees"},
           {R"({"correction":[""]})", "six questions"},
           {with_tree("", "0000"), "six questions"},
           {with_tree("5>nan ", "0000"), "six questions"},
           {with_tree("-5>1 ", "0000"), "six questions"},
           {with_tree("65>1 ", "0000"), "unknown feature"},
           {with_tree("5>1 ", "00"), "64 leaves"},
           {with_tree("5>1 ", "000g"), "not hexadecimal"},
           {std::string(140000, ' '), "128 KiB"}}) {
    EXPECT_THAT([&json = json] { parse_model(json); },
                testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
  }
}

RC_GTEST_PROP(Models, GiveValidDefaultsWhateverTheirNumbers, (std::uint64_t seed)) {
  Random random(seed);
  DeviceInfo device = typical_device(seed % 2 == 0 ? "sm_90" : "gfx90a");
  const int changed_one_in = chance(random, 2) ? 1 : 8;
  for (const ModelParameter& each : model_parameters()) {
    if (!chance(random, changed_one_in)) continue;
    each.in(device) = each.low * std::pow(each.high / each.low, 0.25 * between(random, 0, 4));
  }
  if (chance(random, 2)) {
    Correction correction{std::vector<CorrectionTree>(50)};
    for (CorrectionTree& tree : correction.trees) {
      for (auto& [feature, threshold] : tree.questions) {
        feature = static_cast<std::uint8_t>(between(random, 0, feature_count - 1));
        threshold = std::exp2f(static_cast<float>(between(random, 0, 8)) - 2);
      }
      for (std::int8_t& leaf : tree.leaves) leaf = static_cast<std::int8_t>(random());
    }
    correction.chain_trees = correction.trees;
    device.costs.correction = std::make_shared<Correction>(std::move(correction));
    device.l2_bytes >>= between(random, 0, 10);
  }
  const Problem problem = random_problem(random, 300000);
  RC_ASSERT(!planning::check_recipe(device, problem,
                                    planning::default_recipe(device, problem, no_limit)));
}

std::vector<TimedPass> passes_of(const bench::RecordedProblem& recorded) {
  std::map<std::string, TimedPass> by_work;
  for (const Recipe& outline : recorded.outlines) {
    for (const Kernel& kernel : planning::kernels(recorded.problem, outline)) {
      TimedPass timed{kernel.geometry, {}};
      for (const auto& [pass, seconds] : recorded.seconds.at(work_key(kernel))) {
        timed.options.push_back({pass, seconds});
      }
      by_work.emplace(work_key(kernel), std::move(timed));
    }
  }
  std::vector<TimedPass> passes;
  for (auto& [work, timed] : by_work) passes.push_back(std::move(timed));
  return passes;
}

// Each half of the problems is predicted by a fit to the other half.
TEST(Fit, RecoversFromWrongConstantsOnTimingsOfAGpu) {
  const auto recording = bench::read_recording(FFTUNE_SOURCE "/tests/tuner/recorded_timings.json");
  std::array<std::vector<TimedPass>, 2> halves;
  for (size_t i = 0; i < recording.problems.size(); ++i) {
    std::ranges::move(passes_of(recording.problems[i]), std::back_inserter(halves.at(i % 2)));
  }
  const DeviceInfo wrong = with_wrong_constants(recording.device);
  for (size_t half = 0; half < 2; ++half) {
    const DeviceInfo fitted =
        fit_model(wrong, halves.at(half), [](const ModelParameter&) { return true; });
    const std::vector<TimedPass>& unseen = halves.at(1 - half);
    EXPECT_GT(score_model(wrong, unseen).error, 1);
    EXPECT_LT(score_model(fitted, unseen).error, 0.12);
    EXPECT_LT(score_model(fitted, unseen).ranking, 0.6 * score_model(wrong, unseen).ranking);
    EXPECT_LT(score_model(fitted, halves.at(half)).loss(),
              score_model(recording.device, halves.at(half)).loss());
  }
}

TEST(Profile, FindsTheBandwidthAndEachCache) {
  std::vector<CopyTime> copies;
  for (int doublings = 13; doublings <= 31; ++doublings) {
    const double bytes = std::exp2(doublings);
    const double rate = doublings <= 24 ? 4e12 : doublings <= 28 ? 2e12 : 1e12;
    copies.push_back({bytes, 2e-6 + bytes / rate});
  }
  copies.back().seconds *= 1.5;  // Another process got in the way.
  const MemoryProfile profile = profile_of(copies);
  EXPECT_NEAR(profile.bytes_per_second, 1e12, 1e10);
  ASSERT_EQ(profile.caches.size(), 2);
  EXPECT_EQ(profile.caches[0].bytes, 0x1p28);
  EXPECT_NEAR(profile.caches[0].bytes_per_second, 2e12, 2e10);
  EXPECT_EQ(profile.caches[1].bytes, 0x1p24);
  const DeviceInfo seeded = with_profile(typical_device("gfx942"), profile);
  EXPECT_NEAR(seeded.bytes_per_second * seeded.costs.bandwidth, 1e12, 1e10);
  EXPECT_EQ(seeded.costs.cached_share * static_cast<double>(seeded.l2_bytes), 0x1p28);
  EXPECT_NEAR(seeded.costs.cached_traffic, 0.5, 0.01);

  for (CopyTime& copy : copies) copy.seconds = 2e-6 + copy.bytes / 1e12;
  EXPECT_TRUE(profile_of(copies).caches.empty());
}

TEST(Design, HasEveryKindOfPassAndFitsTheDevice) {
  for (const DeviceInfo& card :
       {typical_device("sm_90"), typical_device("gfx1100"), device().info()}) {
    std::set<Method> methods;
    std::set<size_t> pass_counts;
    std::set<std::string> tokens;
    for (int index = 0; index < 90; ++index) {
      const Computation problem = designed_problem(card, index);
      tokens.insert(problem.token());
      EXPECT_LT(rig_bytes(problem), card.memory_bytes / 4) << problem.token();
      const Recipe recipe = planning::default_recipe(card, problem, no_limit);
      pass_counts.insert(recipe.passes.size());
      for (const Pass& pass : recipe.passes) {
        for (const Factor& factor : pass.factors) methods.insert(factor.method);
      }
    }
    EXPECT_GT(tokens.size(), 75) << card.arch;
    EXPECT_THAT(pass_counts, testing::IsSupersetOf({1, 2})) << card.arch;
    EXPECT_THAT(methods, testing::IsSupersetOf({Method::direct, Method::bluestein})) << card.arch;
  }
}

}  // namespace
}  // namespace fftune::test
