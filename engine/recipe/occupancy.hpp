// How blocks share a multiprocessor's registers and shared memory.
#pragma once

#include "engine/backend/device_info.hpp"
#include "engine/recipe/stages.hpp"

namespace fftune {

inline constexpr int register_granule = 8;

/// The registers that a thread may have if `resident` blocks are to share a multiprocessor.
int register_cap(const DeviceInfo& device, int threads, int resident);

/// How many blocks share a multiprocessor.
int resident_blocks(const DeviceInfo& device, int threads, int64_t registers, int64_t shared_bytes);

/// How many rounds of the first stage a thread loads before it waits for any: as many as its
/// registers hold. `resident` is 0 where the compiler decides how many registers that is.
int rounds_in_flight(const DeviceInfo& device, const Geometry& geometry, const Stage& stage,
                     int threads, int resident);

}  // namespace fftune
