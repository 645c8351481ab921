#include "client/http.hpp"

#include <fmt/core.h>

#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/http/write.hpp>
#include <nlohmann/json.hpp>
#include <sstream>

namespace fftune::client {
namespace {

namespace http = boost::beast::http;

constexpr int http_1_1 = 11;
constexpr std::string_view bearer = "Bearer ";

/// Feeds the parser until it has the header, or else the whole message.
template <class Parser>
void feed(Parser& parser, bool whole, size_t body_limit, Socket& socket, std::string& unread) {
  bool hungry = unread.empty();
  while (!(whole ? parser.is_done() : parser.is_header_done())) {
    if (hungry) {
      std::array<char, 16 << 10> buffer{};
      const size_t count = socket.read(buffer);
      if (count == 0) throw BadInput("the message is cut short");
      unread.append(buffer.data(), count);
    }
    boost::system::error_code error;
    unread.erase(0, parser.put(boost::asio::buffer(unread), error));
    const bool needs_more = error == http::error::need_more;
    hungry = needs_more || unread.empty();
    if (error == http::error::header_limit) {
      throw Refusal(status::header_too_large,
                    fmt::format("the header is over the limit of {} bytes", max_header_bytes));
    }
    // The parser does not count the line that opens a chunk, which could go on for ever.
    if (error == http::error::body_limit || unread.size() > body_limit) {
      throw Refusal(status::too_large,
                    fmt::format("the body is over the limit of {} bytes", body_limit));
    }
    if (error && !needs_more) throw BadInput("the message is not HTTP: " + error.message());
  }
}

template <class Message>
std::string serialized(Message& message) {
  message.prepare_payload();
  std::ostringstream text;
  text << message;
  return std::move(text).str();
}

}  // namespace

Response refusal_response(const Refusal& refusal) {
  return {refusal.status(), to_text({{"error", refusal.what()}})};
}

std::optional<Request> HttpStream::read_request(const std::function<void(const Request&)>& admit) {
  http::request_parser<http::string_body> parser;
  parser.header_limit(max_header_bytes);
  parser.body_limit(max_request_bytes);
  try {
    feed(parser, false, max_request_bytes, socket_, unread_);
    auto& message = parser.get();
    Request request{.method = message.method_string(),
                    .target = message.target(),
                    .keep_alive = message.keep_alive()};
    const auto credentials = message[http::field::authorization];
    if (boost::beast::iequals(credentials.substr(0, bearer.size()), bearer)) {
      request.token = credentials.substr(bearer.size());
    }
    admit(request);
    if (boost::beast::iequals(message[http::field::expect], "100-continue")) {
      socket_.write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    feed(parser, true, max_request_bytes, socket_, unread_);
    request.body = std::move(message.body());
    return request;
  } catch (const TimedOut&) {
    if (!parser.got_some()) return {};
    throw Refusal(status::timeout, "the request did not arrive within the idle time");
  } catch (const BadInput&) {
    if (!parser.got_some()) return {};
    throw;
  }
}

void HttpStream::write(const Response& response, bool keep_alive) {
  http::response<http::string_body> message(http::int_to_status(response.status), http_1_1,
                                            response.body);
  message.set(http::field::content_type, response.type);
  if (response.status == status::unauthorized) message.set(http::field::www_authenticate, "Bearer");
  message.keep_alive(keep_alive);
  socket_.write(serialized(message));
}

void HttpStream::write(const Request& request, const Address& to) {
  http::request<http::string_body> message(http::string_to_verb(request.method), request.target,
                                           http_1_1, request.body);
  message.set(http::field::host, to.authority());
  if (!request.body.empty()) message.set(http::field::content_type, "application/json");
  if (!request.token.empty()) {
    message.set(http::field::authorization, std::string(bearer) + request.token);
  }
  message.keep_alive(request.keep_alive);
  socket_.write(serialized(message));
}

Response HttpStream::read_response() {
  http::response_parser<http::string_body> parser;
  parser.header_limit(max_header_bytes);
  parser.body_limit(max_response_bytes);
  try {
    feed(parser, true, max_response_bytes, socket_, unread_);
  } catch (const Refusal& fault) {
    throw Unreachable(parser.got_some() ? fault.what() : "it closed the connection");
  }
  auto& message = parser.get();
  return {static_cast<int>(message.result_int()), std::move(message.body()),
          message[http::field::content_type]};
}

}  // namespace fftune::client
