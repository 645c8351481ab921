// The number theory of transform lengths.
#pragma once

#include <cstdint>
#include <vector>

namespace fftune {

using std::int64_t;

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }

template <class Range>
int64_t product(const Range& values) {
  int64_t result = 1;
  for (const auto value : values) result *= value;
  return result;
}

/// Ascending, with repeats. Empty for 1.
std::vector<int64_t> prime_factors(int64_t n);
int64_t largest_prime_factor(int64_t n);
bool is_prime(int64_t n);

/// Ascending, 1 and n included.
std::vector<int64_t> divisors(int64_t n);

/// g^0, g^1, ..., g^(p-2) modulo the prime p, for its smallest primitive root g.
std::vector<int> generator_powers(int p);

/// The numbers in [low, high] with no prime factor above `largest_prime` (at most 13), ascending.
std::vector<int64_t> smooth_numbers(int64_t low, int64_t high, int largest_prime);

}  // namespace fftune
