// An application holds a number and never an address, so a handle that is stale or was never made
// is an error and not a crash. Numbers start at 1, and come round again only after 2^31 plans.
#pragma once

#include "engine/api/c/handle.hpp"

namespace fftune::c {

int add_handle(std::shared_ptr<Handle> handle);

/// These throw for a number that is not in the table.
std::shared_ptr<Handle> find_handle(std::intptr_t number);
void remove_handle(std::intptr_t number);

}  // namespace fftune::c
