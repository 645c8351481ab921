#include "engine/backend/architectures.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "fftune/error.hpp"

namespace fftune {
namespace {

struct Architecture {
  std::string_view arch;
  int multiprocessors;
  int warp_size;
  int threads_per_multiprocessor;
  int shared_kib;
  int lanes;
  int f64_cost;
  int l2_mib;
  double bytes_per_second;
};

constexpr auto architectures = std::to_array<Architecture>({
    {"sm_75", 40, 32, 1024, 64, 64, 32, 4, 0.3e12},
    {"sm_80", 108, 32, 2048, 163, 64, 2, 40, 2.0e12},
    {"sm_86", 84, 32, 1536, 99, 128, 64, 6, 0.9e12},
    {"sm_89", 128, 32, 1536, 99, 128, 64, 72, 1.0e12},
    {"sm_90", 132, 32, 2048, 227, 128, 2, 60, 4.8e12},
    {"sm_100", 148, 32, 2048, 227, 128, 2, 126, 8.0e12},
    {"sm_120", 170, 32, 1536, 99, 128, 64, 96, 1.8e12},
    {"gfx906", 60, 64, 2560, 64, 64, 2, 4, 1.0e12},
    {"gfx908", 120, 64, 2560, 64, 64, 2, 8, 1.2e12},
    {"gfx90a", 104, 64, 2048, 64, 64, 1, 8, 1.6e12},
    {"gfx942", 304, 64, 2048, 64, 64, 1, 32, 5.3e12},
    {"gfx1030", 72, 32, 1024, 64, 64, 16, 4, 0.5e12},
    {"gfx1100", 96, 32, 1024, 64, 64, 32, 6, 0.9e12},
});

const Architecture* find_architecture(std::string_view arch) {
  const auto* found = std::find_if(architectures.begin(), architectures.end(),
                                   [&](const Architecture& known) { return known.arch == arch; });
  return found == architectures.end() ? nullptr : found;
}

}  // namespace

void add_architecture_facts(DeviceInfo& device) {
  if (const Architecture* known = find_architecture(device.arch)) {
    device.lanes = known->lanes;
    device.f64_cost = known->f64_cost;
  }
  if (device.backend == "cuda") {
    device.caps_registers = device.prefetches = true;
    const int generation = std::stoi(device.arch.substr(3));
    device.launches_early = generation >= 90;
    // Clusters of 8 run on any partition of a card. 16 need a group of that many multiprocessors,
    // which a whole data-centre card has.
    const bool whole_card = generation < 110 && device.multiprocessors > 112;
    if (generation >= 90) device.blocks_per_cluster = whole_card ? 16 : 8;
    return;
  }
  // gfx90a and its successors pool their accumulation registers with the vector ones.
  const bool pooled = device.arch == "gfx90a" || device.arch.starts_with("gfx94") ||
                      device.arch.starts_with("gfx95");
  device.registers_per_multiprocessor = pooled || device.warp_size == 32 ? 131072 : 65536;
  device.registers_per_thread = 256;
  device.register_appetite = 1.9;
}

DeviceInfo typical_device(std::string_view arch) {
  const Architecture* known = find_architecture(arch);
  if (known == nullptr) {
    std::string names;
    for (const Architecture& other : architectures) (names += ' ') += other.arch;
    throw Error(Errc::invalid_argument, "unknown architecture: use one of" + names);
  }
  const bool cuda = arch.starts_with("sm_");
  DeviceInfo device{.backend = cuda ? "cuda" : "hip",
                    .name = "typical " + std::string(arch),
                    .arch = std::string(arch),
                    .multiprocessors = known->multiprocessors,
                    .warp_size = known->warp_size,
                    .threads_per_multiprocessor = known->threads_per_multiprocessor,
                    .shared_per_block = known->shared_kib << 10,
                    .shared_reserved = cuda && arch != "sm_75" ? 1024 : 0,
                    .l2_bytes = std::int64_t{known->l2_mib} << 20,
                    .memory_bytes = std::int64_t{64} << 30,
                    .clock_hz = 1.98e9,
                    .bytes_per_second = known->bytes_per_second};
  device.shared_per_multiprocessor = device.shared_per_block + device.shared_reserved;
  add_architecture_facts(device);
  return device;
}

}  // namespace fftune
