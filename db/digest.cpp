#include "db/digest.hpp"

#include <fmt/format.h>

// The one-shot and EVP calls start all of OpenSSL, which takes milliseconds and adds an exit
// handler to the application. These do neither.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>

namespace fftune::db {

std::string digest(std::initializer_list<std::string_view> parts) {
  SHA256_CTX context;
  SHA256_Init(&context);
  for (const std::string_view part : parts) {
    const std::string length = std::to_string(part.size()) + ":";
    SHA256_Update(&context, length.data(), length.size());
    SHA256_Update(&context, part.data(), part.size());
  }
  std::array<unsigned char, SHA256_DIGEST_LENGTH> bytes{};
  SHA256_Final(bytes.data(), &context);
  return fmt::format("{:02x}", fmt::join(bytes.begin(), bytes.begin() + digest_length / 2, ""));
}

}  // namespace fftune::db
