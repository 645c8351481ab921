// Preloaded into mpirun, which listens on every address whichever interface it is told to use.
#include <netinet/in.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstring>

extern "C" __attribute__((visibility("default"))) int bind(int socket, const sockaddr* address,
                                                           socklen_t length) noexcept {
  sockaddr_in four{};
  sockaddr_in6 six{};
  if (address->sa_family == AF_INET) {
    std::memcpy(&four, address, sizeof four);
    four.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    address = reinterpret_cast<const sockaddr*>(&four);
  } else if (address->sa_family == AF_INET6) {
    std::memcpy(&six, address, sizeof six);
    six.sin6_addr = in6addr_loopback;
    address = reinterpret_cast<const sockaddr*>(&six);
  }
  return static_cast<int>(syscall(SYS_bind, socket, address, length));
}
