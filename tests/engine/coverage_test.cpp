// Every pair of features that the rules let one pass have is run, and checked against FFTW.
//
// A new op, method or knob joins the features by itself. This test then fails until the random
// cases reach it together with every other feature, or `impossible` says why they cannot.
#include <gmock/gmock.h>

#include "engine/ops/ops.hpp"
#include "tests/support/features.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {
namespace {

/// Each reaches every pair by itself, with other cases: a fault may need a third feature.
constexpr int covers = 6;

std::vector<Exclusion> impossible() {
  const Features in_tile{"rader",      "bluestein",      "before:permute", "before:chirp",
                         "before:pad", "turn:term_zero", "after:permute",  "after:conjugate",
                         "after:pad",  "after:chirp"};
  const Features from_reals{"real_to_complex", "after:mirror"};
  const Features to_reals{"complex_to_real", "before:mirror", "before:real_ends"};
  const Features padded_in{"input:chirp", "input:pad"};
  const Features cropped_out{"output:pad", "output:conjugate", "output:chirp"};
  const Features spanning = padded_in + cropped_out +
                            Features{"conv_forward", "conv_middle", "conv_open", "conv_backward"};
  const Features indexed_in = padded_in + Features{"input:mirror", "input:real_ends"};
  const Features indexed_out = cropped_out + Features{"output:mirror"};
  const Features ending{"only", "last", "output:scale"};
  const Features halves{"f16", "bf16"};
  const Features turning{"conv_middle", "conv_open", "turn:spectrum"};
  return {
      {"convolution_mirrors: its passes have one complex factor each", spanning,
       in_tile + from_reals + to_reals +
           Features{"direct", "several factors", "input:mirror", "output:mirror"}},
      {"a convolution goes forward first",
       {"conv_forward"},
       cropped_out + ending + turning + Features{"conv_backward", "before:twiddle"}},
      {"and comes back last",
       {"conv_backward"},
       indexed_in + turning + Features{"only", "first", "after:twiddle"}},
      {"and turns once, with no twiddle",
       {"conv_middle", "conv_open"},
       {"conv_open", "before:twiddle", "after:twiddle"}},
      {"in the work area, unless it is open",
       {"conv_middle"},
       indexed_in + cropped_out + ending + halves +
           Features{"first", "out of place", "far offsets"}},
      {"split_real_axis_is_alone", indexed_in + indexed_out + Features{"before:twiddle"},
       from_reals + to_reals + Features{"several factors"}},
      {"a split real axis starts in one pass",
       {"input:mirror"},
       indexed_out + ending + Features{"in place"}},
      {"and ends in another",
       {"output:mirror"},
       indexed_in + Features{"only", "first", "in place"}},
      {"a factor is twiddled before only by one that came earlier",
       {"before:twiddle"},
       indexed_in + Features{"only", "first", "after:twiddle"}},
      {"and after only by one that comes later", indexed_out, {"after:twiddle"}},
      {"real_axis_meets_real_data", from_reals,
       to_reals + Features{"middle", "last", "input:flip", "descending"}},
      {"real_axis_meets_real_data", to_reals, {"first", "middle", "output:flip"}},
      {"indexed_axis_is_accessed_directly", indexed_in, {"staged_load", "prefetch"}},
      {"indexed_axis_is_accessed_directly", indexed_out, {"staged_store"}},
      {"cluster_shares_the_last_radix",
       {"cluster", "parted factor"},
       spanning + to_reals + Features{"staged_store"}},
      {"chained_passes_share_a_launch",
       {"lag", "ring"},
       {"only", "cluster", "parted factor", "prefetch", "early_launch", "descending"}},
      {"only a chain has a ring", {"ring"}, {"no lag"}},
      {"by its meaning", {"parted factor"}, {"no cluster", "one radix"}},
      {"the last pass alone scales, in place of its flip",
       {"output:scale"},
       {"first", "middle", "output:flip"}},
      {"the first pass ascends", {"descending"}, {"only", "first"}},
      {"halves wait between passes in f32", halves, {"middle"}},
      {"f64 is f64 throughout", {"f64"}, {"f32"}},
      {"a tile of one line is never short", {"no tile"}, {"short tile"}},
  };
}

std::set<FeaturePair> excluded_pairs() {
  std::vector<Exclusion> all = impossible();
  for (const auto& list : listed_features()) {
    const Features alternatives(list.begin(), list.end());
    all.push_back({"a pass is one or the other", alternatives, alternatives});
  }
  return pairs_of(all);
}

Cover<Case> make_cover(int seed) {
  DeviceInfo small = device().info();
  small.blocks_per_multiprocessor = 3;  // So that a prefetch finds a later block.
  Random random(seed);
  std::vector<Case> candidates;
  while (candidates.size() < 12000) candidates.push_back(random_case(random, small, 1500, true));
  return cover_pairs(candidates);
}

class Coverage : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    if (on_gpu()) GTEST_SKIP() << "its far offsets need the sparse memory of `host`";
  }
};

TEST_P(Coverage, ReachesEveryPairThatTheRulesAllowAndMatchesFftw) {
  const Cover<Case> cover = make_cover(GetParam());
  Features all;
  for (const auto& list : listed_features()) all.insert(list.begin(), list.end());
  for (const auto& [a, b] : cover.pairs) all.insert({a, b});
  for (const OpKind* kind : ops::algorithm_kinds) {
    EXPECT_THAT(all, testing::Contains(testing::EndsWith(":" + std::string(kind->name))));
  }
  const std::set<FeaturePair> excluded = excluded_pairs();
  std::string wrong;
  for (auto a = all.begin(); a != all.end(); ++a) {
    for (auto b = std::next(a); b != all.end(); ++b) {
      const bool reached = cover.pairs.contains({*a, *b});
      if (reached != excluded.contains({*a, *b})) continue;
      wrong += (reached ? "\nreached, though said to be impossible: " : "\nnot reached: ") + *a +
               " & " + *b;
    }
  }
  EXPECT_TRUE(wrong.empty()) << wrong;
  std::printf("%zu cases reach %zu pairs of %zu features\n", cover.cases.size(), cover.pairs.size(),
              all.size());
  for (const Case& each : cover.cases) ASSERT_EQ(shrunken_fault_of(each), "");
}

INSTANTIATE_TEST_SUITE_P(Seeds, Coverage, testing::Range(0, covers));

TEST(Shrinking, LeavesOnlyWhatAFaultNeeds) {
  const auto has_fault = [](const Case& given) {
    return std::ranges::any_of(features_of(given), [](const Features& pass) {
      return pass.contains("cluster") && pass.contains("before:twiddle") && pass.contains("direct");
    });
  };
  DeviceInfo clustered = device().info();
  clustered.blocks_per_cluster = 4;
  Random random(1);
  Case large = random_case(random, clustered, 100000);
  while (!has_fault(large) || points(large.problem) < 5000) {
    large = random_case(random, clustered, 100000);
  }
  const Case small = shrink(large, has_fault);
  EXPECT_TRUE(has_fault(small));
  EXPECT_LE(points(small.problem) * small.problem.batch, points(large.problem) / 20)
      << small.text();
  EXPECT_EQ(small.problem.precision, Precision::f32);
  for (const Pass& pass : small.recipe.passes) EXPECT_EQ(pass.tile, 1) << small.text();
}

}  // namespace
}  // namespace fftune::test
