// The constant tables of a kernel. They share one buffer, and each is laid out in the order in
// which threads read it.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "engine/codegen/writer.hpp"
#include "fftune/problem.hpp"

namespace fftune {

struct Table {
  enum class Kind { twiddles, chirp, bluestein_spectrum, rader_spectrum, gather, scatter };

  struct Digit {
    int64_t extent;
    int64_t weight;

    bool operator==(const Digit&) const = default;
  };

  Kind kind = Kind::twiddles;
  int64_t length = 1;  ///< The order of the roots, or the length that is transformed.
  /// The digits of an entry's position, fastest first. Their weighted sum is its natural index.
  std::vector<Digit> digits{};
  std::vector<int> powers{1};  ///< Twiddles: one row of positions for each of these powers.
  Type type = Type::c2c;       ///< Bluestein's spectrum: of the transform that it serves.

  [[nodiscard]] int64_t positions() const;
  bool operator==(const Table&) const = default;
};

class Tables {
 public:
  explicit Tables(Precision precision) : precision_(precision) {}

  /// Adds the table unless it is there, and returns its name in the kernel.
  std::string use(const Table& table);

  /// Declares a pointer to each table, from the kernel's parameter `tables`.
  void declare(Writer& writer) const;

  [[nodiscard]] std::vector<std::byte> contents() const;

 private:
  [[nodiscard]] int64_t bytes(const Table& table) const;
  [[nodiscard]] std::string name(size_t index) const;

  Precision precision_;
  std::vector<Table> tables_;
};

}  // namespace fftune
