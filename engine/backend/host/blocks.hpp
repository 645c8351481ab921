// Runs a grid on the calling thread, in an order that is as hostile as a GPU's may be, so that a
// kernel which relies on anything that a GPU does not promise gives a grossly wrong result:
//
// - Blocks, and the threads of a block, go from both ends to the middle. So of two that race,
//   either may come first.
// - A thread runs alone until its next barrier, and a block until its next cluster barrier.
// - Shared memory is NaNs before a block starts and after it ends.
// - A block sees another's shared memory as it was at the last cluster barrier.
// - Where blocks wait for others, a few are resident and the latest that can go on does. So the
//   earliest stand still until the rest cannot do without them. One that announces stops at
//   once, so the others see only what its threads have stored so far.
//
// These throw: a write outside shared memory, threads that wait at different barriers, resident
// blocks that all wait, and an early launch that does not wait for the previous kernel.
#pragma once

#include "engine/backend/backend.hpp"
#include "engine/backend/host/abi.hpp"

namespace fftune::host {

struct Grid {
  std::int64_t blocks;
  int threads;
  int shared_bytes;
  int cluster = 1;
  bool early_launch = false;
  bool waits = false;
};

void run_blocks(Entry entry, const Grid& grid, std::span<const std::byte> arguments);

}  // namespace fftune::host
