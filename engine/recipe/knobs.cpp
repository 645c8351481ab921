#include "engine/recipe/knobs.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

namespace fftune {
namespace {

template <auto member>
constexpr Knob::Field field_of() {
  using Value = std::remove_reference_t<decltype(std::declval<Pass&>().*member)>;
  return {std::is_enum_v<Value>         ? Knob::Form::choice
          : std::is_same_v<Value, bool> ? Knob::Form::flag
                                        : Knob::Form::number,
          [](const Pass& pass) { return static_cast<int>(pass.*member); },
          [](Pass& pass, int value) { pass.*member = static_cast<Value>(value); }};
}

constexpr int most_resident = 64;

constexpr auto exchange_choices = std::to_array<Knob::Choice>({
    {"in_place", "stages exchange values in place, in one layout of shared memory"},
    {"reorder", "each exchange has its own layout of shared memory"},
});

constexpr auto twiddle_choices = std::to_array<Knob::Choice>({
    {"table", "every twiddle is loaded from a table"},
    {"split", "some twiddles are loaded, and each other one is a product of two"},
    {"powers", "the twiddles w, w^2, w^4, ... are loaded, and the rest multiplied up"},
});

constexpr auto knob_table = std::to_array<Knob>({
    {.name = "tile",
     .field = field_of<&Pass::tile>(),
     .low = 1,
     .high = 1 << 16,
     .doubles = true,
     .neutral = {},
     .word = "tile",
     .meaning = "a block computes {} of these side by side"},
    {.name = "threads",
     .field = field_of<&Pass::threads>(),
     .low = 1,
     .high = 1 << 16,
     .neutral = {},
     .word = "threads",
     .meaning = "a block has {} threads",
     .device_limit = [](const DeviceInfo& device) { return device.threads_per_block; }},
    {.name = "exchange",
     .field = field_of<&Pass::exchange>(),
     .high = exchange_choices.size() - 1,
     .neutral = {},
     .choices = exchange_choices},
    {.name = "twiddles",
     .field = field_of<&Pass::twiddles>(),
     .high = twiddle_choices.size() - 1,
     .neutral = {},
     .choices = twiddle_choices},
    {.name = "staged_load",
     .field = field_of<&Pass::staged_load>(),
     .word = "stagedload",
     .meaning = "the tile is first copied to shared memory in address order"},
    {.name = "staged_store",
     .field = field_of<&Pass::staged_store>(),
     .word = "stagedstore",
     .meaning = "the tile is written from shared memory in address order"},
    {.name = "prefetch",
     .field = field_of<&Pass::prefetch>(),
     .word = "prefetch",
     .meaning = "each block prefetches a later block's input into the L2 cache",
     .device_limit = [](const DeviceInfo& device) -> int { return device.prefetches; }},
    {.name = "early_launch",
     .field = field_of<&Pass::early_launch>(),
     .word = "early",
     .meaning = "it is launched while the previous kernel ends, and waits for that one's results",
     .device_limit = [](const DeviceInfo& device) -> int { return device.launches_early; }},
    {.name = "resident",
     .field = field_of<&Pass::resident>(),
     .high = most_resident,
     .word = "resident",
     .meaning = "registers are capped so that {} blocks fit on a multiprocessor",
     .device_limit =
         [](const DeviceInfo& device) { return device.caps_registers ? most_resident : 0; }},
    {.name = "cluster",
     .field = field_of<&Pass::cluster>(),
     .low = 1,
     .high = max_cluster,
     .doubles = true,
     .neutral = 1,
     .word = "cluster",
     .meaning = "{} blocks share a tile, and the last stage reads the shared memory of all",
     .device_limit = [](const DeviceInfo& device) { return device.blocks_per_cluster; }},
    {.name = "lag",
     .field = field_of<&Pass::lag>(),
     .high = max_lag,
     .word = "lag",
     .meaning = "it trails the previous pass by {} bytes, in the same launch",
     .device_limit = [](const DeviceInfo& device) { return device.chains_passes ? max_lag : 0; }},
    {.name = "interleave",
     .field = field_of<&Pass::interleave>(),
     .word = "interleave",
     .meaning = "in the inner stages, neighbouring threads work on neighbouring transforms"},
});

}  // namespace

Pass Knob::with(Pass pass, int value) const {
  field.set(pass, value);
  return pass;
}

int Knob::highest(const DeviceInfo& device) const {
  return device_limit == nullptr ? high : std::min(high, device_limit(device));
}

std::span<const Knob> knobs() { return knob_table; }

}  // namespace fftune
