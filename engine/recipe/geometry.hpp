// What a pass must compute, whatever its radices and knobs: where its elements lie, and the ops
// that surround its transforms. The schedule writes it, and nothing later needs to know what
// problem or algorithm it came from.
//
//   buffer -> port.in -> before, factor, [turn, factor back,] after -> ... -> port.out -> buffer
#pragma once

#include <boost/container/small_vector.hpp>
#include <string>
#include <vector>

#include "engine/ops/op.hpp"
#include "engine/problem/task.hpp"
#include "engine/recipe/recipe.hpp"

namespace fftune {

/// One dimension of the data, and what one step along it adds to addresses and to coordinates.
struct Dim {
  int64_t length = 1;
  BySide<int64_t> stride{};
  boost::container::small_vector<int64_t, 4> weights{};  ///< One for each coordinate of the pass.
  Varying varying{};
};

/// An axis of a buffer whose index ops may move or bound. An address takes it from the coordinate,
/// and not from the strides of the dimensions that make that up.
struct IndexedAxis {
  Coordinate coordinate;
  int64_t extent;
  int64_t stride;
  /// Its ops work on an item's values together, so it is never staged or prefetched.
  bool direct = true;
  bool stride_varies = false;
};

/// One end of a pass: a buffer, and the ops between it and the tile.
struct Port {
  Element element;
  Ops ops{};
  std::vector<IndexedAxis> indexed{};

  /// Whether addresses take the dimension from its stride.
  [[nodiscard]] bool strides_over(const Dim& dim) const;
  [[nodiscard]] bool must_be_direct() const;
};

struct FactorOps {
  BySide<Ops> ends{};  ///< Before its first butterfly, and after its last.
  Ops turn{};          ///< On the spectrum, if it comes back within the tile.
};

/// A dimension that the pass transforms.
struct TileAxis {
  Dim dim;
  AxisKind kind = AxisKind::complex;  ///< Of the transform of this factor alone.
  FactorOps ops{};                    ///< Those that it needs by any method: see `factor_ops`.
  /// It comes back within the tile. Then every axis of the tile does, in the opposite order, and
  /// the last one has the turn.
  bool returns = false;
  bool reads_once = false;  ///< Its half of a spectrum is the input of a task that does.

  [[nodiscard]] int64_t extent(Side side) const {
    return returns ? dim.length : stored_extent(kind, side, dim.length);
  }
  [[nodiscard]] bool holds_reals(Side side) const {
    return is_real(kind) && (returns || !is_halved(kind, side));
  }
};

struct Geometry {
  BySide<Port> port;
  Precision precision = Precision::f32;  ///< Of the arithmetic.
  std::vector<TileAxis> axes{};          ///< One for each factor of the pass.
  /// The other dimensions, fastest first. Together they number the lines, and a block takes `tile`
  /// consecutive lines. A kernel never depends on the length of the last one.
  std::vector<Dim> lines{};

  [[nodiscard]] int64_t line_count() const;
  [[nodiscard]] int complex_bytes() const { return Element{precision, false}.bytes(); }
  [[nodiscard]] int element_bytes(Side side) const { return port[side].element.bytes(); }
  /// The elements of a side's buffer that the pass touches, and how far apart the first and last
  /// are.
  [[nodiscard]] int64_t elements(Side side) const;
  [[nodiscard]] int64_t span(Side side) const;
  [[nodiscard]] bool returns() const { return axes.back().returns; }
  /// Whether the tile is real as it is loaded, or as it is stored.
  [[nodiscard]] bool holds_reals(Side side) const {
    return (side == Side::in || returns() ? axes.front() : axes.back()).holds_reals(side);
  }
  /// How far one step along the dimension goes in the first array of the turn that it moves in.
  [[nodiscard]] int64_t turn_step(const Dim& dim) const;
  /// Equal for passes that do the same work at about the same scale, in whatever problem.
  [[nodiscard]] std::string key() const;
};

/// A pass's place in a chain.
enum class Link { none, first, middle, last };

/// All that the generator needs.
struct Kernel {
  Geometry geometry;
  Pass pass;
  /// Blocks take the tiles from the last to the first. Every second pass does, and so starts on the
  /// data that the pass before it left in the L2 cache.
  bool descending = false;
  Link link = Link::none;

  /// Whether that side meets another pass of its chain.
  [[nodiscard]] bool is_linked(Side side) const {
    return link == Link::middle || link == (side == Side::in ? Link::last : Link::first);
  }
};

/// The size of a launch.
struct Grid {
  int64_t lines;
  int64_t blocks;
  int64_t threads;
};

Grid grid_of(const Geometry& geometry, const Pass& pass);

}  // namespace fftune
