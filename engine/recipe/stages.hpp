// The stages of a pass, in outline: enough to count its work, shared memory and registers.
#pragma once

#include <boost/container/small_vector.hpp>

#include "engine/recipe/geometry.hpp"

namespace fftune {

/// One round of the block: every item reads `radix` values, computes, and writes them.
struct Stage {
  int factor = -1;  ///< -1: a copy between global and shared memory.
  int digit = 0;    ///< Which of the factor's radices.
  int radix = 1;
  int64_t items = 0;      ///< Of one block.
  bool opens = false;     ///< The factor's first stage.
  bool closes = false;    ///< Its last.
  bool turns = false;     ///< The middle of a convolution: butterfly, product, butterfly.
  bool backward = false;  ///< After that middle.
  /// The next stage indexes the tile by other digits, so they meet in natural order.
  bool natural_after = false;
  /// It writes other addresses of shared memory than it read, so all reads must finish first.
  bool moves = false;
  /// The last stage of a cluster. Its items are dealt out to the blocks, the last perhaps short.
  bool gathers = false;
  bool publishes = false;      ///< The stage before that one.
  int64_t exchange_bytes = 0;  ///< What it writes to shared memory, unpadded.
};

using Stages = boost::container::small_vector<Stage, 12>;

Stages outline(const Geometry& geometry, const Pass& pass);

/// How many values of a factor's digit are kept. A real transform keeps radix/2 + 1 of the digit
/// next to its real side, since the rest are conjugates, and so does half the work at any length.
int kept_values(const TileAxis& axis, const Factor& factor, int digit);

/// Shared memory in which Rader's algorithm holds the term 0 of each transform.
int64_t rader_bytes(const Geometry& geometry, const Pass& pass);

/// The least shared memory that the pass can run in.
int64_t dense_shared_bytes(const Geometry& geometry, const Pass& pass, const Stages& stages);

/// An estimate of the 32-bit registers that a thread needs in order not to spill.
int64_t needed_registers(const Geometry& geometry, const Pass& pass, const Stages& stages);

}  // namespace fftune
