// Notices other work on the device that is being tuned.
//
// Drivers report the load of a whole device, and their figures for single processes are missing or
// wrong in containers. So when the device is busy and the tuner may not be alone on it, the tuner
// rests, and the load that is left after the driver's period is someone else's.
#pragma once

#include <chrono>
#include <functional>

#include "engine/backend/load.hpp"

namespace fftune {

using LoadQuery = std::function<DeviceLoad()>;

/// Above this a device is busy. A desktop stays below it.
inline constexpr int tolerable_busy_percent = 20;

/// Thrown when other work on the device has ended a run. Its doubtful timings are discarded.
class Disturbed : public Error {
 public:
  explicit Disturbed(const std::string& cause) : Error(Errc::device, cause) {}
};

class LoadWatch {
 public:
  explicit LoadWatch(LoadQuery query) : query_(std::move(query)) {}

  enum class Finding {
    not_due,  ///< It did not look.
    clear,    ///< Nobody else uses the device, so the timings until now stand.
    unsure,   ///< Give the device nothing new, and ask again.
  };

  /// Looks every other second. `resting` is whether the tuner has nothing on the device. Throws
  /// Disturbed.
  Finding look(bool resting);

  /// Returns when the device, on which the tuner has nothing, is clear. Throws Disturbed.
  void confirm();

 private:
  using Time = std::chrono::steady_clock::time_point;

  LoadQuery query_;
  Time due_{};
  bool blind_ = false;  ///< The driver tells nothing, so there is nothing to wait for.
  bool has_context_ = false;
  std::optional<Time> resting_since_;
};

}  // namespace fftune
