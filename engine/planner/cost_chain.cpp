#include "engine/planner/cost_chain.hpp"

#include <algorithm>

#include "engine/planner/cost_correction.hpp"

namespace fftune {
namespace {

// These were fitted to timings of chains on an H100.
/// All traffic crosses the L2 cache, and takes this much longer than a copy within it would.
constexpr double chained_traffic = 1.5;
/// How much longer the passes' work takes, and their blocks live, than in launches of their own.
constexpr double chained_core = 1.33;
constexpr double chained_lifetime = 1.34;
/// The slowdown if one slab filled the cache.
constexpr double crowding_by_slab = 0.7;

}  // namespace

ChainWorkings work_out_chain(const DeviceInfo& device, std::span<const Assessment> links,
                             const CacheUse& use) {
  ChainFeatures features{};
  double traffic = 0;
  double core = 0;
  double handicapped = 0;
  double lifetimes = 0;
  double floor = 0;
  double separate = 0;
  int resident = links.front().estimate.resident;
  for (const Assessment& link : links) {
    const Demand& demand = link.estimate.demand;
    traffic += demand.traffic.in + demand.traffic.out;
    core += demand.core;
    handicapped += demand.core * demand.handicap;
    lifetimes += demand.blocks * demand.lifetime;
    floor += link.estimate.floor;
    separate += link.estimate.seconds;
    resident = std::min(resident, link.estimate.resident);
  }
  const double ends =
      links.front().estimate.demand.traffic.in + links.back().estimate.demand.traffic.out;
  const double memory =
      soft_maximum(ends, chained_traffic * device.costs.cached_traffic * traffic, 0);
  const double waiting = lifetimes / resident;
  const double seconds = soft_maximum(memory, chained_core * core, chained_lifetime * waiting) *
                         handicapped / core * (1 + crowding_by_slab * use.slab);

  const std::array<double, own_chain_features> own{static_cast<double>(links.size()),
                                                   use.slab,
                                                   use.lag,
                                                   use.ring ? 1.0 : 0.0,
                                                   ends / floor,
                                                   traffic / floor,
                                                   core / floor,
                                                   waiting / floor,
                                                   separate / floor};
  auto* next = std::ranges::transform(own, features.data(), [](double value) {
                 return static_cast<float>(value);
               }).out;
  for (size_t i = 0; i < feature_count; ++i) {
    const auto of = [i](const Assessment& link) { return link.features.at(i); };
    const auto [least, most] = std::ranges::minmax_element(links, {}, of);
    *next++ = of(*least);
    *next++ = of(*most);
  }
  return {device.costs.launch_microseconds * 1e-6 + seconds, features};
}

ChainWorkings work_out_chain(const DeviceInfo& device, const Schedule& schedule,
                             const Chain& chain) {
  std::vector<Assessment> links;
  for (size_t i = 0; i < chain.members.size(); ++i) {
    const Kernel& kernel = schedule.passes[chain.first + i].kernel;
    links.push_back(assess(device, kernel.geometry, kernel.pass));
  }
  const double slab = static_cast<double>(chain.slab_bytes) /
                      static_cast<double>(std::max<int64_t>(1, device.l2_bytes));
  return work_out_chain(
      device, links,
      {slab, slab * static_cast<double>(chain.members.back().delay), chain.ring_slabs > 0});
}

double chain_seconds(const DeviceInfo& device, const ChainWorkings& workings) {
  const auto& correction = device.costs.correction;
  return workings.seconds * (correction ? correction->chain_factor(workings.features) : 1);
}

}  // namespace fftune
