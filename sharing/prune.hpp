// Makes a database smaller without changing any winner, now or after any later merge.
#pragma once

#include "db/database.hpp"

namespace fftune::sharing {

struct PruneOptions {
  bool all_trials = false;  ///< Otherwise only those of versions that their device has left behind.
  bool invalid = false;     ///< Records that this release cannot use, though a later one might.
  bool dry_run = false;
};

struct Pruned {
  std::int64_t superseded = 0;
  std::int64_t invalid = 0;
  std::int64_t trials = 0;
};

Pruned prune(db::Database& database, const PruneOptions& options);

}  // namespace fftune::sharing
