#include "tests/distributed/grids.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "tests/support/sandbox.hpp"

namespace fftune::test {

long long Region::volume() const {
  long long volume = 1;
  for (size_t axis = 0; axis < lower.size(); ++axis)
    volume *= std::max(upper[axis] - lower[axis], 0LL);
  return volume;
}

long long Region::span() const {
  long long last = 0;
  for (size_t axis = 0; axis < lower.size(); ++axis)
    last += (upper[axis] - lower[axis] - 1) * strides[axis];
  return volume() > 0 ? last + 1 : 0;
}

Region in_c_order(Numbers lower, Numbers upper, long long row) {
  Region region{std::move(lower), std::move(upper)};
  region.strides.assign(region.lower.size(), 1);
  for (size_t axis = region.lower.size() - 1; axis > 0; --axis, row = 0) {
    const long long extent = row > 0 ? row : region.upper[axis] - region.lower[axis];
    region.strides[axis - 1] = region.strides[axis] * extent;
  }
  return region;
}

Region whole_region(const Array& array) {
  return {Numbers(array.extents.size()),
          {array.extents.begin(), array.extents.end()},
          {array.strides.begin(), array.strides.end()}};
}

Region slab_region(const std::vector<int64_t>& extents, int axis, int member, int members,
                   long long row) {
  Numbers lower(extents.size());
  Numbers upper(extents.begin(), extents.end());
  upper[axis] = 0;
  for (int each = 0; each <= member; ++each) {
    lower[axis] = upper[axis];
    upper[axis] += extents[axis] / members + (each < extents[axis] % members ? 1 : 0);
  }
  return in_c_order(lower, upper, row);
}

std::vector<Region> random_regions(const std::vector<int64_t>& extents, int members,
                                   std::mt19937& random) {
  std::vector<Region> regions{{Numbers(extents.size()), {extents.begin(), extents.end()}}};
  std::vector<size_t> axes(extents.size());
  std::iota(axes.begin(), axes.end(), 0);
  std::shuffle(axes.begin(), axes.end(), random);
  const size_t cuttable = 1 + random() % axes.size();
  while (std::ssize(regions) < members) {
    Region& old = regions[random() % regions.size()];
    const size_t axis = axes[random() % cuttable];
    Region added = old;
    old.upper[axis] = added.lower[axis] =
        std::uniform_int_distribution(old.lower[axis], old.upper[axis])(random);
    regions.push_back(added);
  }
  std::shuffle(regions.begin(), regions.end(), random);
  for (Region& region : regions) {
    region = in_c_order(region.lower, region.upper);
    if (random() % 2 == 0) continue;
    std::shuffle(axes.begin(), axes.end(), random);
    long long stride = 1 + random() % 4 / 3;
    for (const size_t axis : axes) {
      region.strides[axis] = stride;
      stride *= region.upper[axis] - region.lower[axis] + random() % 2;
    }
  }
  return regions;
}

void copy_common(const Region& from, const unsigned char* from_data, const Region& to,
                 unsigned char* to_data, int element_bytes) {
  Region common = from;
  for (size_t axis = 0; axis < from.lower.size(); ++axis) {
    common.lower[axis] = std::max(from.lower[axis], to.lower[axis]);
    common.upper[axis] = std::min(from.upper[axis], to.upper[axis]);
  }
  for (long long i = common.volume(); i-- > 0;) {
    long long rest = i;
    long long source = 0;
    long long target = 0;
    for (size_t axis = 0; axis < from.lower.size(); ++axis) {
      const long long extent = common.upper[axis] - common.lower[axis];
      const long long index = common.lower[axis] + rest % extent;
      rest /= extent;
      source += (index - from.lower[axis]) * from.strides[axis];
      target += (index - to.lower[axis]) * to.strides[axis];
    }
    std::memcpy(to_data + target * element_bytes, from_data + source * element_bytes,
                element_bytes);
  }
}

HostBytes fetch(const void* on_device, size_t bytes) {
  HostBytes host(bytes);
  if (bytes > 0) device().download(host.data(), on_device, bytes, nullptr);
  return host;
}

}  // namespace fftune::test
