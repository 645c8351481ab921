// What can be tuned of a transform over ranks, and how the choice is stored.
//
// It is a row of the results table. Its problem and its family are both a key such as
// c2c:f32:512x512x512:ranks=64:pencils, and its recipe is such as
// {"decomposition":"pencil","exchange":"collective"}. c2r has the key of r2c, which it mirrors.
#pragma once

#include <optional>

#include "engine/backend/device_info.hpp"
#include "engine/distributed/box.hpp"

namespace fftune::distributed {

inline constexpr int max_ranks = 1 << 17;

/// How data is cut between the caller's input and output: along one axis, or along two.
enum class Decomposition { slab, pencil };
enum class Messaging { collective, point_to_point };

struct Strategy {
  Decomposition decomposition = Decomposition::slab;
  Messaging messaging = Messaging::collective;

  bool operator==(const Strategy&) const = default;
};

inline constexpr std::array<Strategy, 4> strategies{{
    {Decomposition::slab, Messaging::collective},
    {Decomposition::slab, Messaging::point_to_point},
    {Decomposition::pencil, Messaging::collective},
    {Decomposition::pencil, Messaging::point_to_point},
}};

std::string_view name(Decomposition decomposition);
std::string_view name(Messaging messaging);
std::string summary(const Strategy& strategy);
std::string to_json(const Strategy& strategy);
Strategy parse_strategy(std::string_view json);

/// How many axes the caller's boxes cut: one, two or three.
enum class Cut { slabs, pencils, bricks };
inline constexpr std::array<std::string_view, 3> cut_names{"slabs", "pencils", "bricks"};

struct StrategyKey {
  Problem problem;  ///< Only its type, precision and lengths count.
  int ranks;
  Cut cut;
};

std::string to_token(const StrategyKey& key);

/// Whether a stored problem is meant as such a key.
bool is_strategy_key(std::string_view text);
StrategyKey parse_strategy_key(std::string_view text);

/// The winner in this process's databases.
std::optional<Strategy> stored_strategy(const DeviceInfo& device, const StrategyKey& key);

}  // namespace fftune::distributed
