#pragma once

#include "engine/codegen/context.hpp"

namespace fftune {

/// Writes one stage, with the barriers that it needs. `thread` and `block` are the kernel's own.
void write_stage(const StageContext& context, Worker worker, const Index& block);

}  // namespace fftune
