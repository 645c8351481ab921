// Gradient boosting: each tree is fitted to what the formula and the trees before it leave of the
// logarithms of the times, and adds a part of that.
#include "tuner/calibration/boosting.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "base/expects.hpp"

namespace fftune {
namespace {

// These were chosen by cross-validation, on the timings of tuning 88 problems on an H200.
constexpr double learning_rate = 0.15;
/// Larger errors count as this much.
constexpr double largest_pull = 0.15;
constexpr double largest_level = 0.5;
/// Each leaf is held back by this much weight of timings with no error.
constexpr double leaf_inertia = 1;
constexpr size_t bin_count = 32;

struct Pull {
  double sum = 0;
  double weight = 0;

  Pull& operator+=(const Pull& other) {
    sum += other.sum;
    weight += other.weight;
    return *this;
  }

  [[nodiscard]] double mean() const { return sum / (weight + leaf_inertia); }
  [[nodiscard]] double gain() const { return sum * mean(); }
};

/// A feature's values, sorted into bins of about equal counts.
struct Column {
  std::vector<float> thresholds;
  std::vector<std::uint8_t> bins;  ///< Of each sample: how many thresholds it is above.
};

Column column_of(const std::vector<Sample>& samples, size_t feature) {
  std::vector<float> values;
  for (const Sample& sample : samples) values.push_back(sample.features.at(feature));
  std::vector<float> sorted = values;
  std::ranges::sort(sorted);
  std::vector<float> distinct;
  std::ranges::unique_copy(sorted, std::back_inserter(distinct));
  const std::vector<float>& spread = distinct.size() <= bin_count ? distinct : sorted;
  Column column;
  for (size_t bin = 1; bin < bin_count; ++bin) {
    const auto above =
        std::ranges::upper_bound(distinct, spread[bin * (spread.size() - 1) / bin_count]);
    if (above == distinct.end()) break;
    const float threshold = stored_threshold(std::midpoint(*(above - 1), *above));
    if (column.thresholds.empty() || threshold > column.thresholds.back()) {
      column.thresholds.push_back(threshold);
    }
  }
  for (const float value : values) {
    column.bins.push_back(std::ranges::lower_bound(column.thresholds, value) -
                          column.thresholds.begin());
  }
  return column;
}

class Booster {
 public:
  Booster(std::span<const Rivals> groups, const Boosting& boosting) : boosting_(boosting) {
    for (const Rivals& rivals : groups) {
      samples_.insert(samples_.end(), rivals.begin(), rivals.end());
      group_ends_.push_back(samples_.size());
    }
    FFTUNE_EXPECTS(!samples_.empty());
    for (size_t i = 0; i < samples_.front().features.size(); ++i) {
      columns_.push_back(column_of(samples_, i));
    }
  }

  CorrectionTree next_tree() {
    const std::vector<Pull> pulls = pulls_of_samples();
    CorrectionTree tree;
    std::vector<std::uint8_t> leaves(samples_.size());
    for (CorrectionTree::Question& question : tree.questions) {
      question = best_question(pulls, leaves);
      for (size_t i = 0; i < samples_.size(); ++i) {
        const bool above = samples_[i].features.at(question.feature) > question.threshold;
        leaves[i] = 2 * leaves[i] + (above ? 1 : 0);
      }
    }
    std::array<Pull, CorrectionTree::leaf_count> totals;
    for (size_t i = 0; i < samples_.size(); ++i) totals.at(leaves[i]) += pulls[i];
    static_assert(learning_rate * largest_pull < INT8_MAX * CorrectionTree::unit);
    std::ranges::transform(totals, tree.leaves.begin(), [](const Pull& total) {
      return static_cast<std::int8_t>(
          std::lround(learning_rate * total.mean() / CorrectionTree::unit));
    });
    for (size_t i = 0; i < samples_.size(); ++i) {
      samples_[i].error -= tree.leaves.at(leaves[i]) * CorrectionTree::unit;
    }
    return tree;
  }

 private:
  [[nodiscard]] std::vector<Pull> pulls_of_samples() const {
    const auto bounded = [](double x, double bound) { return std::clamp(x, -bound, bound); };
    std::vector<Pull> pulls;
    for (const size_t end : group_ends_) {
      const auto options = std::span(samples_).subspan(pulls.size(), end - pulls.size());
      Pull level;
      for (const Sample& each : options) {
        level += {each.weight * bounded(each.error, largest_level), each.weight};
      }
      for (const Sample& each : options) {
        const double pull = std::lerp(bounded(each.error, largest_pull),
                                      bounded(each.error - level.sum / level.weight, largest_pull),
                                      boosting_.ranking_share);
        pulls.push_back({each.weight * pull, each.weight});
      }
    }
    return pulls;
  }

  CorrectionTree::Question best_question(const std::vector<Pull>& pulls,
                                         const std::vector<std::uint8_t>& leaves) {
    CorrectionTree::Question best{};
    double most = 0;
    for (size_t draw = 0; draw < boosting_.features_drawn; ++draw) {
      const auto feature = static_cast<std::uint8_t>(random_() % columns_.size());
      const Column& column = columns_[feature];
      std::vector<std::array<Pull, bin_count>> histograms(CorrectionTree::leaf_count / 2);
      for (size_t i = 0; i < pulls.size(); ++i) histograms[leaves[i]][column.bins[i]] += pulls[i];
      std::vector<double> gains(column.thresholds.size());
      for (const auto& histogram : histograms) {
        Pull all;
        for (const Pull& bin : histogram) all += bin;
        Pull below;
        for (size_t cut = 0; cut < gains.size(); ++cut) {
          below += histogram.at(cut);
          gains[cut] += below.gain() + Pull{all.sum - below.sum, all.weight - below.weight}.gain();
        }
      }
      for (size_t cut = 0; cut < gains.size(); ++cut) {
        if (gains[cut] <= most) continue;
        most = gains[cut];
        best = {feature, column.thresholds[cut]};
      }
    }
    return best;
  }

  Boosting boosting_;
  std::vector<Sample> samples_;  ///< With the errors that the trees so far leave.
  std::vector<size_t> group_ends_;
  std::vector<Column> columns_;
  std::mt19937 random_;  ///< Unseeded, so that the same timings give the same model.
};

}  // namespace

std::vector<CorrectionTree> boosted_trees(std::span<const Rivals> groups,
                                          const Boosting& boosting) {
  Booster booster(groups, boosting);
  std::vector<CorrectionTree> trees;
  std::generate_n(std::back_inserter(trees), boosting.trees, [&] { return booster.next_tree(); });
  return trees;
}

}  // namespace fftune
