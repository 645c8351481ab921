// The CPU as a device: host pointers, and work that is done when its call returns.
#include <dlfcn.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <fstream>

#include "engine/backend/host/blocks.hpp"
#include "engine/backend/host/scratch_directory.hpp"

namespace fftune::host {
namespace {

constexpr size_t alignment = 256;

size_t pages_in_bytes(int name) { return sysconf(name) * sysconf(_SC_PAGESIZE); }

class HostFunction final : public Function {
 public:
  HostFunction(const KernelSource& source, const Binary& binary)
      : threads_(source.threads), shared_bytes_(source.shared_bytes) {
    const ScratchDirectory scratch;
    std::ofstream(scratch / "kernel.so", std::ios::binary) << binary.code;
    module_.reset(dlopen((scratch / "kernel.so").c_str(), RTLD_NOW | RTLD_LOCAL));
    if (module_) entry_ = reinterpret_cast<Entry>(dlsym(module_.get(), source.name.c_str()));
    if (entry_ == nullptr) throw Error(Errc::device, dlerror());
  }

  void launch(std::int64_t blocks, const Arguments& arguments, Stream /*stream*/) const override {
    run_blocks(entry_, blocks, threads_, shared_bytes_, arguments);
  }

 private:
  std::unique_ptr<void, int (*)(void*)> module_{nullptr, dlclose};
  Entry entry_ = nullptr;
  int threads_;
  int shared_bytes_;
};

class HostEvent final : public Event {
 public:
  void record(Stream /*stream*/) override { time_ = std::chrono::steady_clock::now(); }

  [[nodiscard]] double seconds_since(const Event& earlier) const override {
    return std::chrono::duration<double>(time_ - static_cast<const HostEvent&>(earlier).time_)
        .count();
  }

 private:
  std::chrono::steady_clock::time_point time_;
};

class HostDevice final : public Device {
 public:
  // Its limits are a modest GPU's, so that plans here have the shapes that they have there.
  HostDevice() {
    utsname system{};
    uname(&system);
    info_ = {.backend = "host",
             .name = "CPU",
             .arch = system.machine,
             .shared_per_block = 64 << 10,
             .shared_per_multiprocessor = 128 << 10,
             .l2_bytes = 64 << 10,
             .memory_bytes = static_cast<std::int64_t>(pages_in_bytes(_SC_PHYS_PAGES)),
             .bytes_per_second = 2e10};
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] size_t free_bytes() const override { return info_.memory_bytes / 2; }

  [[nodiscard]] void* allocate(size_t bytes) override {
    void* memory = nullptr;
    if (posix_memalign(&memory, alignment, bytes) == 0) return memory;
    throw Error(Errc::out_of_memory, "cannot allocate " + std::to_string(bytes) + " bytes");
  }

  void release(void* memory) noexcept override { std::free(memory); }
  void upload(void* to, const void* from, size_t bytes) override { std::memcpy(to, from, bytes); }

  void download(void* to, const void* from, size_t bytes, Stream /*stream*/) override {
    std::memcpy(to, from, bytes);
  }

  void copy(void* to, const void* from, size_t bytes, Stream /*stream*/) override {
    std::memmove(to, from, bytes);
  }

  void fill(void* to, unsigned char value, size_t bytes, Stream /*stream*/) override {
    std::memset(to, value, bytes);
  }

  [[nodiscard]] Stream create_stream() override { return this; }
  void destroy_stream(Stream /*stream*/) noexcept override {}
  void synchronize(Stream /*stream*/) override {}
  [[nodiscard]] bool is_capturing(Stream /*stream*/) const override { return false; }
  [[nodiscard]] std::unique_ptr<Event> make_event() override {
    return std::make_unique<HostEvent>();
  }

  [[nodiscard]] std::unique_ptr<Function> load(const KernelSource& source,
                                               const Binary& binary) override {
    return std::make_unique<HostFunction>(source, binary);
  }

 private:
  DeviceInfo info_;
};

class HostRuntime final : public Runtime {
 public:
  [[nodiscard]] std::string version() const override { return "fibers"; }
  [[nodiscard]] const std::vector<DeviceInfo>& devices() const override { return devices_; }
  [[nodiscard]] Device& open(int /*index*/) override { return device_; }
  [[nodiscard]] Device& current() override { return device_; }

 private:
  HostDevice device_;
  std::vector<DeviceInfo> devices_{device_.info()};
};

}  // namespace
}  // namespace fftune::host

fftune::Runtime* fftune_make_runtime() { return new fftune::host::HostRuntime; }
