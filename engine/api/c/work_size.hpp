// Size queries. A winner may land in the database between a query and the plan, so an answer is a
// promise: no later plan of that request in this process needs more.
#pragma once

#include "engine/api/c/request.hpp"
#include "engine/backend/backend.hpp"

namespace fftune::c {

/// The work area that a plan of this request needs on the current device. Compiles nothing.
size_t promise_work_bytes(const Request& request);

/// The least that has been promised for these variants, or no_limit.
size_t promised_work_bytes(const Device& device, const Variants& variants);

}  // namespace fftune::c
