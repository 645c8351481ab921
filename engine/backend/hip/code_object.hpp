#pragma once

#include <string_view>

#include "engine/backend/backend.hpp"

namespace fftune::hip {

/// Reads the registers, LDS and scratch of the one kernel in an AMD GPU code object, from the
/// MessagePack in its NT_AMDGPU_METADATA note.
Resources read_resources(std::string_view code_object);

}  // namespace fftune::hip
