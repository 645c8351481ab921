#include "tuner/channel.hpp"

#include <sys/socket.h>

#include "engine/plan/binaries.hpp"

namespace fftune {
namespace {

template <class Call>
bool transfer_all(std::uint8_t* data, size_t size, const Call& call) {
  while (size > 0) {
    const ssize_t count = call(data, size);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    data += count;
    size -= count;
  }
  return true;
}

}  // namespace

bool send_message(int socket, const Message& message) {
  const auto put = [&](const void* data, size_t size) {
    return send(socket, data, size, MSG_NOSIGNAL);
  };
  std::vector<std::uint8_t> bytes = Message::to_cbor(message);
  std::uint64_t size = bytes.size();
  return transfer_all(reinterpret_cast<std::uint8_t*>(&size), sizeof size, put) &&
         transfer_all(bytes.data(), size, put);
}

std::optional<Message> receive_message(int socket) {
  const auto get = [&](void* data, size_t size) { return recv(socket, data, size, 0); };
  std::uint64_t size = 0;
  if (!transfer_all(reinterpret_cast<std::uint8_t*>(&size), sizeof size, get)) return {};
  std::vector<std::uint8_t> bytes(size);
  if (!transfer_all(bytes.data(), size, get)) return {};
  return Message::from_cbor(bytes);
}

Message binary_message(const Binary& binary) {
  const std::string bytes = serialize(binary);
  return Message::binary({bytes.begin(), bytes.end()});
}

Binary read_binary(const Message& message) {
  return deserialize_binary({message.get_binary().begin(), message.get_binary().end()});
}

}  // namespace fftune
