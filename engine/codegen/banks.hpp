// Lays an array out in shared memory so that given accesses meet few bank conflicts.
//
// Layouts are affine, a stride for each dimension, so that a butterfly's values lie at constant
// offsets from one address. The order of the dimensions and their padding are found by simulation.
#pragma once

#include <cstdint>
#include <vector>

namespace fftune {

/// The coordinates that the lanes of one shared-memory transaction touch: [lane][dimension].
using Transaction = std::vector<std::vector<int>>;

struct BankProblem {
  std::vector<std::int64_t> extents;
  std::vector<std::vector<int>> orders;  ///< Nestings to try, fastest dimension first.
  std::vector<Transaction> transactions;
  int banks = 16;  ///< Elements that one transaction can serve. A power of two, at most 64.
  std::int64_t max_size = 0;
};

struct BankLayout {
  std::vector<std::int64_t> strides;
  std::int64_t size = 0;
  double conflicts = 1;  ///< The mean number of cycles that a transaction takes.
};

BankLayout avoid_conflicts(const BankProblem& problem);

}  // namespace fftune
