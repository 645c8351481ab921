#include "engine/recipe/geometry.hpp"

#include <fmt/format.h>

#include <bit>

#include "engine/problem/token.hpp"

namespace fftune {

int64_t Geometry::line_count() const {
  int64_t count = 1;
  for (const Dim& dim : lines) count *= dim.length;
  return count;
}

std::string Geometry::key() const {
  std::string text = fmt::format("{}{}>{}{}", in.real ? 'r' : 'c', name(in.precision),
                                 out.real ? 'r' : 'c', name(out.precision));
  for (const TileAxis& axis : axes) {
    text +=
        fmt::format(" {}:{}:{}/{}{}{}:{}", axis.dim.length, axis.dim.in_stride, axis.dim.out_stride,
                    static_cast<int>(axis.half_in), static_cast<int>(axis.half_out),
                    static_cast<int>(axis.four_step), axis.four_step_length);
  }
  for (const Dim& dim : lines) {
    text += fmt::format(" {}:{}:{}", &dim == &lines.back() ? 0 : dim.length, dim.in_stride,
                        dim.out_stride);
  }
  return text + fmt::format(" whole {}:{:d}{:d}:{} lines 2^{}", whole.length, whole.chirp_in,
                            whole.chirp_out, whole.padded.size(),
                            std::bit_width(static_cast<uint64_t>(line_count())));
}

}  // namespace fftune
