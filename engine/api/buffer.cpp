#include "fftune/buffer.hpp"

#include "engine/backend/device_memory.hpp"
#include "engine/backend/registry.hpp"

namespace fftune {

struct Buffer::State {
  Device& device;
  DeviceMemory memory;
};

Buffer::Buffer(std::size_t bytes) {
  Device& device = runtime(selected_backend()).current();
  state_ = std::make_unique<State>(State{device, DeviceMemory(device, bytes)});
}

Buffer::Buffer(Buffer&& other) noexcept = default;
Buffer& Buffer::operator=(Buffer&& other) noexcept = default;
Buffer::~Buffer() = default;

void* Buffer::data() const { return state_ ? state_->memory.get() : nullptr; }

std::size_t Buffer::size() const { return state_ ? state_->memory.size() : 0; }

void Buffer::upload(const void* from, void* stream) {
  if (size() == 0) return;
  state_->device.synchronize(stream);
  state_->device.upload(data(), from, size());
}

void Buffer::download(void* to, void* stream) const {
  if (size() > 0) state_->device.download(to, data(), size(), stream);
}

}  // namespace fftune
