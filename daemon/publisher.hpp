// Keeps a snapshot of the database up to date, for applications that cannot or must not open the
// database itself: those of other users.
#pragma once

#include <thread>

#include "daemon/settings.hpp"

namespace fftune::daemon {

class Publisher {
 public:
  /// Throws if the first snapshot cannot be written.
  explicit Publisher(const Settings& settings);

 private:
  void publish_if_changed();
  void work(const std::stop_token& stop);

  const Settings& settings_;
  std::optional<std::string> published_;  ///< The cursor after the last result in the snapshot.
  std::jthread thread_;
};

}  // namespace fftune::daemon
