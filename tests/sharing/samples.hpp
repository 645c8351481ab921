// Valid records, made without tuning.
#pragma once

#include "db/database.hpp"

namespace fftune::test {

/// A result with one direct pass, of a 1D problem whose length is at most 64. It fits any device,
/// and is for the one that the tests run on. `tile` tells recipes apart.
db::Result sample_result(const std::string& token, int tile = 1, std::int64_t time_ns = 1000);

/// Adds that many winners: c2c:f32 of lengths 2 to 51, with batches from 1 up.
void fill_database(const std::string& path, int winners);

/// Every id in the file, sorted.
std::vector<std::string> stored_ids(const std::string& path);

}  // namespace fftune::test
