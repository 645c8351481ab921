#pragma once

#include <vector>

#include "engine/codegen/butterfly.hpp"
#include "engine/codegen/item.hpp"
#include "engine/codegen/tables.hpp"

namespace fftune {

/// What the parts of the generator share while they write one stage.
///
/// In the source, an item's values are read into `x<round>[r]` as they are stored, and computed in
/// `v[r]`. Reading is kept free of arithmetic so that all of a thread's loads are in flight at
/// once.
struct StageContext {
  Writer& writer;
  Tables& tables;
  std::vector<Butterfly>& butterflies;
  const DeviceInfo& device;
  const Kernel& kernel;
  const MappedStage& stage;
  bool reads_global;
  bool writes_global;

  [[nodiscard]] bool is_copy() const { return stage.factor < 0; }
  [[nodiscard]] const Factor& factor() const { return kernel.pass.factors[stage.factor]; }
  [[nodiscard]] const TileAxis& axis() const { return kernel.geometry.axes[stage.factor]; }
  [[nodiscard]] bool uses(Method method) const { return !is_copy() && factor().method == method; }

  [[nodiscard]] int kept() const { return kept_values(axis(), factor(), stage.digit); }
  /// A real butterfly reads all of its values and keeps half; one that ends in reals, the reverse.
  [[nodiscard]] int values_read() const {
    return is_copy() || axis().half_out == Half::factor ? stage.radix : kept();
  }
  [[nodiscard]] int values_written() const {
    return is_copy() || axis().half_in == Half::factor ? stage.radix : kept();
  }
};

}  // namespace fftune
