// Who may do what.
#pragma once

#include <sys/types.h>

#include "daemon/settings.hpp"

namespace fftune::daemon {

enum class Right { none, read, write };

struct Caller {
  std::optional<uid_t> user;  ///< Known on the Unix socket only.
  std::string token;
};

/// Throws a Refusal unless the caller has the right. On the Unix socket anyone may read, and root
/// and the daemon's own user may write. All else takes a token.
void require_right(const Settings& settings, const Caller& caller, Right needed);

}  // namespace fftune::daemon
