// Whether a record from elsewhere may be stored. No device is needed, so a node can pass on the
// results of hardware that it lacks. Planning checks the recipe against the device too.
#pragma once

#include <optional>
#include <string>

#include "db/merge.hpp"

namespace fftune::sharing {

inline constexpr size_t max_text_bytes = 1024;
inline constexpr size_t max_superseded = 10000;

/// What is wrong, if anything.
using Fault = std::optional<std::string>;

Fault find_fault(const db::Result& result);
/// Checks the stored id too.
Fault find_fault(const db::StoredResult& stored);
Fault find_fault(const db::Trial& trial);
Fault find_fault(const std::string& device, const std::string& problem);

}  // namespace fftune::sharing
