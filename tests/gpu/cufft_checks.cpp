#include "tests/gpu/cufft_checks.hpp"

#include <cuda_fp16.h>
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstring>
#include <numbers>
#include <numeric>
#include <random>

namespace conformance {
namespace {

using Values = std::vector<std::complex<double>>;

/// A larger transform is checked at this many of its outputs.
constexpr size_t outputs_checked = 97;

size_t product(const std::vector<int>& extents) {
  return std::accumulate(extents.begin(), extents.end(), size_t{1}, std::multiplies<>());
}

/// One side of a case in host memory.
class Array {
 public:
  Array(const Case& test, const Side& side, bool real)
      : extents(test.n),
        side_(side),
        real_(real),
        scalar_bytes_(test.half                 ? 2
                      : (test.type & 0x40) != 0 ? 8
                                                : 4) {
    const bool halved = test.type != CUFFT_C2C && test.type != CUFFT_Z2Z;
    if (halved && !real) extents.back() = extents.back() / 2 + 1;
    if (side.embed.empty()) {
      side_ = {extents};
      if (real && test.in_place) side_.embed.back() = 2 * (extents.back() / 2 + 1);
      side_.distance = static_cast<int>(product(side_.embed));
    }
    bytes.resize(offset(test.batch - 1, product(extents) - 1) + 4 * scalar_bytes_);
  }

  void set(int batch, size_t index, std::complex<double> value) {
    set_scalar(offset(batch, index), value.real());
    if (!real_) set_scalar(offset(batch, index) + scalar_bytes_, value.imag());
  }

  [[nodiscard]] std::complex<double> get(int batch, size_t index) const {
    const size_t at = offset(batch, index);
    return {scalar(at), real_ ? 0 : scalar(at + scalar_bytes_)};
  }

  [[nodiscard]] double tolerance() const {
    return scalar_bytes_ == 8 ? 1e-13 : (scalar_bytes_ == 4 ? 2e-6 : 5e-3);
  }

  std::vector<int> extents;
  std::vector<char> bytes;

 private:
  [[nodiscard]] size_t offset(int batch, size_t index) const {
    size_t at = static_cast<size_t>(batch) * side_.distance;
    size_t stride = side_.stride;
    for (size_t axis = extents.size(); axis-- > 0; index /= extents[axis]) {
      at += index % extents[axis] * stride;
      stride *= side_.embed[axis];
    }
    return at * scalar_bytes_ * (real_ ? 1 : 2);
  }

  void set_scalar(size_t at, double value) {
    if (scalar_bytes_ == 8) *reinterpret_cast<double*>(&bytes[at]) = value;
    if (scalar_bytes_ == 4) *reinterpret_cast<float*>(&bytes[at]) = static_cast<float>(value);
    if (scalar_bytes_ == 2) *reinterpret_cast<__half*>(&bytes[at]) = __double2half(value);
  }

  [[nodiscard]] double scalar(size_t at) const {
    if (scalar_bytes_ == 8) return *reinterpret_cast<const double*>(&bytes[at]);
    if (scalar_bytes_ == 4) return *reinterpret_cast<const float*>(&bytes[at]);
    return __half2float(*reinterpret_cast<const __half*>(&bytes[at]));
  }

  Side side_;
  bool real_;
  size_t scalar_bytes_;
};

/// Term `k` of the spectrum of `signal`, counted in an array of `extents`.
std::complex<double> dft_term(const Values& signal, const std::vector<int>& n,
                              const std::vector<int>& extents, size_t k, int sign) {
  std::complex<double> sum;
  for (size_t j = 0; j < signal.size(); ++j) {
    double turns = 0;
    size_t j_rest = j;
    size_t k_rest = k;
    for (size_t axis = n.size(); axis-- > 0; j_rest /= n[axis], k_rest /= extents[axis]) {
      turns += static_cast<double>(j_rest % n[axis] * (k_rest % extents[axis]) % n[axis]) / n[axis];
    }
    sum += signal[j] * std::polar(1.0, sign * 2 * std::numbers::pi * turns);
  }
  return sum;
}

void copy(void* to, const void* from, size_t bytes) {
  if (report.host) {
    std::memcpy(to, from, bytes);
    return;
  }
  cudaDeviceSynchronize();
  cudaMemcpy(to, from, bytes, cudaMemcpyDefault);
  const cudaError_t error = cudaDeviceSynchronize();
  report.check(error == cudaSuccess, cudaGetErrorString(error));
}

}  // namespace

bool Report::check(bool holds, const std::string& what) {
  ++checks;
  if (holds) return true;
  ++mismatches;
  std::printf("MISMATCH %s\n", what.c_str());
  return false;
}

bool Report::expect(cufftResult got, cufftResult wanted, const std::string& what) {
  return check(got == wanted,
               what + " returned " + std::to_string(got) + ", not " + std::to_string(wanted));
}

void Report::note(int got, const std::string& what) {
  std::printf("note %s: %d\n", what.c_str(), got);
}

std::shared_ptr<void> allocate(size_t bytes, Where where) {
  if (report.host) return {std::calloc(bytes, 1), std::free};
  void* memory = nullptr;
  if (where == Where::device) cudaMalloc(&memory, bytes);
  if (where == Where::managed) cudaMallocManaged(&memory, bytes);
  if (where == Where::pinned) cudaMallocHost(&memory, bytes);
  return {memory, where == Where::pinned ? cudaFreeHost : cudaFree};
}

void check_values(const Case& test, const std::function<cufftResult(void*, void*)>& execute) {
  const bool from_real = test.type == CUFFT_R2C || test.type == CUFFT_D2Z;
  const bool to_real = test.type == CUFFT_C2R || test.type == CUFFT_Z2D;
  Array in(test, test.input, from_real);
  Array out(test, test.output, to_real);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<Values> signals(test.batch, Values(product(test.n)));
  for (int batch = 0; batch < test.batch; ++batch) {
    Values& signal = signals[batch];
    for (auto& value : signal)
      value = {uniform(random), from_real || to_real ? 0 : uniform(random)};
    for (size_t i = 0; i < product(in.extents); ++i) {
      in.set(batch, i, to_real ? dft_term(signal, test.n, in.extents, i, -1) : signal[i]);
    }
  }

  const auto input = allocate(std::max(in.bytes.size(), out.bytes.size()), test.where);
  const auto output = test.in_place ? input : allocate(out.bytes.size(), test.where);
  copy(input.get(), in.bytes.data(), in.bytes.size());
  if (!report.expect(execute(input.get(), output.get()), CUFFT_SUCCESS, test.name)) return;
  copy(out.bytes.data(), output.get(), out.bytes.size());

  double error = 0;
  double norm = 0;
  const size_t count = product(out.extents);
  for (int batch = 0; batch < test.batch; ++batch) {
    const Values& signal = signals[batch];
    for (size_t k = 0; k < count; k += count / outputs_checked + 1) {
      const auto wanted = to_real ? signal[k] * static_cast<double>(count)
                                  : dft_term(signal, test.n, out.extents, k, test.direction);
      error += std::norm(out.get(batch, k) - wanted);
      norm += std::norm(wanted);
    }
  }
  const double excess = std::sqrt(error / norm) / out.tolerance();
  report.check(excess <= 1,
               test.name + ": the error is " + std::to_string(excess) + " times the bound");
}

}  // namespace conformance
