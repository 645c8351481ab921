// fftune's C++ interface.
#pragma once

#include "fftune/buffer.hpp"
#include "fftune/error.hpp"
#include "fftune/plan.hpp"
#include "fftune/problem.hpp"

namespace fftune {

/// The library's version, such as "0.1.0".
FFTUNE_EXPORT const char* version();

}  // namespace fftune
