// What calibration has learnt of the formula's errors: a sum of small decision trees over the
// features of a pass or a chain. A tree asks the same questions on every path, so using it takes no
// branch.
#pragma once

#include <cstdint>
#include <string>

#include "engine/planner/cost_chain.hpp"

namespace fftune {

struct CorrectionTree {
  static constexpr int depth = 6;
  static constexpr size_t leaf_count = 1 << depth;
  static constexpr double unit = 1.0 / 4096;  ///< Of a leaf, in the logarithm of a time.

  struct Question {
    std::uint8_t feature;
    float threshold;
  };

  std::array<Question, depth> questions{};
  /// Each question gives a bit of the index, the first the highest: whether its feature is above
  /// its threshold.
  std::array<std::int8_t, leaf_count> leaves{};

  [[nodiscard]] size_t leaf_of(std::span<const float> features) const {
    size_t leaf = 0;
    for (const Question& question : questions) {
      leaf = 2 * leaf + (features[question.feature] > question.threshold ? 1 : 0);
    }
    return leaf;
  }
};

struct Correction {
  std::vector<CorrectionTree> trees;
  /// Without these, no default gets a chain.
  std::vector<CorrectionTree> chain_trees{};

  /// By which the formula's time is multiplied.
  [[nodiscard]] double factor(const Features& features) const;
  [[nodiscard]] double chain_factor(const ChainFeatures& features) const;
};

/// The nearest threshold that `to_text` keeps.
float stored_threshold(double value);

/// Each question as `feature>threshold` and a space, then two hexadecimal digits for each leaf.
std::string to_text(const CorrectionTree& tree);

/// Throws unless the text is of that form, and asks for none but the first `features`.
CorrectionTree parse_tree(std::string_view text, size_t features);

}  // namespace fftune
