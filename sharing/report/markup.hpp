// HTML and SVG in which text stays text: a string can enter only by being escaped.
#pragma once

#include <fmt/core.h>

#include <string>
#include <type_traits>

namespace fftune::sharing {

struct Markup {
  std::string source;

  Markup& operator+=(const Markup& more) {
    source += more.source;
    return *this;
  }
};

std::string escape_html(std::string_view text);

/// Fills a literal template. Markup and numbers go in as they are, and all else is escaped.
template <size_t Size, class... Values>
Markup markup(const char (&pattern)[Size], const Values&... values) {
  [[maybe_unused]] const auto safe = []<class Value>(const Value& value) {
    if constexpr (std::is_same_v<Value, Markup>) {
      return std::string_view(value.source);
    } else if constexpr (std::is_arithmetic_v<Value>) {
      return value;
    } else {
      return escape_html(value);
    }
  };
  return {fmt::format(fmt::runtime(pattern), safe(values)...)};
}

}  // namespace fftune::sharing
