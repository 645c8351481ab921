// Timings that a model gives in place of a device, so that calibration can be tested with none.
#pragma once

#include "db/database.hpp"
#include "engine/backend/device_info.hpp"

namespace fftune::test {

/// The device with the rates of gfx90a, and a third of its own bandwidth.
DeviceInfo with_wrong_constants(DeviceInfo device);

/// A habit that the formula cannot express: blocks of 101 to 300 threads take a third longer.
DeviceInfo with_slow_middling_blocks(DeviceInfo device);

/// Searches the designed problems from `first` up to `end` as `guide` would, and stores the times
/// that `truth` gives their passes, with 2% of noise.
void simulate_survey(db::Database& database, const DeviceInfo& guide, const DeviceInfo& truth,
                     int first, int end);

}  // namespace fftune::test
