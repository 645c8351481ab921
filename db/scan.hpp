// Reads whole tables a part at a time. No lock is held while the visitor works, so a slow one
// keeps no writer waiting, and so no application behind that writer.
#pragma once

#include "db/merge.hpp"

namespace fftune::db {

/// Every row, damaged or not, in the order of device, family, problem and id.
void scan_results(Database& database, const std::function<void(StoredResult&)>& visit);

/// In the order of device and problem.
void scan_trials(Database& database, const std::function<void(const Trial&)>& visit);

/// What SQLite finds wrong with the file's structure.
std::vector<std::string> structural_damage(Database& database);

}  // namespace fftune::db
