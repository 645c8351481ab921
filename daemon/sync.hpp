// Keeps this database and those of other daemons level. Only results travel: recipes and times.
#pragma once

#include <thread>

#include "client/client.hpp"
#include "daemon/queue.hpp"
#include "daemon/settings.hpp"

namespace fftune::daemon {

struct SyncReport {
  std::string peer{};
  int64_t pulled = 0;  ///< Results that were new here.
  int64_t pushed = 0;  ///< Results that were new there.
  int64_t sent = 0;    ///< Results that travelled, either way.
  std::string error{};
};

struct PeerStatus {
  std::string peer{};
  int64_t failures = 0;      ///< In a row.
  int64_t last_success = 0;  ///< Unix time.
  std::string error{};
  std::chrono::steady_clock::time_point next{};
};

/// Syncs with each configured peer from time to time, and with any peer on request.
class Sync {
 public:
  Sync(const Settings& settings, Queue& queue);

  /// With all configured peers if `peer` is empty. The configured token goes to those alone.
  std::vector<SyncReport> now(const std::string& peer, const std::string& token, bool pull_only,
                              const std::stop_token& stop);

  [[nodiscard]] std::vector<PeerStatus> status() const;

 private:
  void keep_level(size_t index, const std::stop_token& stop);
  SyncReport attempt(const client::Address& address, const std::string& token, bool pull_only,
                     const std::stop_token& stop);

  const Settings& settings_;
  Queue& queue_;
  mutable std::mutex mutex_;
  std::vector<PeerStatus> peers_;
  std::vector<std::jthread> threads_;
};

}  // namespace fftune::daemon
