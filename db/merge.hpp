// Results on their way into and out of a database. Merging is set union, so it can be repeated and
// reordered freely.
#pragma once

#include "db/database.hpp"

namespace fftune::db {

/// Gathers records in a temporary file, and then adds all or none. The database is locked only for
/// that last step, however slowly they arrive. One at a time for each Database.
class Merge {
 public:
  explicit Merge(Database& database);

  void add(const Result& result);
  /// Of two trials of one recipe with the same versions, the later one stays.
  void add(const Trial& trial);

  /// Returns how many results were new.
  std::int64_t commit();

 private:
  const Connection& connection_;
  Statement stage_result_;
  Statement stage_trial_;
};

/// Up to `limit` results that arrived after `sequence`, oldest first. Start from 0.
std::vector<StoredResult> results_after(Database& database, std::int64_t sequence,
                                        std::int64_t limit);

/// That of the latest result, or 0.
std::int64_t last_sequence(Database& database);

/// Sequence numbers compare only while this stays the same: a new file has a new one.
std::string instance_id(Database& database);

}  // namespace fftune::db
