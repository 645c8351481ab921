#include "client/address.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>

#include "client/protocol.hpp"

namespace fftune::client {
namespace {

constexpr const char* system_socket = "/run/fftune/fftuned.sock";
constexpr int highest_port = 65535;

bool names_loopback(const std::string& host) {
  in_addr v4{};
  if (inet_pton(AF_INET, host.c_str(), &v4) == 1) return ntohl(v4.s_addr) >> 24 == IN_LOOPBACKNET;
  return host == "localhost" || host == "::1";
}

Address socket_address(std::string_view path) {
  if (path.size() >= sizeof(sockaddr_un::sun_path)) {
    throw BadInput(fmt::format("the socket path {} is longer than {} bytes", in_quotes(path),
                               sizeof(sockaddr_un::sun_path) - 1));
  }
  return {.path = std::string(path)};
}

}  // namespace

std::string Address::authority() const {
  if (is_local()) return "localhost";
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

std::string Address::text() const {
  return is_local() ? path : (tls ? "https://" : "http://") + authority();
}

Address parse_address(std::string_view text) {
  const auto malformed = [&] {
    return BadInput(fmt::format(
        "{} is not an address: use a socket's path, http://HOST:PORT or https://HOST:PORT",
        in_quotes(text)));
  };
  const size_t scheme_end = text.find("://");
  if (scheme_end == std::string_view::npos) {
    if (text.empty() || (text.find(':') != text.npos && text.find('/') == text.npos)) {
      throw malformed();
    }
    return socket_address(text);
  }
  const std::string_view scheme = text.substr(0, scheme_end);
  std::string_view rest = text.substr(scheme_end + 3);
  if (rest.ends_with('/')) rest.remove_suffix(1);
  const size_t colon = rest.rfind(':');
  if ((scheme != "http" && scheme != "https") || colon == rest.npos) throw malformed();
  std::string_view host = rest.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  Address address{.host = std::string(host), .tls = scheme == "https"};
  const auto port = std::from_chars(rest.begin() + colon + 1, rest.end(), address.port);
  const bool plain_host = std::all_of(host.begin(), host.end(), [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '.' || c == '-' || c == '_' || c == ':';
  });
  if (host.empty() || !plain_host || port.ec != std::errc() || port.ptr != rest.end() ||
      address.port < 0 || address.port > highest_port) {
    throw malformed();
  }
  if (!address.tls && !names_loopback(address.host)) {
    throw BadInput(fmt::format("{} is beyond loopback, which needs TLS: use https", text));
  }
  return address;
}

std::string user_socket() {
  const char* runtime = std::getenv("XDG_RUNTIME_DIR");
  return runtime != nullptr && runtime[0] == '/'
             ? fmt::format("{}/fftune/fftuned.sock", runtime)
             : fmt::format("/tmp/fftuned-{}/fftuned.sock", geteuid());
}

Address default_address() {
  const char* named = std::getenv("FFTUNE_DAEMON");
  if (named != nullptr && named[0] != '\0') return parse_address(named);
  std::error_code ignored;
  const bool only_system = !std::filesystem::exists(user_socket(), ignored) &&
                           std::filesystem::exists(system_socket, ignored);
  return socket_address(only_system ? system_socket : user_socket());
}

}  // namespace fftune::client
