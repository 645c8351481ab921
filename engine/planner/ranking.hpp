// The constants of the rough costs that choose which few candidates the cost model gets to see.
// `fftune-fit-ranking` fits them so that the defaults of drawn problems are as fast as they can be
// by that model, and prints the list below.
#pragma once

#include <cmath>

// clang-format off
#define FFTUNE_RANKING_CONSTANTS(X) \
  X(stage, 14, "Instructions for a value's exchange and twiddle in each stage.") \
  X(uneven_radices, 1.5, "And for each multiple of the smallest radix that the largest is.") \
  X(uneven_factors, 1, "The same among all the factors of a tile.") \
  X(crowded_register, 0.3, "And for each register of a butterfly beyond a comfortable number.") \
  X(padded_point, 40, "Instructions for each point of a padded convolution.") \
  X(factor_of_two, 2.3, "And for each factor of 2 in its length.") \
  X(odd_factor, 1.7, "And for any other prime, over that prime itself.") \
  X(narrow_run, 24, "Bytes wasted by each run of a narrow tile.") \
  X(cluster, 0.2, "What a pass over a cluster costs more, in trips through memory.") \
  X(full_tile, 0.4, "And a tile that fills shared memory.") \
  X(arithmetic, 0.0012, "And the square of the logarithm of a tile's size.") \
  X(awkward, 2.5, "How many times that logarithm counts for a length that is convolved.") \
  X(convolution, 1.8, "How many times a pass over a padded copy counts.") \
  X(reach, 0.8, "How many trips more than the best a decomposition may take, and still be modelled.") \
  X(small_reach, 1.3, "The same for problems that leave most of the device idle.")
// clang-format on

namespace fftune {

struct Ranking {
#define FFTUNE_DECLARE_CONSTANT(name, value, meaning) double name = value;
  FFTUNE_RANKING_CONSTANTS(FFTUNE_DECLARE_CONSTANT)
#undef FFTUNE_DECLARE_CONSTANT
  /// A kernel whose threads run more instructions than this ranks after all others.
  double most_instructions = INFINITY;
  /// Whether a pass with a mirrored or padded end is offered clusters. The built-in constants were
  /// fitted on no such pass, so only tuning and a learnt correction choose one.
  bool clusters_direct_ends = true;
  /// Whether a calibrated model may give a default a chain.
  bool chains = false;
};

}  // namespace fftune
