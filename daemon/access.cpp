#include "daemon/access.hpp"

#include <unistd.h>

#include <algorithm>

#include "client/protocol.hpp"
#include "db/digest.hpp"

namespace fftune::daemon {
namespace {

/// Digests are compared, so that the time this takes says nothing of a token.
bool is_among(const std::string& token, const std::vector<std::string>& tokens) {
  const std::string given = db::digest({token});
  return std::any_of(tokens.begin(), tokens.end(),
                     [&](const std::string& known) { return db::digest({known}) == given; });
}

}  // namespace

void require_right(const Settings& settings, const Caller& caller, Right needed) {
  using client::Refusal;
  namespace status = client::status;
  if (needed == Right::none) return;
  if (caller.user && (needed == Right::read || *caller.user == 0 || *caller.user == geteuid())) {
    return;
  }
  if (caller.token.empty()) {
    throw caller.user
        ? Refusal(status::forbidden, "the daemon is another user's, so this needs its write token")
        : Refusal(status::unauthorized, "this needs a token, and none was sent");
  }
  if (is_among(caller.token, settings.write_tokens)) return;
  if (!is_among(caller.token, settings.read_tokens)) {
    throw Refusal(status::unauthorized, "the token is wrong");
  }
  if (needed == Right::write) throw Refusal(status::forbidden, "the token is read-only");
}

}  // namespace fftune::daemon
