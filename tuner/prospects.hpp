// Which options of a pass to time next.
#pragma once

#include "tuner/search_space.hpp"

namespace fftune {

/// A few valid, untried passes that the forecast hopes most of, and that differ from each other.
/// They are `options` or the slot's leaders, with up to three decisions changed. Empty only when
/// all of those have been tried. The bolder, the more that doubt counts in their favour.
std::vector<Pass> prospects(const DeviceInfo& device, const PassSlot& slot,
                            const std::vector<PassOption>& options, double boldness);

}  // namespace fftune
