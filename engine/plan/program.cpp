#include "engine/plan/program.hpp"

#include <fmt/core.h>

#include "engine/codegen/item.hpp"
#include "engine/problem/integers.hpp"
#include "engine/recipe/rules.hpp"

namespace fftune {
namespace {

/// HIP counts a grid's threads in 32 bits.
constexpr int64_t max_threads_per_launch = (int64_t{1} << 32) - 1;

bool fits_grid(const Schedule& schedule) {
  return std::all_of(schedule.passes.begin(), schedule.passes.end(), [](const ScheduledPass& pass) {
    const int64_t lines = pass.kernel.geometry.line_count();
    return lines <= max_lines_per_launch - pass.kernel.pass.tile &&
           ceil_div(lines, pass.kernel.pass.tile) * pass.kernel.pass.cluster *
                   pass.kernel.pass.threads <=
               max_threads_per_launch;
  });
}

/// The most transforms that can run at once, evened out over the chunks that this makes.
int64_t chunk_size(const Problem& problem, const Recipe& recipe, size_t work_limit) {
  const auto fits = [&](int64_t batch) {
    const Schedule schedule = make_schedule(problem, recipe, batch);
    return static_cast<size_t>(schedule.work_bytes) <= work_limit && fits_grid(schedule);
  };
  if (fits(problem.batch)) return problem.batch;
  if (!fits_grid(make_schedule(problem, recipe, 1))) {
    throw Error(Errc::invalid_argument, "one transform is too large for the grid of one launch");
  }
  if (!fits(1)) {
    throw Error(Errc::work_area,
                fmt::format("the recipe needs more than {} bytes of work area", work_limit));
  }
  int64_t good = 1;
  for (int64_t bad = problem.batch; bad - good > 1;) {
    const int64_t middle = good + (bad - good) / 2;
    (fits(middle) ? good : bad) = middle;
  }
  return ceil_div(problem.batch, ceil_div(problem.batch, good));
}

}  // namespace

int64_t Launch::bytes_moved() const {
  const Geometry& geometry = scheduled.kernel.geometry;
  int64_t in = lines * geometry.in.bytes();
  int64_t out = lines * geometry.out.bytes();
  for (const TileAxis& axis : geometry.axes) {
    in *= axis.extent_in();
    out *= axis.extent_out();
  }
  // The padding of a convolution is neither read nor written.
  const TileAxis& axis = geometry.axes.front();
  const auto unpadded = [&](int64_t bytes, Half half) {
    return bytes / axis.four_step_length *
           (half == Half::whole ? geometry.whole.length / 2 + 1 : geometry.whole.length);
  };
  return (geometry.whole.chirp_in ? unpadded(in, axis.half_in) : in) +
         (geometry.whole.chirp_out ? unpadded(out, axis.half_out) : out);
}

Program make_program(const DeviceInfo& device, const Problem& problem, const Recipe& recipe,
                     bool scaled, size_t work_limit) {
  if (const Violation broken = check_recipe(device, problem, recipe)) {
    throw Error(Errc::invalid_argument, "invalid recipe: " + *broken);
  }
  Program program{device, problem, {}};
  const auto add_chunks = [&](int64_t batch, int64_t repeats) {
    Schedule schedule = make_schedule(problem, recipe, batch);
    schedule.passes.back().kernel.scaled = scaled;
    program.work_bytes = std::max<size_t>(program.work_bytes, schedule.work_bytes);
    Chunks& chunks = program.chunks.emplace_back(Chunks{batch, repeats, {}});
    for (const ScheduledPass& pass : schedule.passes) {
      const int64_t lines = pass.kernel.geometry.line_count();
      chunks.launches.push_back(
          {pass, generate(device, pass.kernel), lines,
           ceil_div(lines, pass.kernel.pass.tile) * pass.kernel.pass.cluster});
    }
  };
  const int64_t chunk = chunk_size(problem, recipe, work_limit);
  add_chunks(chunk, problem.batch / chunk);
  if (problem.batch % chunk != 0) add_chunks(problem.batch % chunk, 1);
  return program;
}

size_t program_work_bytes(const Problem& problem, const Recipe& recipe, size_t work_limit) {
  return make_schedule(problem, recipe, chunk_size(problem, recipe, work_limit)).work_bytes;
}

}  // namespace fftune
