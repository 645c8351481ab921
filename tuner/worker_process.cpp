#include "tuner/worker_process.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "engine/backend/installation.hpp"

namespace fftune {

std::filesystem::path installed_worker() { return private_directory() / "fftune-worker"; }

WorkerProcess::WorkerProcess(std::filesystem::path program, std::filesystem::path scratch)
    : program_(std::move(program)), scratch_(std::move(scratch)) {}

void WorkerProcess::start() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "making a worker's socket");
  }
  std::string tmpdir = "TMPDIR=" + scratch_.string();
  std::vector<char*> environment{tmpdir.data()};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!std::string_view(*entry).starts_with("TMPDIR=")) environment.push_back(*entry);
  }
  environment.push_back(nullptr);
  std::string name = program_;
  const std::array<char*, 2> argv{name.data(), nullptr};

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], worker_socket);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, worker_socket + 1);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int failure =
      posix_spawn(&pid_, name.c_str(), &actions, &attributes, argv.data(), environment.data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  if (failure != 0) {
    close(ends[0]);
    pid_ = 0;
    throw std::system_error(failure, std::generic_category(), "starting " + name);
  }
  socket_ = ends[0];
}

void WorkerProcess::send(const Message& request) {
  if (!running()) start();
  busy_ = true;
  sent_ = Clock::now();
  send_message(socket_, request);  // If it has died, receive() says so.
}

Message WorkerProcess::receive() {
  busy_ = ready_ = false;
  if (std::optional<Message> reply = receive_message(socket_)) return *std::move(reply);
  const int status = reap();
  return {{"died", true},
          {"failure", WIFSIGNALED(status)
                          ? fmt::format("the worker died: {}", strsignal(WTERMSIG(status)))
                          : fmt::format("the worker exited with status {}", WEXITSTATUS(status))}};
}

int WorkerProcess::reap() {
  kill(-pid_, SIGKILL);
  close(socket_);
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  busy_ = ready_ = false;
  return status;
}

void WorkerProcess::stop() {
  if (running()) reap();
}

void WorkerProcess::wait_for_any(std::span<WorkerProcess* const> workers, double seconds) {
  std::vector<pollfd> sockets;
  for (const WorkerProcess* worker : workers)
    sockets.push_back({worker->busy_ ? worker->socket_ : -1, POLLIN, 0});
  poll(sockets.data(), sockets.size(), static_cast<int>(1000 * std::max(0.0, seconds)));
  for (size_t i = 0; i < sockets.size(); ++i) workers[i]->ready_ = sockets[i].revents != 0;
}

}  // namespace fftune
