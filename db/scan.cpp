#include "db/scan.hpp"

#include <fmt/format.h>

namespace fftune::db {

void scan_results(Database& database, const std::function<void(StoredResult&)>& visit) {
  constexpr std::ptrdiff_t page_rows = 500;
  constexpr std::string_view order = "ORDER BY device, family, problem, id";
  if (!database.has_tables()) return;
  std::vector<std::int64_t> sequences;
  Statement keys = database.connection().query(fmt::format("SELECT seq FROM results {}", order));
  while (keys.step()) sequences.push_back(keys.integer(0));
  for (auto first = sequences.begin(); first != sequences.end();) {
    const auto last = first + std::min(page_rows, sequences.end() - first);
    Statement rows = database.connection().query(
        fmt::format("SELECT {}, id, seq FROM results NOT INDEXED WHERE seq IN ({}) {}",
                    result_columns, fmt::join(first, last, ","), order));
    std::vector<StoredResult> page;
    while (rows.step()) page.push_back(read_stored_result(rows));
    for (StoredResult& stored : page) visit(stored);
    first = last;
  }
}

void scan_trials(Database& database, const std::function<void(const Trial&)>& visit) {
  if (!database.has_tables()) return;
  std::vector<std::pair<std::string, std::string>> problems;
  Statement keys =
      database.connection().query("SELECT DISTINCT device, problem FROM trials ORDER BY 1, 2");
  while (keys.step()) problems.emplace_back(keys.text(0), keys.text(1));
  Statement rows(
      database.connection(),
      fmt::format("SELECT {} FROM trials WHERE device = ? AND problem = ?", trial_columns));
  for (const auto& [device, problem] : problems) {
    std::vector<Trial> page;
    for (rows.with(device, problem); rows.step();) page.push_back(read_trial(rows));
    for (const Trial& trial : page) visit(trial);
  }
}

std::vector<std::string> structural_damage(Database& database) {
  std::vector<std::string> messages;
  Statement rows = database.connection().query("PRAGMA integrity_check(20)");
  while (rows.step()) messages.push_back(rows.text(0));
  std::erase(messages, "ok");
  return messages;
}

}  // namespace fftune::db
