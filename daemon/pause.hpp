#pragma once

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <stop_token>

namespace fftune::daemon {

/// Sleeps, and returns false at once when asked to stop.
inline bool pause(const std::stop_token& stop, double seconds) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, std::chrono::duration<double>(seconds),
                                         [] { return false; });
  return !stop.stop_requested();
}

/// The wait after one failure is `first`, and doubles with each further one.
inline double back_off(std::int64_t failures, double first, double longest) {
  return std::min(longest, first * std::exp2(static_cast<double>(failures - 1)));
}

}  // namespace fftune::daemon
