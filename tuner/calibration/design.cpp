#include "tuner/calibration/design.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "engine/backend/architectures.hpp"
#include "engine/problem/integers.hpp"
#include "engine/problem/problem.hpp"

namespace fftune {
namespace {

enum class Factors { twos, small, odd, prime };
enum class Reach {
  short_rows,  ///< Many fit in a block.
  rows,        ///< One fits in a block.
  long_rows,   ///< They need a cluster, or several passes.
  planes,
  volumes,
};
enum class Load { memory, cache, launch };

struct Kind {
  Reach reach;
  Factors factors;
  Load load = Load::memory;
};

constexpr auto kinds = std::to_array<Kind>({
    {Reach::rows, Factors::small},
    {Reach::planes, Factors::small},
    {Reach::short_rows, Factors::twos, Load::launch},
    {Reach::rows, Factors::prime},
    {Reach::long_rows, Factors::twos},
    {Reach::rows, Factors::small, Load::cache},
    {Reach::volumes, Factors::small},
    {Reach::short_rows, Factors::odd},
    {Reach::rows, Factors::twos},
    {Reach::long_rows, Factors::small},
    {Reach::planes, Factors::twos, Load::cache},
    {Reach::rows, Factors::odd},
    {Reach::short_rows, Factors::small},
    {Reach::volumes, Factors::twos},
    {Reach::long_rows, Factors::prime},
    {Reach::planes, Factors::small},
    {Reach::short_rows, Factors::prime},
    {Reach::volumes, Factors::small},
    {Reach::long_rows, Factors::small},
});

/// Each side of a problem that is to run from memory is this many times the largest cache.
constexpr double caches_exceeded = 4;
/// And takes no more than one part in this many of the memory.
constexpr double memory_parts = 32;
constexpr double longest_short_row = 128;
/// A prime is convolved only if it is too long for one butterfly.
constexpr double short_prime_scale = 8;

class Designer {
 public:
  Designer(const DeviceInfo& device, int index)
      : device_(device), kind_(kinds.at(index % kinds.size())), random_(index) {}

  Problem problem() {
    Problem drawn{one_in(3) ? (one_in(2) ? Type::r2c : Type::c2r) : Type::c2c,
                  one_in(3) ? Precision::f64 : Precision::f32};
    const double element = Element{drawn.precision, is_real(drawn.type)}.bytes();
    const double elements = side_bytes() / element;
    const double tile = device_.shared_per_block / element;
    switch (kind_.reach) {
      case Reach::short_rows: {
        const double scale = kind_.factors == Factors::prime ? short_prime_scale : 1;
        drawn.lengths = {length(scale * between(8, longest_short_row))};
        break;
      }
      case Reach::rows: drawn.lengths = {length(between(longest_short_row, tile / 2))}; break;
      case Reach::long_rows:
        drawn.lengths = {length(between(tile / 2, std::max(2 * tile, elements / 16)))};
        break;
      case Reach::planes: drawn.lengths = sides(2, between(tile / 8, elements / 2)); break;
      default: drawn.lengths = sides(3, between(tile / 2, elements));
    }
    drawn.batch = std::max<int64_t>(1, std::llround(elements) / product(drawn.lengths));
    return canonical(drawn);
  }

 private:
  // The standard's distributions differ between its libraries.
  bool one_in(unsigned count) { return random_() % count == 0; }
  double between(double low, double high) {
    return low * std::pow(high / low, static_cast<double>(random_()) / 0x1p32);
  }

  double side_bytes() {
    const auto cache =
        static_cast<double>(std::max(device_.l2_bytes, last_level_cache_bytes(device_)));
    if (kind_.load == Load::launch) return 1024;
    return std::min(
        kind_.load == Load::cache ? between(cache / 16, cache) : caches_exceeded * cache,
        static_cast<double>(device_.memory_bytes) / memory_parts);
  }

  /// The first from `least` on that has the kind's factors.
  [[nodiscard]] int64_t length(double least) const {
    int64_t n = std::max<int64_t>(4, std::llround(least));
    if (kind_.factors == Factors::twos) return int64_t{1} << std::llround(std::log2(n));
    for (;; ++n) {
      const int64_t largest = std::ranges::max(prime_factors(n));
      if (kind_.factors == Factors::small   ? largest <= 7
          : kind_.factors == Factors::prime ? largest == n
                                            : largest > 7 && largest < 32) {
        return n;
      }
    }
  }

  std::vector<int64_t> sides(int rank, double points) {
    std::vector<int64_t> lengths(rank);
    for (int64_t& each : lengths) each = length(std::pow(points, 1.0 / rank) * between(0.6, 1.3));
    return lengths;
  }

  const DeviceInfo& device_;
  Kind kind_;
  std::mt19937 random_;
};

}  // namespace

Problem designed_problem(const DeviceInfo& device, int index) {
  return Designer(device, index).problem();
}

}  // namespace fftune
