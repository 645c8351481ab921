#include "sharing/report/markup.hpp"

namespace fftune::sharing {

std::string escape_html(std::string_view text) {
  constexpr std::string_view special = "<>&\"'";
  std::string escaped;
  for (const char c : text) {
    if (special.find(c) != std::string_view::npos) {
      escaped += fmt::format("&#{};", static_cast<int>(c));
    } else {
      escaped += c;
    }
  }
  return escaped;
}

}  // namespace fftune::sharing
