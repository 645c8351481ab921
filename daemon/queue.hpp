// The daemon's own file: its jobs, and how far it has got with each peer. queue.cpp has the format.
#pragma once

#include <array>
#include <condition_variable>
#include <map>
#include <optional>
#include <stop_token>
#include <vector>

#include "db/sqlite.hpp"

namespace fftune::daemon {

using std::int64_t;

inline constexpr std::array<std::string_view, 5> job_states{"queued", "running", "done", "failed",
                                                            "cancelled"};

namespace origin {
inline constexpr const char* submitted = "submitted";
inline constexpr const char* wanted = "wanted";
inline constexpr const char* stale = "stale";
}  // namespace origin

struct Job {
  std::string device{};  ///< The key of a model.
  std::string problem{};
  double budget = 0;
  int64_t priority = 0;
  std::string origin = origin::submitted;
  int64_t id = 0;
  std::string state{};
  int64_t failures = 0;
  std::string message{};  ///< Why it failed, or last had to wait.
  int64_t best_ns = 0;
  int64_t default_ns = 0;
  bool folded = false;  ///< In the reply to a submission: the job was there already.

  [[nodiscard]] bool in_background() const { return origin != origin::submitted; }
};

/// Positions in the results of this database and a peer's. See feed.hpp.
struct PeerCursors {
  std::string pulled{};  ///< Theirs: all before it have been merged here.
  std::string pushed{};  ///< Ours: the peer has all before it.
  std::string held{};    ///< Ours: all that were pulled lie before it.

  bool operator==(const PeerCursors&) const = default;
};

/// Thread-safe. A change is on disk when its call returns.
class Queue {
 public:
  /// Jobs that were running when the file was last used are queued again. `toolchain` names the
  /// versions in use: what was given up with others gets a new chance.
  Queue(const std::filesystem::path& path, int max_length, const std::string& toolchain);

  /// All or none: throws a Refusal if they do not fit. A duplicate of a queued or running job is
  /// folded into it, and gives it the higher of their priorities and budgets.
  std::vector<Job> submit(const std::vector<Job>& jobs);

  /// Queues background jobs in order, except those given up. False if some found no room.
  bool offer(const std::vector<Job>& jobs);
  [[nodiscard]] bool wants_offers();

  /// Whether a job for the device is ready, after waiting up to `seconds` for one.
  bool wait_for_job(const std::string& device, double seconds, const std::stop_token& stop);

  /// Starts the most urgent ready job. A job that the station still had is queued again first.
  std::optional<Job> claim(const std::string& device, int64_t station);

  // These three end a run, and do nothing to a job that was cancelled meanwhile.
  /// A job whose budget was raised during the run is queued again.
  void complete(const Job& job);
  void fail(const Job& job);
  void postpone(const Job& job, double seconds);

  /// These throw a Refusal if there is no such job. One that is done or failed cannot be cancelled.
  Job cancel(int64_t id);
  [[nodiscard]] Job find(int64_t id);

  /// In any state if it is empty.
  [[nodiscard]] std::vector<Job> list(const std::string& state, int64_t after, int64_t limit);
  [[nodiscard]] std::map<std::string, int64_t> counts();

  [[nodiscard]] PeerCursors cursors(const std::string& peer);
  void save(const std::string& peer, const PeerCursors& cursors);

 private:
  Job stored(int64_t id);
  std::optional<int64_t> live_id(const Job& job);
  std::optional<int64_t> next_ready(const std::string& device);
  int64_t insert(const Job& job);
  int64_t background_room();
  void end(const Job& job, const char* state);

  std::mutex mutex_;
  std::condition_variable_any added_;
  db::Connection connection_;
  int max_length_;
  std::string toolchain_;
};

}  // namespace fftune::daemon
