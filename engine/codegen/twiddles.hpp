// The pointwise products of a stage.
#pragma once

#include "engine/codegen/context.hpp"

namespace fftune {

/// Multiplies v[r] by w^(r k), where k is made of the digits that the factor has transformed.
void write_stage_twiddles(const StageContext& context, const Item& item);

/// The twiddle between two factors of one axis, on the first `count` values.
void write_four_step_twiddles(const StageContext& context, const Item& item, int count);

/// v = conj(v * spectrum), so that a forward transform of it is the inverse of the product.
void write_spectrum_product(const StageContext& context, const Item& item);

}  // namespace fftune
