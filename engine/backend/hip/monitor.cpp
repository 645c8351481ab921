// The load of a device, from the files that the amdgpu driver keeps in sysfs.
#include <hip/hip_runtime_api.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "engine/backend/load.hpp"

namespace fftune::hip {
namespace {

class SysfsMonitor final : public Monitor {
 public:
  [[nodiscard]] DeviceLoad load(int index) const override {
    std::array<char, 32> bus{};
    if (hipDeviceGetPCIBusId(bus.data(), bus.size(), index) != hipSuccess) return {};
    std::transform(bus.begin(), bus.end(), bus.begin(),
                   [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
    const auto read = [&](const char* name) -> std::optional<std::int64_t> {
      std::ifstream file(std::string("/sys/bus/pci/devices/") + bus.data() + "/" + name);
      std::int64_t value = 0;
      if (file >> value) return value;
      return {};
    };
    DeviceLoad load;
    if (const auto busy = read("gpu_busy_percent")) load.busy_percent = static_cast<int>(*busy);
    const auto total = read("mem_info_vram_total");
    const auto used = read("mem_info_vram_used");
    if (total && used) load.free_bytes = *total - *used;
    return load;
  }
};

}  // namespace
}  // namespace fftune::hip

fftune::Monitor* fftune_make_monitor() { return new fftune::hip::SysfsMonitor; }
