// Learns the corrections of a fitted formula, for passes and for chains. It needs no device.
#pragma once

#include "tuner/calibration/fit.hpp"

namespace fftune {

/// The device, with the correction that its formula needs on these passes. There must be one.
DeviceInfo with_correction(DeviceInfo device, std::span<const TimedPass> passes);

/// The device, which has that correction, with one for chains too. There must be a problem.
DeviceInfo with_chain_correction(DeviceInfo device, std::span<const TimedChains> problems);

}  // namespace fftune
