// How to compute a problem: numbers and enumerators, never text that reaches a compiler.
//
// A recipe cuts each axis into factors and deals the factors out to passes. A pass is one kernel,
// unless it is chained to others. Twiddles, chirps, real processing and buffers all follow from
// that (see schedule.hpp).
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fftune {

using std::int64_t;

inline constexpr int max_radix = 64;
inline constexpr int max_radices = 8;
inline constexpr int max_factors = 4;
inline constexpr int max_cluster = 16;
inline constexpr int max_passes = 24;  ///< Of a leg.
inline constexpr int max_legs = 24;
inline constexpr int max_chain = 5;  ///< Passes in one launch.
inline constexpr int max_lag = 1 << 28;

/// Each has a row in methods.cpp.
enum class Method {
  direct,     ///< Butterflies whose radices multiply to the length.
  rader,      ///< A prime, by a convolution in the tile. The radices multiply to length - 1.
  bluestein,  ///< Any length, by a convolution in the tile. They multiply to the padded length.
  // Bluestein over several passes, for an axis padded to f1 ... fm:
  conv_forward,   ///< f1 to fm-1, on the way to the spectrum.
  conv_middle,    ///< fm: forward, the product with the kernel's spectrum, and backward.
  conv_backward,  ///< fm-1 back to f1.
  /// In place of conv_middle, and m may then be 1. The axis is open: no kernel of the recipe knows
  /// its length, so they serve all the lengths that can be padded alike.
  conv_open,
};

enum class Exchange {
  in_place,  ///< One layout of shared memory for all stages: one barrier each, few registers.
  reorder,   ///< A layout for each exchange: two barriers each, fewer bank conflicts.
};

enum class Twiddles {
  table,   ///< Every twiddle is loaded.
  split,   ///< About 2 sqrt(radix) are loaded, and the rest are one product each.
  powers,  ///< w, w^2, w^4, ... are loaded, and the rest are multiplied up.
};

struct Factor {
  int axis = 0;
  int64_t length = 1;
  Method method = Method::direct;
  std::vector<int> radices{};

  // NOLINTNEXTLINE(modernize-use-nullptr): it objects to the implied comparison with 0
  auto operator<=>(const Factor&) const = default;
};

/// Each field after the factors is a knob, and has a row in knobs.cpp.
struct Pass {
  std::vector<Factor> factors{};  ///< Transformed in this order.
  int tile = 1;                   ///< Transforms that a block computes side by side.
  int threads = 1;
  Exchange exchange = Exchange::in_place;
  Twiddles twiddles = Twiddles::powers;
  bool staged_load = false;   ///< Copy the tile to shared memory in address order first.
  bool staged_store = false;  ///< Write the tile from shared memory in address order.
  bool prefetch = false;      ///< Ask the L2 cache for the tile that this multiprocessor gets next.
  bool early_launch = false;  ///< Start while the stream's previous kernel ends, and wait for it.
  int resident = 0;           ///< Cap registers so that this many blocks fit. 0: no cap.
  /// Blocks that share the tile, each holding an equal range of the last radix's digit. The last
  /// stage reads the others' shared memory.
  int cluster = 1;
  /// Run in the launch of the previous pass, this many bytes behind it (see chain.hpp).
  int lag = 0;
  /// Between the first stage and the last, neighbouring threads take neighbouring lines. They then
  /// read the same entry of each table, and Rader's permutation sends them to different banks.
  bool interleave = false;

  // NOLINTNEXTLINE(modernize-use-nullptr): it objects to the implied comparison with 0
  auto operator<=>(const Pass&) const = default;
};

/// How a pipeline is divided into legs (see pipeline/legs.hpp).
struct Grouping {
  std::vector<int> sizes{};  ///< How many axes each leg takes, on the way to the spectrum.
  /// The last of those legs also multiplies and comes back. Otherwise it is two legs.
  bool turns = false;
  /// Of a convolution's transforms, for each of its axes. Other pipelines state their own.
  std::vector<int64_t> lengths{};
  /// The legs take the axes from the first on, and not from the last, so a filter turns in rows.
  bool rows_last = false;

  bool operator==(const Grouping&) const = default;
};

struct Recipe {
  std::vector<Pass> passes{};
  // A plain transform's has neither of these.
  Grouping grouping{};
  std::vector<int> legs{};  ///< How many of the passes each leg takes.

  bool operator==(const Recipe&) const = default;
};

/// Canonical JSON: equal values give equal text.
std::string to_json(const Recipe& recipe);
std::string to_json(const Pass& pass);

/// These check form and ranges only; rules.hpp checks the rest. Unknown fields are errors, since a
/// recipe from a later release must not be run as something else.
Recipe parse_recipe(std::string_view json);
Pass parse_pass(std::string_view json);

/// One short line, for progress and logs.
std::string summary(const Recipe& recipe);

}  // namespace fftune
