// Which recipes are valid. A recipe that passes computes its problem and fits its device, whoever
// wrote it. Each check returns the first rule that is broken, as "rule_name: what is wrong".
#pragma once

#include <optional>
#include <string>

#include "engine/backend/device_info.hpp"
#include "engine/recipe/stages.hpp"

namespace fftune {

using Violation = std::optional<std::string>;

/// Whether the factors make up the problem, in an order that can be scheduled.
Violation check_decomposition(const Problem& problem, const Recipe& recipe);

/// Whether a pass's radices and knobs suit its geometry and the device.
Violation check_pass(const DeviceInfo& device, const Geometry& geometry, const Pass& pass);

/// Both of the above.
Violation check_recipe(const DeviceInfo& device, const Problem& problem, const Recipe& recipe);

/// The registers that a thread may have if `resident` blocks are to share a multiprocessor.
int register_cap(const DeviceInfo& device, int threads, int resident);

/// How many blocks share a multiprocessor.
int resident_blocks(const DeviceInfo& device, int threads, int64_t registers, int64_t shared_bytes);

}  // namespace fftune
