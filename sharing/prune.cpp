#include "sharing/prune.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "db/scan.hpp"
#include "sharing/validation.hpp"

namespace fftune::sharing {
namespace {

/// Of the results of one problem, those whose removal lets no other result rise: all that they
/// supersede, and they themselves, are named by a result that nothing supersedes.
void add_redundant(const std::vector<db::StoredResult>& group, std::vector<int64_t>& sequences) {
  std::set<std::string> beaten;
  for (const db::StoredResult& row : group) {
    beaten.insert(row.result.supersedes.begin(), row.result.supersedes.end());
  }
  std::set<std::string> covered;
  for (const db::StoredResult& row : group) {
    if (beaten.contains(row.id)) continue;
    covered.insert(row.result.supersedes.begin(), row.result.supersedes.end());
  }
  const auto is_covered = [&](const std::string& id) { return covered.contains(id); };
  for (const db::StoredResult& row : group) {
    const std::vector<std::string>& older = row.result.supersedes;
    if (is_covered(row.id) && std::all_of(older.begin(), older.end(), is_covered)) {
      sequences.push_back(row.sequence);
    }
  }
}

struct Doomed {
  std::vector<int64_t> superseded;
  std::vector<int64_t> invalid;
  std::vector<db::Trial> invalid_trials;
};

Doomed find_doomed(db::Database& database, bool with_invalid) {
  Doomed doomed;
  std::vector<db::StoredResult> group;
  db::scan_results(database, [&](db::StoredResult& row) {
    if (find_fault(row)) {
      if (with_invalid) doomed.invalid.push_back(row.sequence);
      return;
    }
    if (!group.empty() && (group[0].result.device != row.result.device ||
                           group[0].result.problem != row.result.problem)) {
      add_redundant(std::exchange(group, {}), doomed.superseded);
    }
    group.push_back(std::move(row));
  });
  add_redundant(group, doomed.superseded);
  if (with_invalid) {
    db::scan_trials(database, [&](const db::Trial& trial) {
      if (find_fault(trial)) doomed.invalid_trials.push_back(trial);
    });
  }
  return doomed;
}

int64_t remove_results(const db::Connection& connection, const std::vector<int64_t>& sequences) {
  db::Statement remove(connection, "DELETE FROM results WHERE seq = ?");
  for (const int64_t sequence : sequences) remove.with(sequence).step();
  return std::ssize(sequences);
}

/// Tuning resumes only from trials and timings of the versions that it runs with.
int64_t remove_old_trials(const db::Connection& connection, bool all) {
  for (const char* table : {"pass_timings", "trials"}) {
    connection.run(
        fmt::format(
            "DELETE FROM {} WHERE ? OR (device, version, toolchain) NOT IN "
            "(SELECT device, version, toolchain FROM "
            "(SELECT device, version, toolchain, max(created) FROM trials GROUP BY device))",
            table),
        int64_t{all ? 1 : 0});
  }
  return connection.changes();
}

}  // namespace

Pruned prune(db::Database& database, const PruneOptions& options) {
  const Doomed doomed = find_doomed(database, options.invalid);
  const db::Connection& connection = database.connection();
  db::Transaction transaction(connection);
  Pruned pruned{remove_results(connection, doomed.superseded),
                remove_results(connection, doomed.invalid)};
  for (const db::Trial& trial : doomed.invalid_trials) {
    connection.run(
        "DELETE FROM trials WHERE (device, problem, version, toolchain, recipe) = (?, ?, ?, ?, ?)",
        trial.device, trial.problem, trial.provenance.version, trial.provenance.toolchain,
        trial.recipe);
    pruned.invalid += connection.changes();
  }
  pruned.trials = remove_old_trials(connection, options.all_trials);
  if (options.dry_run) return pruned;
  transaction.commit();
  if (connection.integer("PRAGMA freelist_count") > 0) connection.execute("VACUUM");
  return pruned;
}

}  // namespace fftune::sharing
