// A snapshot is a database that nobody changes, so a whole cluster can read it with no locks.
#pragma once

#include "engine/backend/device_info.hpp"
#include "sharing/records.hpp"

namespace fftune::sharing {

struct SnapshotReport {
  Findings findings;
  std::int64_t kernels = 0;
  std::int64_t problems_without_kernels = 0;  ///< Their devices were not given, or no recipe fits.
};

/// Replaces `target` with the database's valid results, and with the compiled kernels of the
/// winners on `devices`. Kernels that are in no cache are compiled.
SnapshotReport write_snapshot(const std::filesystem::path& database,
                              const std::filesystem::path& target,
                              const std::vector<DeviceInfo>& devices = {});

}  // namespace fftune::sharing
