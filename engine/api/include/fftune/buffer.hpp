#pragma once

#include <cstddef>
#include <memory>

#include "fftune/error.hpp"

namespace fftune {

/// Memory on the current device, for programs that should run on any back end. Plans take memory
/// from hipMalloc or cudaMalloc just as well.
class FFTUNE_EXPORT Buffer {
 public:
  explicit Buffer(std::size_t bytes);
  Buffer(Buffer&& other) noexcept;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer();

  [[nodiscard]] void* data() const;
  [[nodiscard]] std::size_t size() const;

  /// These copy size() bytes, after the work in the stream, and return when that is done.
  void upload(const void* from, void* stream = nullptr);
  void download(void* to, void* stream = nullptr) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fftune
