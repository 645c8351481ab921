#include "client/socket.hpp"

#include <poll.h>

#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/ssl/host_name_verification.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/write.hpp>
#include <thread>

#include "client/protocol.hpp"

namespace fftune::client {
namespace {

namespace asio = boost::asio;
namespace ssl = asio::ssl;
using Protocol = asio::generic::stream_protocol;
using boost::system::error_code;
using Steady = std::chrono::steady_clock;

/// How often a wait looks at its deadline and its stop token.
constexpr int glance_milliseconds = 100;

asio::io_context& io() {
  static asio::io_context context;
  return context;
}

bool becomes_ready(int descriptor, short events) {
  pollfd wanted{descriptor, events, 0};
  return poll(&wanted, 1, glance_milliseconds) > 0;
}

/// Asio's blocking calls have no time limit, so this gives one to a non-blocking socket.
struct TimedStream {
  using lowest_layer_type = Protocol::socket::lowest_layer_type;
  using executor_type = Protocol::socket::executor_type;

  lowest_layer_type& lowest_layer() { return socket.lowest_layer(); }

  [[nodiscard]] error_code expiry() const {
    if (stop.stop_requested()) return asio::error::operation_aborted;
    return Steady::now() > deadline ? asio::error::timed_out : error_code();
  }

  error_code wait(short events) {
    while (!expiry()) {
      if (becomes_ready(socket.native_handle(), events)) return {};
    }
    return expiry();
  }

  template <class Buffers>
  size_t read_some(const Buffers& buffers, error_code& error) {
    size_t count = 0;
    do {
      error = wait(POLLIN);
      if (!error) count = socket.read_some(buffers, error);
    } while (error == asio::error::would_block);
    return count;
  }

  /// Tries before it waits, so that a daemon that is stopping still sends the replies it has.
  template <class Buffers>
  size_t write_some(const Buffers& buffers, error_code& error) {
    size_t count = socket.write_some(buffers, error);
    while (error == asio::error::would_block) {
      error = wait(POLLOUT);
      if (!error) count = socket.write_some(buffers, error);
    }
    return count;
  }

  error_code connect(const Protocol::endpoint& endpoint) {
    error_code error;
    socket.close(error);
    if (socket.open(endpoint.protocol(), error) || socket.non_blocking(true, error)) return error;
    if (::connect(socket.native_handle(), endpoint.data(), endpoint.size()) == 0) return {};
    int failure = errno;
    if (failure == EINPROGRESS) {
      if (const error_code late = wait(POLLOUT)) return late;
      socklen_t size = sizeof failure;
      getsockopt(socket.native_handle(), SOL_SOCKET, SO_ERROR, &failure, &size);
    }
    return {failure, boost::system::system_category()};
  }

  Protocol::socket socket{io()};
  Steady::time_point deadline;
  std::stop_token stop;
};

void throw_if(const error_code& error) {
  if (error == asio::error::timed_out) throw TimedOut("it timed out");
  if (error) throw Unreachable(error.message());
}

std::vector<Protocol::endpoint> endpoints_of(const Address& address) {
  if (address.is_local()) return {asio::local::stream_protocol::endpoint(address.path)};
  error_code error;
  std::vector<Protocol::endpoint> endpoints;
  for (const auto& found :
       asio::ip::tcp::resolver(io()).resolve(address.host, std::to_string(address.port),
                                             asio::ip::tcp::resolver::numeric_service, error)) {
    endpoints.emplace_back(found.endpoint());
  }
  throw_if(error);
  return endpoints;
}

ssl::context tls_context() {
  ssl::context context(ssl::context::tls);
  SSL_CTX_set_min_proto_version(context.native_handle(), TLS1_2_VERSION);
  return context;
}

void check_file(const error_code& error, const std::string& what) {
  if (error) throw BadInput(what + " cannot be used: " + error.message());
}

}  // namespace

struct Socket::State {
  TimedStream plain;
  std::unique_ptr<ssl::stream<TimedStream&>> tls;
  bool awaits_handshake = false;

  void accept_handshake() {
    error_code error;
    if (std::exchange(awaits_handshake, false)) tls->handshake(ssl::stream_base::server, error);
    if (error) throw Unreachable(error.message());
  }
};

Socket::Socket(std::unique_ptr<State> state) : state_(std::move(state)) {}
Socket::Socket(Socket&& other) noexcept = default;
Socket::~Socket() = default;

Socket Socket::connect(const Address& address, const std::string& ca_file, double seconds,
                       const std::stop_token& stop) {
  Socket socket(std::make_unique<State>());
  State& state = *socket.state_;
  state.plain.stop = stop;
  socket.allow(seconds);
  error_code error;
  for (const Protocol::endpoint& endpoint : endpoints_of(address)) {
    error = state.plain.connect(endpoint);
    if (!error) break;
  }
  throw_if(error);
  if (!address.tls) return socket;
  ssl::context context = tls_context();
  check_file(ca_file.empty() ? context.set_default_verify_paths(error)
                             : context.load_verify_file(ca_file, error),
             "the certificate authority " + ca_file);
  state.tls = std::make_unique<ssl::stream<TimedStream&>>(state.plain, context);
  state.tls->set_verify_mode(ssl::verify_peer);
  state.tls->set_verify_callback(ssl::host_name_verification(address.host));
  SSL_set_tlsext_host_name(state.tls->native_handle(), address.host.c_str());
  throw_if(state.tls->handshake(ssl::stream_base::client, error));
  return socket;
}

void Socket::allow(double seconds) {
  state_->plain.deadline = Steady::now() + std::chrono::duration_cast<Steady::duration>(
                                               std::chrono::duration<double>(seconds));
}

size_t Socket::read(std::span<char> buffer) {
  state_->accept_handshake();
  error_code error;
  const asio::mutable_buffer bytes(buffer.data(), buffer.size());
  const size_t count =
      state_->tls ? state_->tls->read_some(bytes, error) : state_->plain.read_some(bytes, error);
  // HTTP states its lengths, so an end with no TLS farewell hides nothing.
  if (error != asio::error::eof && error != ssl::error::stream_truncated) throw_if(error);
  return count;
}

void Socket::write(std::string_view bytes) {
  state_->accept_handshake();
  error_code error;
  if (state_->tls) {
    asio::write(*state_->tls, asio::buffer(bytes), error);
  } else {
    asio::write(state_->plain, asio::buffer(bytes), error);
  }
  throw_if(error);
}

void Socket::finish() noexcept {
  error_code error;
  state_->plain.socket.shutdown(Protocol::socket::shutdown_send, error);
  std::array<char, 16 << 10> discarded{};
  while (!error) state_->plain.read_some(asio::buffer(discarded), error);
}

std::optional<uid_t> Socket::user() const {
  ucred peer{};
  socklen_t size = sizeof peer;
  Protocol::socket& socket = state_->plain.socket;
  error_code error;
  if (socket.local_endpoint(error).protocol().family() != AF_UNIX ||
      getsockopt(socket.native_handle(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0) {
    return {};
  }
  return peer.uid;
}

struct Listener::State {
  asio::basic_socket_acceptor<Protocol> acceptor{io()};
  std::unique_ptr<ssl::context> tls;
};

Listener::Listener(const Address& address, const std::string& certificate, const std::string& key)
    : address_(address), state_(std::make_unique<State>()) {
  error_code error;
  if (address.tls) {
    state_->tls = std::make_unique<ssl::context>(tls_context());
    check_file(state_->tls->use_certificate_chain_file(certificate, error),
               "the certificate " + certificate);
    check_file(state_->tls->use_private_key_file(key, ssl::context::pem, error), "the key " + key);
  }
  auto& acceptor = state_->acceptor;
  try {
    acceptor = {io(), endpoints_of(address).at(0)};
    acceptor.non_blocking(true);
  } catch (const boost::system::system_error& failure) {
    throw Unreachable("cannot listen on " + address.text() + ": " + failure.code().message());
  } catch (const Unreachable& failure) {
    throw Unreachable("cannot listen on " + address.text() + ": " + failure.what());
  }
  if (address.is_local()) return;
  asio::ip::tcp::endpoint bound;
  const Protocol::endpoint local = acceptor.local_endpoint();
  std::memcpy(bound.data(), local.data(), local.size());
  address_.port = bound.port();
}

Listener::~Listener() = default;

std::optional<Socket> Listener::accept(const std::stop_token& stop) {
  if (!becomes_ready(state_->acceptor.native_handle(), POLLIN)) return {};
  auto accepted = std::make_unique<Socket::State>();
  error_code error;
  if (state_->acceptor.accept(accepted->plain.socket, error) ||
      accepted->plain.socket.non_blocking(true, error)) {
    // With no descriptors left the listener stays ready, and asking again at once would spin.
    std::this_thread::sleep_for(std::chrono::milliseconds(glance_milliseconds));
    return {};
  }
  if (!address_.is_local()) accepted->plain.socket.set_option(asio::ip::tcp::no_delay(true), error);
  accepted->plain.stop = stop;
  if (state_->tls) {
    accepted->tls = std::make_unique<ssl::stream<TimedStream&>>(accepted->plain, *state_->tls);
    accepted->awaits_handshake = true;
  }
  return Socket(std::move(accepted));
}

}  // namespace fftune::client
