#pragma once

#include "engine/backend/backend.hpp"
#include "engine/backend/host/abi.hpp"

namespace fftune::host {

/// Runs a grid on the calling thread, one block after the other. A block's threads are fibers, and
/// each runs until its next barrier, so a missing barrier gives a grossly wrong result. Shared
/// memory starts as NaNs, and a write past its end throws.
void run_blocks(Entry entry, std::int64_t blocks, int threads, int shared_bytes,
                const Arguments& arguments, int cluster = 1);

}  // namespace fftune::host
