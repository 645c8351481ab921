// A real fftuned on the host back end, with a database, socket and directories of its own.
#pragma once

#include <gmock/gmock.h>

#include <functional>

#include "client/client.hpp"
#include "tests/support/process.hpp"

namespace fftune::test {

using client::Document;
using Words = std::vector<std::string>;

inline constexpr const char* read_token = "read-0123456789abcdef";
inline constexpr const char* write_token = "write-0123456789abcdef";

/// Fails the test, by throwing, if the condition stays false for longer than a loaded machine
/// needs.
void eventually(const std::string& what, const std::function<bool()>& condition);

class Node {
 public:
  Node();

  [[nodiscard]] std::string operator/(const std::string& name) const { return directory_ / name; }
  [[nodiscard]] std::string database() const { return *this / "tuning.db"; }
  [[nodiscard]] std::string socket() const { return *this / "fftune/fftuned.sock"; }

  /// The command, run in this node's environment.
  [[nodiscard]] Words command(const std::string& name, const Words& arguments) const;
  [[nodiscard]] Finished run(const std::string& name, const Words& arguments) const;

  /// The options that make it listen on loopback, with both tokens.
  [[nodiscard]] Words listening(const std::string& url = "http://127.0.0.1:0") const;

  /// From now on its compiler tells its version, and fails at all else with "out of order".
  void break_compiler() const;

  /// Returns once it serves.
  void start(const Words& options = {});
  Finished stop(int signal);
  [[nodiscard]] pid_t id() const { return daemon_->id(); }

  [[nodiscard]] client::Client local() const { return {.address = {.path = socket()}}; }
  [[nodiscard]] client::Client remote(const std::string& token) const;
  [[nodiscard]] const std::string& url() const { return url_; }

  /// Returns the job once it is in that state.
  Document await(const Document& job, const std::string& state) const;

  /// Stores one of the sample results through the daemon, and returns its id.
  std::string push(const std::string& problem) const;

  /// All the processes that the daemon has started and not yet reaped.
  [[nodiscard]] int children() const;

 private:
  Variable backend_{"FFTUNE_BACKEND", "host"};
  ScratchDirectory directory_;
  std::unique_ptr<Process> daemon_;
  std::string url_;
};

/// Submits a job that runs until it is cancelled.
Document submit_endless(const Node& node, int batch, int priority = 0);

/// Submits a short job, and again with a larger budget for as long as the machine is too slow.
Document tune_through(const Node& node, const std::string& problem);

/// A problem of which there are samples, and another one for each number.
std::string numbered_problem(int number);

}  // namespace fftune::test
