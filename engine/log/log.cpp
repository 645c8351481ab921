#include "engine/log/log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <set>

namespace fftune {
namespace {

constexpr std::array layer_names{"TRACE",    "BENCH", "PROFILE", "PLAN",
                                 "KERNELIO", "RTC",   "TUNING",  "GRAPH"};

const char* setting(const std::string& suffix) {
  const char* own = std::getenv(("FFTUNE_" + suffix).c_str());
  return own != nullptr ? own : std::getenv(("ROCFFT_" + suffix).c_str());
}

void write_whole(int file, std::string_view text) {
  static std::mutex mutex;  // A pipe takes long entries in parts.
  const std::lock_guard lock(mutex);
  while (!text.empty()) {
    const ssize_t written = write(file, text.data(), text.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) text.remove_prefix(written);
  }
}

int open_layer(size_t layer) {
  const char* path = setting(fmt::format("LOG_{}_PATH", layer_names.at(layer)));
  if (path == nullptr || *path == '\0') return STDERR_FILENO;
  const int file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (file >= 0) return file;
  warn_once(path, fmt::format("cannot log to {}: {}; using stderr", path, std::strerror(errno)));
  return STDERR_FILENO;
}

}  // namespace

unsigned detail::read_layer_mask() {
  const char* text = setting("LAYER");
  if (text == nullptr) return 0;
  char* end = nullptr;
  const long mask = std::strtol(text, &end, std::strpbrk(text, "xX") != nullptr ? 16 : 10);
  if (end[std::strspn(end, " \t\r\n")] == '\0' && mask >= 0) return static_cast<unsigned>(mask);
  warn_once("layer", "FFTUNE_LAYER is not a number from 0 to 255; nothing is logged");
  return 0;
}

void write_log(Layer layer, std::string entry) {
  static std::array<std::once_flag, layer_names.size()> opened;
  static std::array<int, layer_names.size()> files;
  const auto index = static_cast<size_t>(layer);
  std::call_once(opened.at(index), [&] { files.at(index) = open_layer(index); });
  write_whole(files.at(index), entry += '\n');
}

void warn_once(std::string_view subject, std::string_view message) {
  static std::mutex mutex;
  static auto* const warned = new std::set<std::string, std::less<>>;
  const std::lock_guard lock(mutex);
  if (warned->emplace(subject).second) {
    write_whole(STDERR_FILENO, fmt::format("fftune: warning: {}\n", message));
  }
}

}  // namespace fftune
