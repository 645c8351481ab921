// What a pass must compute, whatever its radices and knobs: where its elements lie and which
// pointwise steps surround its transforms.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/problem/problem.hpp"
#include "engine/recipe/recipe.hpp"

namespace fftune {

/// One dimension of the data. Each field after `length` is what one step along it adds.
struct Dim {
  int64_t length = 1;
  int64_t in_stride = 0;
  int64_t out_stride = 0;
  int64_t whole = 0;  ///< To the index along the whole axis, where a pass needs that index.
  std::array<int64_t, max_factors> partner{};  ///< To the twiddle partner of each factor.
};

/// Whether an axis is stored as its terms 0..n/2 alone, the rest being their conjugates.
enum class Half {
  no,
  factor,  ///< n is the factor's length.
  whole,   ///< n is the length of the whole axis, of which the tile holds one factor.
};

/// The four-step twiddle: element k of a factor is multiplied by exp(-2 pi i k partner / length).
enum class FourStep { none, before, after };

/// A dimension that the pass transforms.
struct TileAxis {
  Dim dim;
  Half half_in = Half::no;
  Half half_out = Half::no;
  FourStep four_step = FourStep::none;
  int64_t four_step_length = 1;

  [[nodiscard]] int64_t extent_in() const { return extent(half_in); }
  [[nodiscard]] int64_t extent_out() const { return extent(half_out); }
  /// Of the transform of this factor alone.
  [[nodiscard]] Type type() const {
    if (half_out == Half::factor) return Type::r2c;
    return half_in == Half::factor ? Type::c2r : Type::c2c;
  }

 private:
  [[nodiscard]] int64_t extent(Half half) const {
    return half == Half::factor ? dim.length / 2 + 1 : dim.length;
  }
};

/// A real axis or a convolution that spans passes. Such a pass has one factor, and indexes an end
/// of the data by the position along the whole axis.
struct WholeAxis {
  int64_t length = 0;
  Type type = Type::c2c;
  int64_t in_unit = 0;  ///< The stride of the whole axis, where loads use its index; else 0.
  int64_t out_unit = 0;
  bool chirp_in = false;
  bool chirp_out = false;
  int64_t halved_factor = 1;      ///< The factor of which only the terms 0..f/2 were kept.
  std::vector<int64_t> padded{};  ///< The factors of the convolution, for its middle pass.
};

struct Geometry {
  Element in;
  Element out;
  Precision precision = Precision::f32;  ///< Of the arithmetic.
  std::vector<TileAxis> axes{};          ///< One for each factor of the pass.
  /// The other dimensions, fastest first. Together they number the lines, and a block takes `tile`
  /// consecutive lines. A kernel never depends on the length of the last one.
  std::vector<Dim> lines{};
  WholeAxis whole{};

  [[nodiscard]] int64_t line_count() const;
  [[nodiscard]] int complex_bytes() const { return Element{precision, false}.bytes(); }
  /// Equal for passes that do the same work at about the same scale, in whatever problem.
  [[nodiscard]] std::string key() const;
};

/// All that the generator needs.
struct Kernel {
  Geometry geometry;
  Pass pass;
  bool scaled = false;
  /// Blocks take the tiles from the last to the first. Every second pass does, and so starts on the
  /// data that the pass before it left in the L2 cache.
  bool descending = false;
};

}  // namespace fftune
