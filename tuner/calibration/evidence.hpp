// The timings that a model is fitted to and judged by: those of the passes and chains of plain
// problems that were timed on the device with the versions in use, by calibration or by tuning.
#pragma once

#include "db/database.hpp"
#include "tuner/calibration/fit.hpp"

namespace fftune {

struct Evidence {
  std::vector<TimedPass> fitted{};
  /// About one pass in four, by its lengths. So no earlier fit has seen it either.
  std::vector<TimedPass> held_out{};
  std::vector<TimedChains> fitted_chains{};
  /// Likewise, by the lengths of their problem.
  std::vector<TimedChains> held_out_chains{};
  std::int64_t timings = 0;  ///< That the database has. A large one is sampled.

  [[nodiscard]] bool suffices() const;
  [[nodiscard]] bool suffices_for_chains() const;
};

Evidence read_evidence(db::Database& database, const DeviceInfo& device);

/// From every device of `typical`'s architecture, with any versions. It needs no such device.
Evidence read_architecture_evidence(db::Database& database, const DeviceInfo& typical);

/// The same number as Evidence::timings, far more quickly.
std::int64_t count_timings(db::Database& database, const DeviceInfo& device);

}  // namespace fftune
