// Where a daemon listens: a Unix socket's path, http://HOST:PORT or https://HOST:PORT.
#pragma once

#include <string>
#include <string_view>

namespace fftune::client {

struct Address {
  std::string path{};  ///< Empty for TCP.
  std::string host{};
  int port = 0;
  bool tls = false;

  [[nodiscard]] bool is_local() const { return !path.empty(); }
  [[nodiscard]] std::string authority() const;
  [[nodiscard]] std::string text() const;
};

/// Throws BadInput. Plain HTTP is accepted for loopback only, since tokens travel in it.
Address parse_address(std::string_view text);

/// The socket of this user's own daemon: in XDG_RUNTIME_DIR, or else in a directory under /tmp.
std::string user_socket();

/// FFTUNE_DAEMON, or else the user's socket, or the system-wide daemon's if only that one exists.
Address default_address();

}  // namespace fftune::client
