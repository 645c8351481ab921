#pragma once

#include "engine/plan/executable.hpp"

namespace fftune {

/// Runs kernel by kernel, waiting for each, for the profile and kernel I/O log layers.
void run_observed(const Executable& executable, const Buffers& buffers, Direction direction,
                  double scale, Stream stream);

}  // namespace fftune
