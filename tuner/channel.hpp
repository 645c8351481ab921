// Messages between the tuner and its workers: a 64-bit length, then that many bytes of CBOR.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "engine/backend/backend.hpp"

namespace fftune {

using Message = nlohmann::json;

/// The descriptor on which a worker finds its socket.
inline constexpr int worker_socket = 3;

/// False if the other side has gone.
bool send_message(int socket, const Message& message);
std::optional<Message> receive_message(int socket);

Message binary_message(const Binary& binary);
Binary read_binary(const Message& message);

}  // namespace fftune
