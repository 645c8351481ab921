// What is known of GPU architectures without one at hand.
#pragma once

#include <string_view>

#include "engine/backend/device_info.hpp"

namespace fftune {

/// A typical device of the architecture. Throws on one that is not known.
DeviceInfo typical_device(std::string_view arch);

/// Sets what follows from `backend` and `arch`, and no runtime reports.
void add_architecture_facts(DeviceInfo& device);

}  // namespace fftune
