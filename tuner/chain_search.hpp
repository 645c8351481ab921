// The search for chains. Their passes cannot be timed one by one, so it works on whole recipes:
// first those that the model likes best, and then changes to the fastest so far.
#pragma once

#include <cmath>

#include "tuner/search_space.hpp"

namespace fftune {

class ChainSearch {
 public:
  explicit ChainSearch(Computation problem) : problem_(std::move(problem)) {}

  /// A valid recipe with a chain, which it has not offered before. Nothing if there is none now.
  std::optional<Recipe> next(SearchSpace& space);

  /// Recipes without a chain count too, as what chains must beat.
  void record(const Recipe& recipe, double seconds);

  /// Whether the next proposal should be a chain. The better chains do, the more often it should.
  /// `spent` is the share of the time for proposals that has gone.
  bool takes_turn(double spent);

  /// From now on chains get every second turn, however they do. A model needs timings of both
  /// kinds.
  void share_turns_evenly() { even_ = true; }

 private:
  /// A recipe that was timed.
  struct Parent {
    Recipe recipe;
    /// By the factor on its time that each is hoped to bring. They are found on first use.
    std::optional<std::multimap<double, Recipe>> changes{};
  };

  std::optional<Recipe> take_change(const DeviceInfo& device);

  Computation problem_;
  std::optional<std::vector<Recipe>> starts_;
  std::multimap<double, Parent> timed_;  ///< By their seconds.
  std::set<std::string> offered_;
  double least_unchained_ = INFINITY;
  double turns_owed_ = 0;
  bool even_ = false;
};

}  // namespace fftune
