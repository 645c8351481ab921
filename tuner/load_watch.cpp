#include "tuner/load_watch.hpp"

#include <fmt/core.h>

#include <thread>

namespace fftune {
namespace {

constexpr std::chrono::seconds look_interval{2};
/// By then the tuner's own work has left the driver's figure.
constexpr std::chrono::milliseconds settling_time{1300};
constexpr std::chrono::milliseconds settling_step{20};

}  // namespace

LoadWatch::Finding LoadWatch::look(bool resting) {
  const Time now = std::chrono::steady_clock::now();
  if (now < due_) return blind_ ? Finding::clear : Finding::not_due;
  const DeviceLoad load = query_();
  blind_ = !load.busy_percent;
  const int busy = load.busy_percent.value_or(0);
  // Until the first rest the tuner's worker may have no context, and the one process be another.
  has_context_ = has_context_ || resting;
  if (busy <= tolerable_busy_percent || (has_context_ && load.processes == 1)) {
    due_ = now + look_interval;
    resting_since_.reset();
    return Finding::clear;
  }
  resting_since_ = resting ? std::optional(resting_since_.value_or(now)) : std::nullopt;
  if (now - resting_since_.value_or(now) > settling_time) {
    throw Disturbed(fmt::format("other processes keep the device {}% busy", busy));
  }
  return Finding::unsure;
}

void LoadWatch::confirm() {
  due_ = {};
  while (look(true) != Finding::clear) std::this_thread::sleep_for(settling_step);
}

}  // namespace fftune
