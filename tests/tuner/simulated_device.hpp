// Timings that a model gives in place of a device, so that calibration can be tested with none.
#pragma once

#include "db/database.hpp"
#include "engine/backend/device_info.hpp"
#include "engine/pipeline/computation.hpp"

namespace fftune::test {

/// The device with the rates of gfx90a, and a third of its own bandwidth.
DeviceInfo with_wrong_constants(DeviceInfo device);

/// A habit that the formula cannot express: blocks of 101 to 300 threads take a third longer.
DeviceInfo with_slow_middling_blocks(DeviceInfo device);

/// Its corrections are those that it had, and one by which every chain takes `factor` times as
/// long.
DeviceInfo with_chains_taking(DeviceInfo device, double factor);

/// Searches the designed problems from `first` up to `end` as `guide` would, and stores the times
/// that `truth` gives their passes, with 2% of noise.
void simulate_survey(db::Database& database, const DeviceInfo& guide, const DeviceInfo& truth,
                     int first, int end);

/// Stores the times that `truth` gives to the chains which a search of the problem starts from.
void simulate_chains(db::Database& database, const DeviceInfo& guide, const DeviceInfo& truth,
                     const Computation& problem);

}  // namespace fftune::test
