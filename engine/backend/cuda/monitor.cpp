// The load of a device, from NVML. That library comes with the driver, and its header with only
// some toolkits, so the five calls that are used are declared here.
#include <cuda.h>
#include <dlfcn.h>

#include <array>

#include "engine/backend/load.hpp"

namespace fftune::cuda {
namespace {

constexpr int nvml_success = 0;
constexpr int nvml_insufficient_size = 7;

struct Utilization {
  unsigned kernels;
  unsigned memory;
};

struct MemoryUse {
  unsigned long long total;
  unsigned long long free;
  unsigned long long used;
};

class NvmlMonitor final : public Monitor {
 public:
  NvmlMonitor() {
    if (library_ == nullptr || call("nvmlInit_v2") != nvml_success) {
      throw Error(Errc::unavailable, "NVML does not start");
    }
  }

  [[nodiscard]] DeviceLoad load(int index) const override {
    DeviceLoad load;
    // NVML numbers devices its own way, and ignores CUDA_VISIBLE_DEVICES.
    std::array<char, 32> bus{};
    void* device = nullptr;
    if (cuDeviceGetPCIBusId(bus.data(), bus.size(), index) != CUDA_SUCCESS ||
        call("nvmlDeviceGetHandleByPciBusId_v2", bus.data(), &device) != nvml_success) {
      return load;
    }
    Utilization use{};
    if (call("nvmlDeviceGetUtilizationRates", device, &use) == nvml_success) {
      load.busy_percent = static_cast<int>(use.kernels);
    }
    MemoryUse memory{};
    if (call("nvmlDeviceGetMemoryInfo", device, &memory) == nvml_success) {
      load.free_bytes = static_cast<std::int64_t>(memory.free);
    }
    // Only the count is used: in a container the process ids are those of another namespace.
    struct Process {
      unsigned id;
      unsigned long long memory;
      std::array<unsigned, 2> instance;
    };
    std::array<Process, 64> processes{};
    unsigned count = processes.size();
    const int listed =
        call("nvmlDeviceGetComputeRunningProcesses_v3", device, &count, processes.data());
    if (listed == nvml_success || listed == nvml_insufficient_size) {
      load.processes = static_cast<int>(count);
    }
    return load;
  }

 private:
  template <class... Parameters>
  int call(const char* name, Parameters... parameters) const {
    const auto function = reinterpret_cast<int (*)(Parameters...)>(dlsym(library_, name));
    return function == nullptr ? -1 : function(parameters...);
  }

  void* library_ = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
};

}  // namespace
}  // namespace fftune::cuda

fftune::Monitor* fftune_make_monitor() { return new fftune::cuda::NvmlMonitor; }
