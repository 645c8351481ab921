// What the database holds. Problems, devices and recipes are opaque text here.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fftune::db {

struct Provenance {
  std::string version{};    ///< Of fftune.
  std::string toolchain{};  ///< Compiler and driver.
  std::string host{};
  std::int64_t created = 0;  ///< Unix time.

  bool operator==(const Provenance&) const = default;
};

/// The outcome of one tuning run. All its times were taken interleaved, on one batch.
struct Result {
  std::string device{};
  std::string family{};
  std::string problem{};
  std::string recipe{};
  std::int64_t time_ns = 0;
  std::int64_t default_ns = 0;  ///< 0 if the default recipe failed.
  std::int64_t copy_ns = 0;     ///< A device copy of the data: how fast that node was that day.
  std::int64_t timed_batch = 0;
  double error = 0;                       ///< Relative L2.
  std::vector<std::string> supersedes{};  ///< The ids of all results that the run knew of.
  Provenance provenance{};

  /// A digest of everything above.
  [[nodiscard]] std::string id() const;
  bool operator==(const Result&) const = default;
};

/// Orders the results of one device and problem, winner first, and drops repeats.
///
/// A result that another supersedes comes after those that none does. Among equals the lowest time
/// relative to the copy wins, then the lowest id. So the order depends on the set alone.
void rank(std::vector<Result>& results);

/// Outcomes of trials that are not rejections.
inline constexpr const char* outcome_leader = "leader";
inline constexpr const char* outcome_winner = "winner";

struct Trial {
  std::string device{};
  std::string problem{};
  std::string recipe{};
  std::string outcome{};
  std::string detail{};
  std::int64_t time_ns = 0;  ///< 0 unless it was verified and timed.
  Provenance provenance{};
};

struct PassTiming {
  std::string work;  ///< What the pass computes.
  std::string pass;  ///< How.
  double ns_per_line;
};

}  // namespace fftune::db
