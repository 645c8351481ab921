// How applications say what they want tuned, with no database, lock or thread.
//
// A spool is a text file of lines "COUNT<tab>DEVICE<tab>PROBLEM". An application appends to
// DATABASE.wanted and, if the node's spool directory exists, to the file there that is named after
// its user id. A full spool is renamed to NAME.old, over the one before, so the newest lines stay.
// A reader renames a spool to NAME.RANDOM.taken, and removes that once the counts are stored.
// Counts only order the work: a crash or a race may count a line twice.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace fftune::db {

inline constexpr std::int64_t max_spool_bytes = 1 << 20;

struct Wanted {
  std::string device;
  std::string problem;
  std::int64_t count;

  bool operator==(const Wanted&) const = default;
};

/// Counts one plan. Thread-safe, and silent if nothing can be written. A process writes its 1st,
/// 2nd, 4th, 8th, ... plan of a problem at once, and what is left when it exits.
void note_wanted(const std::string& device, const std::string& problem) noexcept;

std::filesystem::path spool_beside(const std::filesystem::path& database);

/// Renames the spools in the directory whose names start with `prefix`, so that no more is written
/// to them, and returns their new paths. Those that an earlier reader left behind are included.
std::vector<std::filesystem::path> take_spools(const std::filesystem::path& directory,
                                               const std::string& prefix);

/// The well-formed lines. Anyone may have written the file: links, pipes and excess are not read.
std::vector<Wanted> read_spool(const std::filesystem::path& path);

}  // namespace fftune::db
