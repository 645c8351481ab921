// How a stage reads and writes its values. At the two ends of a factor this is where the index is
// padded and chirped (Bluestein), permuted (Rader) or mirrored (real data).
#pragma once

#include <string>

#include "engine/codegen/context.hpp"

namespace fftune {

/// The value after a butterfly's last stands for Rader's term 0.
inline int term_zero(const StageContext& context) { return context.stage.radix; }

/// The index along its factor that value r is read from or written to.
Index read_index(const StageContext& context, const Item& item, int r);
Index write_index(const StageContext& context, const Item& item, int r);

/// How many of an item's values can be other than padding.
int live_values(const StageContext& context, const Item& item, bool writing);

/// The type of what the stage reads, in the source.
std::string_view read_type(const StageContext& context);

/// Loads value r, as it is stored, into `raw`.
void read_value(const StageContext& context, const Item& item, int r, const std::string& raw);

/// Turns `raw` into the complex number `value`.
void unpack_value(const StageContext& context, const Item& item, int r, const std::string& raw,
                  const std::string& value);

/// Takes value r out of a convolution's conjugated form, and off its chirp.
void finish_convolution(const StageContext& context, const Item& item, int r);

void write_value(const StageContext& context, const Item& item, int r, const std::string& value);

}  // namespace fftune
