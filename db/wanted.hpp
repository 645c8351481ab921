// The table of wanted problems. Its rows come from the spools.
#pragma once

#include "db/database.hpp"
#include "db/spool.hpp"

namespace fftune::db {

/// Past this many, the least used are forgotten.
inline constexpr std::int64_t max_wanted = 10000;

/// Adds the counts, all or none.
void add_wanted(Database& database, const std::vector<Wanted>& wanted);

/// Of all devices, most used first.
std::vector<Wanted> list_wanted(Database& database);

void clear_wanted(Database& database, const std::string& device, const std::string& problem);
void clear_all_wanted(Database& database);

}  // namespace fftune::db
