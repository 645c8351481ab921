// A kernel's name, as a profiler shows it, is a list of fields that say what the kernel does.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "engine/recipe/geometry.hpp"

namespace fftune {

inline constexpr std::string_view kernel_name_prefix = "fftune_";

std::string kernel_name(const Kernel& kernel);

struct NameField {
  std::string field;
  std::string meaning;
};

/// Spells out every field of a name. Throws on one that no kernel has.
std::vector<NameField> explain_kernel_name(std::string_view name);

}  // namespace fftune
