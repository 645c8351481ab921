// The whole service. It runs from construction to destruction, which leaves every job queued that
// has not ended.
#pragma once

#include <memory>

#include "daemon/settings.hpp"

namespace fftune::daemon {

class Daemon {
 public:
  explicit Daemon(const Settings& settings);
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  /// The TCP address, with its port filled in.
  [[nodiscard]] std::optional<client::Address> tcp_address() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fftune::daemon
