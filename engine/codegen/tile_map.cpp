#include "engine/codegen/tile_map.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "engine/codegen/banks.hpp"
#include "engine/problem/integers.hpp"
#include "engine/recipe/rules.hpp"

namespace fftune {
namespace {

constexpr int transaction_bytes = 128;
constexpr int64_t sampled_transactions = 6;

/// The digits of a stretch of stages that transform factors `first` to `last`. The other factors
/// are single digits. In a cluster they are those of one block's part.
std::vector<Digit> digits_of(const Geometry& geometry, const Pass& pass, int first, int last) {
  std::vector<Digit> digits;
  const int axes = static_cast<int>(geometry.axes.size());
  for (int axis = 0; axis < axes; ++axis) {
    const TileAxis& shape = geometry.axes[axis];
    const Factor& factor = pass.factors[axis];
    const int parts = axis + 1 == axes ? pass.cluster : 1;
    if (axis < first || axis > last) {
      digits.push_back({axis, shape.extent(axis < first ? Side::out : Side::in) / parts});
      continue;
    }
    int64_t before = 1;
    for (int i = 0; i < std::ssize(factor.radices); ++i) {
      const int64_t after = product(factor.radices) / (before * factor.radices[i]);
      const bool shared = i + 1 == std::ssize(factor.radices);
      digits.push_back({axis,
                        kept_values(shape, factor, i) / (shared ? parts : 1),
                        {shared ? after : after / parts,
                         convolves(factor.method) || shape.returns ? after : before},
                        before});
      before *= factor.radices[i];
    }
  }
  digits.push_back({axes, pass.tile});
  return digits;
}

std::vector<int> address_order(const Geometry& geometry, const std::vector<Digit>& digits,
                               Side side, int without = -1) {
  const auto address = [&](int index) {
    const Digit& digit = digits[index];
    const Dim& dim = digit.axis < std::ssize(geometry.axes) ? geometry.axes[digit.axis].dim
                                                            : geometry.lines.front();
    return digit.weight[side] * std::abs(dim.stride[side]);
  };
  std::vector<int> order(digits.size());
  std::iota(order.begin(), order.end(), 0);
  std::erase(order, without);
  std::stable_sort(order.begin(), order.end(),
                   [&](int a, int b) { return address(a) < address(b); });
  return order;
}

/// Neighbouring threads read neighbours in the filter's array.
void order_by_array(const Geometry& geometry, MappedStage& stage) {
  std::ranges::stable_sort(stage.order, {}, [&](int index) {
    const Digit& digit = stage.digits[index];
    const Dim& dim = digit.axis < std::ssize(geometry.axes) ? geometry.axes[digit.axis].dim
                                                            : geometry.lines.front();
    const int64_t step = digit.frequency * geometry.turn_step(dim);
    return step == 0 ? std::numeric_limits<int64_t>::max() : step;
  });
}

/// Maps the stages between two natural exchanges.
void map_stretch(const Geometry& geometry, const Pass& pass, std::span<MappedStage> stretch,
                 bool starts_pass, bool middle_as_output) {
  const int axes = static_cast<int>(geometry.axes.size());
  const bool copy = stretch.front().copies();
  const int first = copy ? (starts_pass ? 0 : axes) : stretch.front().factor;
  const auto digits = digits_of(geometry, pass, first,
                                copy ? -1 : std::ranges::max(stretch, {}, &Stage::factor).factor);
  for (MappedStage& stage : stretch) {
    stage.digits = digits;
    if (!copy) {
      const auto own = std::find_if(digits.begin(), digits.end(),
                                    [&](const Digit& digit) { return digit.axis == stage.factor; });
      stage.active = static_cast<int>(own - digits.begin()) + stage.digit;
    }
    const bool opens = &stage == &stretch.front();
    const bool closes = &stage == &stretch.back();
    const bool output = opens ? closes && !starts_pass : closes || middle_as_output;
    stage.order = address_order(geometry, digits, output ? Side::out : Side::in, stage.active);
    if (geometry.returns() && stage.turns() && !opens && !closes) order_by_array(geometry, stage);
    const bool inner = !(starts_pass && opens) && stage.exchange_bytes > 0;
    if (pass.interleave && inner) {
      std::stable_partition(stage.order.begin(), stage.order.end(),
                            [&](int index) { return digits[index].axis == axes; });
    }
  }
}

/// Collects the accesses that one layout has to serve, and finds it.
class LayoutFinder {
 public:
  LayoutFinder(const Geometry& geometry, const Pass& pass, const MappedStage& writer, bool real)
      : threads_(pass.threads),
        layout_{writer.natural_after, real},
        element_bytes_(Element{geometry.precision, real}.bytes()) {
    dims_ = layout_.natural ? digits_of(geometry, pass, writer.factor + 1, -1) : writer.digits;
    for (const Digit& digit : dims_) problem_.extents.push_back(digit.extent);
    problem_.banks = transaction_bytes / element_bytes_;
    problem_.orders = {address_order(geometry, dims_, Side::in),
                       address_order(geometry, dims_, Side::out)};
  }

  void add(const MappedStage& stage, Side side) {
    if (!layout_.natural) {
      // Another block's memory is read in sectors, so there neighbouring threads need neighbours.
      if (stage.gathers()) problem_.orders.clear();
      problem_.orders.push_back(stage.order);
      problem_.orders.back().push_back(stage.active);
    }
    const int64_t lanes = std::min<int64_t>(stage.items, threads_);
    const int64_t groups = ceil_div(lanes, problem_.banks);
    const int64_t samples = std::min(groups, sampled_transactions);
    for (int64_t sample = 0; sample < samples; ++sample) {
      const int64_t first = sample * groups / samples * problem_.banks;
      Transaction& transaction = problem_.transactions.emplace_back();
      for (int64_t item = first; item < std::min(first + problem_.banks, lanes); ++item) {
        transaction.push_back(coordinates(stage, item, side));
      }
    }
  }

  SharedLayout find(TileMap& map, int64_t max_bytes, int exchanges) {
    problem_.max_size = max_bytes / element_bytes_;
    const BankLayout found = avoid_conflicts(problem_);
    map.tile_bytes = std::max(map.tile_bytes, found.size * element_bytes_);
    map.conflicts += found.conflicts * exchanges;
    layout_.strides = found.strides;
    return layout_;
  }

 private:
  [[nodiscard]] std::vector<int> coordinates(const MappedStage& stage, int64_t item,
                                             Side side) const {
    std::vector<int> result(dims_.size());
    for (const int index : stage.order) {
      const Digit& digit = stage.digits[index];
      const int64_t value = item % digit.extent;
      item /= digit.extent;
      result[layout_.natural ? digit.axis : index] +=
          static_cast<int>(layout_.natural ? value * stage.weight(index, side) : value);
    }
    return result;
  }

  int threads_;
  SharedLayout layout_;
  int element_bytes_;
  std::vector<Digit> dims_;
  BankProblem problem_;
};

/// Padding may not cost a resident block while there are few of them.
int64_t padding_limit(const DeviceInfo& device, const Geometry& geometry, const Pass& pass,
                      const Stages& stages) {
  const int64_t dense = dense_shared_bytes(geometry, pass, stages);
  const int resident =
      pass.resident > 0
          ? pass.resident
          : resident_blocks(device, pass.threads, needed_registers(geometry, pass, stages), dense);
  int64_t limit = device.shared_per_multiprocessor / std::max(resident, 1) - device.shared_reserved;
  if (resident >= 4) limit = std::max(limit, dense + dense / 8);
  limit = std::min<int64_t>({limit, dense + dense / 4 + 512, device.shared_per_block});
  return std::max(limit / 16 * 16, dense) - term_zero_bytes(geometry, pass);
}

TileMap map_with(const Geometry& geometry, const Pass& pass, const Stages& stages,
                 int64_t max_bytes, bool middle_as_output) {
  TileMap map;
  for (const Stage& stage : stages) map.stages.push_back({stage});
  const size_t count = stages.size();
  for (size_t begin = 0, end = 1; begin < count; ++end) {
    if (end < count && !stages[end - 1].natural_after) continue;
    map_stretch(geometry, pass, std::span(map.stages).subspan(begin, end - begin), begin == 0,
                middle_as_output);
    begin = end;
  }
  for (size_t writer = 0; writer + 1 < count;) {
    size_t last = writer + 1;
    while (last + 1 < count && !stages[last].moves) ++last;
    const bool real = (writer == 0 && pass.staged_load && geometry.holds_reals(Side::in)) ||
                      (last + 1 == count && pass.staged_store && geometry.holds_reals(Side::out));
    LayoutFinder finder(geometry, pass, map.stages[writer], real);
    for (size_t i = writer; i < last; ++i) {
      finder.add(map.stages[i], Side::out);
      finder.add(map.stages[i + 1], Side::in);
    }
    const SharedLayout layout = finder.find(map, max_bytes, static_cast<int>(last - writer));
    for (; writer < last; ++writer) {
      map.stages[writer].layout.out = map.stages[writer + 1].layout.in = layout;
    }
  }
  return map;
}

}  // namespace

int64_t MappedStage::weight(int index, Side side) const {
  const Digit& other = digits[index];
  const bool done = other.axis < factor || (other.axis == factor && side == Side::out);
  return other.weight[done ? Side::out : Side::in];
}

int64_t MappedStage::tile_items() const {
  int64_t count = 1;
  for (const int index : order) count *= digits[index].extent;
  return count;
}

TileMap map_tile(const DeviceInfo& device, const Geometry& geometry, const Pass& pass) {
  const Stages stages = outline(geometry, pass);
  const int64_t max_bytes = padding_limit(device, geometry, pass, stages);
  TileMap map = map_with(geometry, pass, stages, max_bytes, false);
  const bool conflict_free = map.conflicts <= static_cast<double>(stages.size() - 1);
  if (conflict_free || stages.size() < 3) return map;
  TileMap other = map_with(geometry, pass, stages, max_bytes, true);
  return other.conflicts < map.conflicts ? other : map;
}

MappedStage map_input_copy(const Geometry& geometry, const Pass& pass) {
  MappedStage stage;
  map_stretch(geometry, pass, {&stage, 1}, true, false);
  return stage;
}

}  // namespace fftune
