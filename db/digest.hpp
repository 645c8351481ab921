#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace fftune::db {

inline constexpr size_t digest_length = 32;

/// The first 128 bits, in hex, of the SHA-256 of the parts, each preceded by its length and a
/// colon.
std::string digest(std::initializer_list<std::string_view> parts);

}  // namespace fftune::db
