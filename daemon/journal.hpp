#pragma once

#include <cstdio>
#include <string>

namespace fftune::daemon {

/// One line on standard error, where systemd collects it.
inline void journal(const std::string& event) {
  std::fputs(("fftuned: " + event + "\n").c_str(), stderr);
}

}  // namespace fftune::daemon
