#include "engine/planner/cost_correction.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/excerpt.hpp"
#include "fftune/error.hpp"

namespace fftune {
namespace {

/// No correction is more than this factor, either way.
constexpr double largest_correction = 3;
constexpr int hexadecimal = 16;

std::string threshold_digits(double value) { return fmt::format("{:.3g}", value); }

double factor_by(std::span<const CorrectionTree> trees, std::span<const float> features) {
  int sum = 0;
  for (const CorrectionTree& tree : trees) sum += tree.leaves[tree.leaf_of(features)];
  return std::clamp(std::exp(sum * CorrectionTree::unit), 1 / largest_correction,
                    largest_correction);
}

}  // namespace

double Correction::factor(const Features& features) const { return factor_by(trees, features); }

double Correction::chain_factor(const ChainFeatures& features) const {
  return factor_by(chain_trees, features);
}

float stored_threshold(double value) {
  const std::string digits = threshold_digits(value);
  float threshold = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), threshold);
  return threshold;
}

std::string to_text(const CorrectionTree& tree) {
  std::string text;
  for (const auto& [feature, threshold] : tree.questions) {
    text += fmt::format("{}>{} ", feature, threshold_digits(threshold));
  }
  for (const std::int8_t leaf : tree.leaves) {
    text += fmt::format("{:02x}", static_cast<std::uint8_t>(leaf));
  }
  return text;
}

CorrectionTree parse_tree(std::string_view text, size_t features) {
  const auto require = [&](bool holds, const char* cause) {
    if (holds) return;
    throw Error(Errc::invalid_argument,
                fmt::format("invalid model: the tree {} {}", excerpt(text), cause));
  };
  const char* next = text.data();
  const char* const end = next + text.size();
  const auto read = [&](auto& number, char separator) {
    const auto [after, error] = std::from_chars(next, end, number);
    require(error == std::errc() && after != end && *after == separator && std::isfinite(number),
            "does not start with six questions");
    next = after + 1;
  };
  CorrectionTree tree;
  for (auto& [feature, threshold] : tree.questions) {
    read(feature, '>');
    require(feature < features, "asks for an unknown feature");
    read(threshold, ' ');
    threshold = stored_threshold(threshold);
  }
  require(end - next == 2 * CorrectionTree::leaf_count, "does not have 64 leaves");
  for (std::int8_t& leaf : tree.leaves) {
    std::uint8_t bits = 0;
    require(std::from_chars(next, next + 2, bits, hexadecimal).ptr == next + 2,
            "has a leaf that is not hexadecimal");
    leaf = static_cast<std::int8_t>(bits);
    next += 2;
  }
  return tree;
}

}  // namespace fftune
