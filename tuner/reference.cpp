#include "tuner/reference.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numbers>
#include <span>
#include <thread>

namespace fftune {
namespace {

/// Below this many points a thread costs more than it saves, and the data stays in cache.
constexpr size_t grain = 1 << 15;

template <class Body>
void in_parallel(size_t count, size_t points, const Body& body) {
  const size_t parts = std::clamp<size_t>(points / grain, 1, std::thread::hardware_concurrency());
  const auto run_part = [&](size_t part) {
    for (size_t i = count * part / parts; i < count * (part + 1) / parts; ++i) body(i);
  };
  std::vector<std::jthread> threads;
  for (size_t part = 1; part < parts; ++part) threads.emplace_back(run_part, part);
  run_part(0);
}

template <class Real>
std::complex<Real> turn(size_t numerator, size_t denominator) {
  return std::polar<Real>(1, -2 * std::numbers::pi_v<Real> * static_cast<Real>(numerator) /
                                 static_cast<Real>(denominator));
}

template <class Real>
class RadixTwo {
 public:
  using Complex = std::complex<Real>;

  explicit RadixTwo(size_t n) : n_(n), block_(std::min(n, grain)) {
    for (size_t j = 0; j < block_ / 2; ++j) {
      coarse_.push_back(turn<Real>(j, block_));
    }
    for (size_t j = 0; j < n / block_; ++j) fine_.push_back(turn<Real>(j, n));
  }

  void transform(std::span<Complex> x) const {
    const int spread = std::countr_zero(n_ / block_);
    for (size_t half = n_ / 2; half >= block_; half /= 2) {
      in_parallel(n_ / 2, n_, [&](size_t i) {
        const size_t j = i & (half - 1);
        const size_t e = j * (n_ / (2 * half));
        butterfly(x[2 * i - j], x[2 * i - j + half],
                  coarse_[e >> spread] * fine_[e & (fine_.size() - 1)]);
      });
    }
    in_parallel(n_ / block_, n_, [&](size_t b) { transform_block(x.subspan(b * block_, block_)); });
    const int bits = std::countr_zero(n_);
    in_parallel(n_, n_, [&](size_t i) {
      const size_t reversed = reverse(i, bits);
      if (i < reversed) std::swap(x[i], x[reversed]);
    });
  }

 private:
  static void butterfly(Complex& a, Complex& b, const Complex& w) {
    const Complex difference = a - b;
    a += b;
    b = difference * w;
  }

  static size_t reverse(std::uint64_t i, int bits) {
    i = (i & 0x5555555555555555) << 1 | (i >> 1 & 0x5555555555555555);
    i = (i & 0x3333333333333333) << 2 | (i >> 2 & 0x3333333333333333);
    i = (i & 0x0f0f0f0f0f0f0f0f) << 4 | (i >> 4 & 0x0f0f0f0f0f0f0f0f);
    return bits == 0 ? 0 : __builtin_bswap64(i) >> (64 - bits);
  }

  void transform_block(std::span<Complex> x) const {
    for (size_t half = block_ / 2, step = 1; half > 0; half /= 2, step *= 2) {
      for (size_t start = 0; start < block_; start += 2 * half) {
        for (size_t j = 0; j < half; ++j)
          butterfly(x[start + j], x[start + j + half], coarse_[j * step]);
      }
    }
  }

  size_t n_;
  size_t block_;
  std::vector<Complex> coarse_;
  std::vector<Complex> fine_;
};

}  // namespace

template <class Real>
void reference_dft(std::vector<std::complex<Real>>& x) {
  const size_t n = x.size();
  if (std::has_single_bit(n)) return RadixTwo<Real>(n).transform(x);
  const size_t padded = std::bit_ceil(2 * n - 1);
  std::vector<std::complex<Real>> signal(padded);
  std::vector<std::complex<Real>> filter(padded);
  in_parallel(n, 8 * n, [&](size_t j) {
    const auto w = turn<Real>(j * j % (2 * n), 2 * n);
    signal[j] = x[j] * w;
    filter[j] = filter[(padded - j) % padded] = std::conj(w);
    x[j] = w;
  });
  const RadixTwo<Real> radix_two(padded);
  radix_two.transform(signal);
  radix_two.transform(filter);
  in_parallel(padded, padded, [&](size_t k) { signal[k] = std::conj(signal[k] * filter[k]); });
  radix_two.transform(signal);
  in_parallel(n, n, [&](size_t k) { x[k] *= std::conj(signal[k]) / static_cast<Real>(padded); });
}

template void reference_dft(std::vector<std::complex<double>>&);
template void reference_dft(std::vector<std::complex<long double>>&);

}  // namespace fftune
