// HTTP/1.1 messages on a socket. Beast stays in http.cpp, since it is slow to compile.
#pragma once

#include <functional>

#include "client/protocol.hpp"
#include "client/socket.hpp"

namespace fftune::client {

struct Request {
  std::string method{};
  std::string target{};
  std::string body{};
  std::string token{};
  bool keep_alive = false;
};

struct Response {
  int status = status::ok;
  std::string body{};
  std::string type = "application/json";
};

Response refusal_response(const Refusal& refusal);

class HttpStream {
 public:
  explicit HttpStream(Socket socket) : socket_(std::move(socket)) {}

  [[nodiscard]] Socket& socket() { return socket_; }

  /// Nothing if the client has finished, or sends nothing in time. `admit` sees the request before
  /// its body is read. Throws a Refusal if it is malformed, cut short, late or over a limit.
  std::optional<Request> read_request(const std::function<void(const Request&)>& admit);
  void write(const Response& response, bool keep_alive);

  void write(const Request& request, const Address& to);
  Response read_response();

 private:
  Socket socket_;
  std::string unread_;
};

}  // namespace fftune::client
