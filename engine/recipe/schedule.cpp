#include "engine/recipe/schedule.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <tuple>

#include "engine/problem/integers.hpp"

namespace fftune {
namespace {

constexpr int64_t work_alignment = 256;

/// An array in natural order: the input, the output, or what lies between two runs.
struct View {
  Location location;
  Array array;
  bool writable;
};

enum class RunKind {
  ordinary,
  split_real,   ///< The factors of a real axis, which keep a little over half of the data.
  convolution,  ///< Bluestein over several passes, on a padded copy.
};

/// Consecutive passes, before and after which every axis is whole.
struct Run {
  RunKind kind;
  size_t begin;
  size_t end;
};

/// A factor of an axis, an axis that the run leaves alone, or the batch (axis = rank).
struct RunDigit {
  int axis = 0;
  int64_t length = 1;
  int64_t extent = 1;  ///< What is stored of it between passes.
  int64_t in_weight = 1;
  int64_t out_weight = 1;
  int pass = -1;
  int64_t from_stride = 0;
  int64_t middle_stride = 0;
  int64_t to_stride = 0;
};

int64_t stride_of(const Array& array, int axis) {
  return axis < std::ssize(array.strides) ? array.strides[axis] : array.distance;
}

/// Orders axes as the array does. A batch of one comes last, wherever its distance would put it.
int64_t nesting(const Array& array, int axis) {
  const bool lone_batch = axis == std::ssize(array.strides) && array.batch == 1;
  return lone_batch ? std::numeric_limits<int64_t>::max() : stride_of(array, axis);
}

std::vector<Run> find_runs(const Problem& problem, const Recipe& recipe) {
  std::vector<Run> runs;
  for (size_t i = 0; i < recipe.passes.size(); ++i) {
    const Factor& factor = recipe.passes[i].factors.front();
    RunKind kind = RunKind::ordinary;
    if (spans_passes(factor.method)) {
      kind = RunKind::convolution;
    } else if (is_real_axis(problem, factor.axis) && factor.length != problem.lengths.back()) {
      kind = RunKind::split_real;
    }
    if (!runs.empty() && runs.back().kind == kind &&
        (kind == RunKind::ordinary || recipe.passes[i - 1].factors.front().axis == factor.axis)) {
      runs.back().end = i + 1;
    } else {
      runs.push_back({kind, i, i + 1});
    }
  }
  return runs;
}

/// Where complex data waits between runs: in the caller's complex array if that has the precision
/// of the arithmetic and may be written, or else at the start of the work area.
View make_carrier(View view) {
  Array& array = view.array;
  const Precision precision = arithmetic(array.element.precision);
  if (array.element.precision == precision && view.writable) return view;
  view.location.memory = Memory::work;
  view.writable = true;
  array.element.precision = precision;
  std::exclusive_scan(array.extents.rbegin(), array.extents.rend(), array.strides.rbegin(),
                      int64_t{1}, std::multiplies<>());
  array.distance = product(array.extents);
  return view;
}

void merge_contiguous(std::vector<Dim>& dims) {
  for (size_t i = 0; i + 1 < dims.size();) {
    Dim& inner = dims[i];
    const Dim& outer = dims[i + 1];
    const auto follows = [&](int64_t step, int64_t next) { return step * inner.length == next; };
    if (follows(inner.in_stride, outer.in_stride) && follows(inner.out_stride, outer.out_stride) &&
        follows(inner.whole, outer.whole) &&
        std::equal(inner.partner.begin(), inner.partner.end(), outer.partner.begin(), follows)) {
      inner.length *= outer.length;
      dims.erase(dims.begin() + static_cast<int>(i) + 1);
    } else {
      ++i;
    }
  }
}

class RunScheduler {
 public:
  RunScheduler(const Problem& problem, const Recipe& recipe, Run run, View from, View to)
      : problem_(problem),
        recipe_(recipe),
        run_(run),
        from_(std::move(from)),
        to_(std::move(to)),
        rank_(static_cast<int>(problem.lengths.size())),
        middle_element_{arithmetic(problem.precision), false} {
    for (int axis = 0; axis < rank_; ++axis) add_digits(axis);
    digits_.push_back({.axis = rank_, .length = problem.batch, .extent = problem.batch});
    for (RunDigit& digit : digits_) {
      digit.from_stride = digit.in_weight * stride_of(from_.array, digit.axis);
      digit.to_stride = (run.kind == RunKind::convolution ? digit.in_weight : digit.out_weight) *
                        stride_of(to_.array, digit.axis);
    }
  }

  /// Appends the run's passes. Scratch space, if it needs any, starts at `scratch_offset`.
  void append_to(Schedule& schedule, int64_t scratch_offset) {
    if (run_.end - run_.begin > 1) {
      if (const int64_t bytes = place_middle(scratch_offset); bytes > 0) {
        schedule.work_bytes = std::max(schedule.work_bytes, scratch_offset + bytes);
      }
    }
    for (size_t pass = run_.begin; pass < run_.end; ++pass) {
      schedule.passes.push_back(
          {{.geometry = geometry(pass), .pass = recipe_.passes[pass], .descending = pass % 2 == 1},
           pass == run_.begin ? from_.location : middle_,
           pass + 1 == run_.end ? to_.location : middle_});
    }
  }

 private:
  void add_digits(int axis) {
    const size_t first = digits_.size();
    int64_t length = 1;
    for (size_t pass = run_.begin; pass < run_.end; ++pass) {
      for (const Factor& factor : recipe_.passes[pass].factors) {
        if (factor.axis != axis || factor.method == Method::conv_backward) continue;
        digits_.push_back({axis, factor.length, factor.length, 1, length, static_cast<int>(pass)});
        length *= factor.length;
      }
    }
    if (digits_.size() == first) {
      const int64_t extent = from_.array.extents[axis];
      digits_.push_back({.axis = axis, .length = extent, .extent = extent});
      return;
    }
    for (size_t i = first; i < digits_.size(); ++i) {
      digits_[i].in_weight = length / (digits_[i].out_weight * digits_[i].length);
    }
    if (is_real_axis(problem_, axis) && run_.kind != RunKind::convolution) {
      RunDigit& halved = problem_.type == Type::r2c ? digits_[first] : digits_.back();
      halved.extent = halved.length / 2 + 1;
    }
  }

  /// Whether a pass may reverse digits in place: it must hold all the digits that move.
  [[nodiscard]] bool reverses_in_place(size_t pass) const {
    return std::all_of(digits_.begin(), digits_.end(), [&](const RunDigit& digit) {
      return digit.in_weight * digit.out_weight == 1 || digit.pass == static_cast<int>(pass);
    });
  }

  /// Chooses where data lies between the run's passes, and returns the scratch bytes for it.
  int64_t place_middle(int64_t scratch_offset) {
    const bool aliased = from_.location == to_.location ||
                         (in_place(problem_) && from_.location.memory != Memory::work &&
                          to_.location.memory != Memory::work);
    const auto try_view = [&](const View& view, size_t moving_pass, int64_t RunDigit::*stride) {
      if (run_.kind != RunKind::ordinary || view.array.element != middle_element_) return false;
      if (!view.writable || (aliased && !reverses_in_place(moving_pass))) return false;
      middle_ = view.location;
      for (RunDigit& digit : digits_) digit.middle_stride = digit.*stride;
      return true;
    };
    if (try_view(to_, run_.begin, &RunDigit::to_stride) ||
        try_view(from_, run_.end - 1, &RunDigit::from_stride)) {
      return 0;
    }
    middle_ = {Memory::work, scratch_offset};
    return pack_middle() * middle_element_.bytes();
  }

  int64_t pack_middle() {
    const bool like_input = run_.kind == RunKind::convolution || problem_.type == Type::c2r;
    const auto position = [&](const RunDigit* digit) {
      return std::tuple(nesting(like_input ? from_.array : to_.array, digit->axis), -digit->axis,
                        like_input ? digit->in_weight : digit->out_weight);
    };
    std::vector<RunDigit*> order;
    for (RunDigit& digit : digits_) order.push_back(&digit);
    std::sort(order.begin(), order.end(),
              [&](auto* a, auto* b) { return position(a) < position(b); });
    int64_t elements = 1;
    for (RunDigit* digit : order) {
      digit->middle_stride = elements;
      elements *= digit->extent;
    }
    return elements;
  }

  /// The digits that a pass transforms, in the order of its factors.
  [[nodiscard]] std::vector<size_t> tile_digits(size_t pass) const {
    if (recipe_.passes[pass].factors.front().method == Method::conv_backward) {
      pass = run_.begin + (run_.end - 1 - pass);
    }
    std::vector<size_t> held;
    for (const Factor& factor : recipe_.passes[pass].factors) {
      size_t i = 0;
      while (digits_[i].axis != factor.axis || digits_[i].pass != static_cast<int>(pass) ||
             std::count(held.begin(), held.end(), i) != 0) {
        ++i;
      }
      held.push_back(i);
    }
    return held;
  }

  // A factor is twiddled after its transform by the digits still to come. r2c twiddles before, by
  // the digits already done, so that no twiddle meets an index that is being mirrored.
  void add_four_step(TileAxis& axis, size_t slot, size_t own, Method method,
                     std::vector<Dim>& dims) const {
    const RunDigit& digit = digits_[own];
    const bool by_done = run_.kind == RunKind::split_real && problem_.type == Type::r2c;
    const int64_t others = by_done ? digit.out_weight : digit.in_weight;
    if (others == 1) return;
    axis.four_step =
        by_done || method == Method::conv_backward ? FourStep::before : FourStep::after;
    axis.four_step_length = others * digit.length;
    for (size_t i = 0; i < digits_.size(); ++i) {
      if (digits_[i].axis != digit.axis || (by_done ? i >= own : i <= own)) continue;
      dims[i].partner.at(slot) = by_done ? digits_[i].out_weight : digits_[i].in_weight;
    }
  }

  void add_whole_axis(Geometry& geometry, size_t pass, std::vector<Dim>& dims) const {
    const Factor& factor = recipe_.passes[pass].factors.front();
    const bool convolution = run_.kind == RunKind::convolution;
    const bool reads = pass == run_.begin && (convolution || problem_.type == Type::c2r);
    const bool writes = pass + 1 == run_.end && (convolution || problem_.type == Type::r2c);
    if (!reads && !writes && factor.method != Method::conv_middle) return;
    WholeAxis& whole = geometry.whole;
    whole.length = problem_.lengths[factor.axis];
    whole.in_unit = reads ? from_.array.strides[factor.axis] : 0;
    whole.out_unit = writes ? to_.array.strides[factor.axis] : 0;
    whole.chirp_in = reads && convolution;
    whole.chirp_out = writes && convolution;
    if (is_real_axis(problem_, factor.axis)) whole.type = problem_.type;
    if (reads && whole.type == Type::c2r) geometry.axes[0].half_in = Half::whole;
    if (writes && whole.type == Type::r2c) geometry.axes[0].half_out = Half::whole;
    for (size_t i = 0; i < digits_.size(); ++i) {
      const RunDigit& digit = digits_[i];
      if (digit.axis != factor.axis) continue;
      dims[i].whole = writes && !convolution ? digit.out_weight : digit.in_weight;
      if (!convolution && digit.out_weight == 1) whole.halved_factor = digit.length;
      if (factor.method == Method::conv_middle) whole.padded.push_back(digit.length);
    }
  }

  [[nodiscard]] Geometry geometry(size_t pass) const {
    const bool first = pass == run_.begin;
    const bool last = pass + 1 == run_.end;
    Geometry geometry{first ? from_.array.element : middle_element_,
                      last ? to_.array.element : middle_element_, middle_element_.precision};
    std::vector<Dim> dims;
    for (const RunDigit& digit : digits_) {
      dims.push_back({digit.extent, first ? digit.from_stride : digit.middle_stride,
                      last ? digit.to_stride : digit.middle_stride});
    }
    const std::vector<size_t> held = tile_digits(pass);
    geometry.axes.resize(held.size());
    for (size_t slot = 0; slot < held.size(); ++slot) {
      add_four_step(geometry.axes[slot], slot, held[slot],
                    recipe_.passes[pass].factors[slot].method, dims);
    }
    if (run_.kind != RunKind::convolution) {
      if (geometry.in.real) geometry.axes.front().half_out = Half::factor;
      if (geometry.out.real) geometry.axes.back().half_in = Half::factor;
    }
    if (run_.kind != RunKind::ordinary) add_whole_axis(geometry, pass, dims);
    for (size_t slot = 0; slot < held.size(); ++slot) {
      geometry.axes[slot].dim = dims[held[slot]];
      geometry.axes[slot].dim.length = digits_[held[slot]].length;
    }
    for (size_t i = 0; i < dims.size(); ++i) {
      if (dims[i].length > 1 && std::count(held.begin(), held.end(), i) == 0) {
        geometry.lines.push_back(dims[i]);
      }
    }
    std::stable_sort(geometry.lines.begin(), geometry.lines.end(), [](const Dim& a, const Dim& b) {
      return std::min(a.in_stride, a.out_stride) < std::min(b.in_stride, b.out_stride);
    });
    if (problem_.batch == 1) geometry.lines.push_back(dims.back());
    merge_contiguous(geometry.lines);
    return geometry;
  }

  const Problem& problem_;
  const Recipe& recipe_;
  Run run_;
  View from_;
  View to_;
  int rank_;
  Element middle_element_;
  Location middle_;
  std::vector<RunDigit> digits_;
};

}  // namespace

Schedule make_schedule(const Problem& problem, const Recipe& recipe) {
  return make_schedule(problem, recipe, problem.batch);
}

Schedule make_schedule(const Problem& problem, const Recipe& recipe, int64_t batch) {
  Problem chunk = problem;
  chunk.batch = batch;
  const std::vector<Run> runs = find_runs(chunk, recipe);
  const View input{{Memory::input},
                   input_array(chunk),
                   may_overwrite_input(problem) && !input_array(problem).may_overlap()};
  const View output{{Memory::output}, output_array(chunk), true};
  const View carrier =
      runs.size() > 1 ? make_carrier(problem.type == Type::c2r ? input : output) : output;
  Schedule schedule;
  if (carrier.location.memory == Memory::work) schedule.work_bytes = carrier.array.span_bytes();
  const int64_t scratch_offset = round_up(schedule.work_bytes, work_alignment);
  for (size_t i = 0; i < runs.size(); ++i) {
    RunScheduler(chunk, recipe, runs[i], i == 0 ? input : carrier,
                 i + 1 == runs.size() ? output : carrier)
        .append_to(schedule, scratch_offset);
  }
  return schedule;
}

}  // namespace fftune
