// Parts of a grid as an application describes them, with none of the engine's own arithmetic.
#pragma once

#include <random>
#include <vector>

#include "engine/problem/problem.hpp"

namespace fftune::test {

using Numbers = std::vector<long long>;
using HostBytes = std::vector<unsigned char>;

struct Region {
  Numbers lower;
  Numbers upper;
  Numbers strides{};

  [[nodiscard]] long long volume() const;
  /// In elements, from the first to the end of the last.
  [[nodiscard]] long long span() const;
};

/// In C order. Rows take `row` elements, or as many as they have.
Region in_c_order(Numbers lower, Numbers upper, long long row = 0);
Region whole_region(const Array& array);

/// A member's slab as cuFFT's manual has it: the first extent % members get one more.
Region slab_region(const std::vector<int64_t>& extents, int axis, int member, int members,
                   long long row = 0);

/// Boxes that cover the grid, some perhaps empty, and some with gaps or another order of axes.
std::vector<Region> random_regions(const std::vector<int64_t>& extents, int members,
                                   std::mt19937& random);

/// Copies the elements that both regions hold.
void copy_common(const Region& from, const unsigned char* from_data, const Region& to,
                 unsigned char* to_data, int element_bytes);

HostBytes fetch(const void* on_device, size_t bytes);

}  // namespace fftune::test
