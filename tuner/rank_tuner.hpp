// Chooses slab or pencil, and collective or point-to-point, for a number of ranks.
#pragma once

#include "db/records.hpp"
#include "tuner/rank_testbed.hpp"

namespace fftune {

struct RankTuning {
  db::Result result;
  std::vector<std::pair<distributed::Strategy, double>> seconds;  ///< Of each that was timed.
};

/// Collective. Verifies each strategy, and times them in turns. The one that a plan gets now keeps
/// its place unless another is clearly faster. Rank 0 stores the result.
RankTuning tune_over_ranks(const std::shared_ptr<distributed::Team>& team, const Problem& problem,
                           const std::array<distributed::Boxes, 2>& boxes, double seconds);

}  // namespace fftune
