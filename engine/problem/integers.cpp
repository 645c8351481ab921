#include "engine/problem/integers.hpp"

#include <algorithm>

namespace fftune {

std::vector<int64_t> prime_factors(int64_t n) {
  std::vector<int64_t> factors;
  for (int64_t p = 2; p * p <= n; ++p) {
    for (; n % p == 0; n /= p) factors.push_back(p);
  }
  if (n > 1) factors.push_back(n);
  return factors;
}

int64_t largest_prime_factor(int64_t n) { return n > 1 ? prime_factors(n).back() : 1; }

bool is_prime(int64_t n) { return n > 1 && largest_prime_factor(n) == n; }

std::vector<int64_t> divisors(int64_t n) {
  std::vector<int64_t> result;
  for (int64_t d = 1; d * d <= n; ++d) {
    if (n % d != 0) continue;
    result.push_back(d);
    if (d * d != n) result.push_back(n / d);
  }
  std::sort(result.begin(), result.end());
  return result;
}

std::vector<int> generator_powers(int p) {
  for (int64_t g = 1;; ++g) {
    std::vector<int> powers{1};
    for (int64_t x = g % p; x != 1; x = x * g % p) powers.push_back(static_cast<int>(x));
    if (std::ssize(powers) == p - 1) return powers;
  }
}

std::vector<int64_t> smooth_numbers(int64_t low, int64_t high, int largest_prime) {
  std::vector<int64_t> numbers{1};
  for (const int p : {13, 11, 7, 5, 3, 2}) {
    for (size_t i = 0; p <= largest_prime && i < numbers.size(); ++i) {
      if (numbers[i] * p <= high) numbers.push_back(numbers[i] * p);
    }
  }
  std::erase_if(numbers, [&](int64_t n) { return n < low || n > high; });
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

}  // namespace fftune
