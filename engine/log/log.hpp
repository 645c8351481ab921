// The log layers. FFTUNE_LAYER (or ROCFFT_LAYER) is read once, when a layer is first asked about.
#pragma once

#include <fmt/core.h>

#include <string_view>

namespace fftune {

enum class Layer { trace, bench, profile, plan, kernel_io, rtc, tuning, graph };

namespace detail {
unsigned read_layer_mask();
}

inline bool logs(Layer layer) {
  static const unsigned mask = detail::read_layer_mask();
  return (mask >> static_cast<unsigned>(layer) & 1U) != 0;
}

/// Appends a newline, and writes the whole with one system call, so that threads and processes that
/// share a file never cut into each other's entries.
void write_log(Layer layer, std::string entry);

/// Its arguments are evaluated only if the layer is on.
#define FFTUNE_LOG(layer, ...)                                                   \
  (::fftune::logs(::fftune::Layer::layer)                                        \
       ? ::fftune::write_log(::fftune::Layer::layer, ::fmt::format(__VA_ARGS__)) \
       : void())

/// Writes to stderr, once in the life of the process for each `subject`.
void warn_once(std::string_view subject, std::string_view message);

}  // namespace fftune
