// Learns a correction to a fitted formula from the same timings. It needs no device.
#pragma once

#include "tuner/calibration/fit.hpp"

namespace fftune {

/// The device, with the correction that its formula needs on these passes. There must be one.
DeviceInfo with_correction(DeviceInfo device, std::span<const TimedPass> passes);

}  // namespace fftune
