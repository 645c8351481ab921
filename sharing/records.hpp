// Reading the records of a file. Valid ones go to the caller, and the others are named.
#pragma once

#include <filesystem>
#include <functional>

#include "db/database.hpp"

namespace fftune::sharing {

/// How many records a file held, and what was wrong with the invalid ones.
struct Findings {
  static constexpr size_t most_named = 100;

  std::int64_t results = 0;  ///< Valid ones.
  std::int64_t trials = 0;
  std::int64_t invalid = 0;
  std::vector<std::string> faults{};  ///< Of the first invalid records.

  void add_fault(std::string fault);
};

/// A snapshot in FFTUNE_SYSTEM_DB is read with no locks: its file system may have none.
db::Access reading_access(const std::filesystem::path& path);

using TakeResult = std::function<void(const db::Result&)>;
using TakeTrial = std::function<void(const db::Trial&)>;

/// Results come in the order of their keys. Trials are read only if `take_trial` is given. A file
/// that is not made yet is empty.
void read_database(const std::filesystem::path& path, Findings& findings,
                   const TakeResult& take_result, const TakeTrial& take_trial = {});

/// An export or a database. Throws Errc::invalid_argument if the file as a whole cannot be read.
void read_records(const std::filesystem::path& path, Findings& findings,
                  const TakeResult& take_result, const TakeTrial& take_trial);

}  // namespace fftune::sharing
