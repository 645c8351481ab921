#include "engine/pipeline/planning.hpp"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "engine/planner/algorithm.hpp"
#include "engine/planner/decompositions.hpp"
#include "engine/planner/recipe_cost.hpp"
#include "fftune/choice.hpp"

namespace fftune::planning {
namespace {

using pipeline::Design;

/// An outline that is modelled this much slower than the best is not worth a trial.
constexpr double outline_reach = 1.7;

struct Part {
  Task task;
  Recipe recipe;
};

std::vector<Part> parts_of(const Computation& computation, const Recipe& recipe) {
  if (const Problem* problem = computation.plain()) return {{*problem, recipe}};
  Design design = design_of(*computation.pipeline(), recipe);
  std::vector<Part> parts;
  for (size_t i = 0; i < design.recipes.size(); ++i) {
    parts.push_back({std::move(design.itinerary.legs[i].task), std::move(design.recipes[i])});
  }
  return parts;
}

Violation check_legs(const Computation& computation, const Recipe& recipe) {
  const pipeline::Description* pipeline = computation.pipeline();
  if (pipeline == nullptr) {
    if (recipe.legs.empty() && recipe.grouping == Grouping{}) return {};
    return "legs_fit_the_pipeline: a plain transform has no legs";
  }
  if (std::ranges::count(groupings(*pipeline), recipe.grouping) == 0) {
    return "legs_fit_the_pipeline: it cannot be divided into these";
  }
  const size_t legs = make_itinerary(*pipeline, recipe.grouping).legs.size();
  if (legs == recipe.legs.size()) return {};
  return fmt::format("legs_fit_the_pipeline: it has {}, and the recipe {}", legs,
                     recipe.legs.size());
}

template <class Check>
Violation check_parts(const Computation& computation, const Recipe& recipe, const Check& check) {
  if (Violation broken = check_legs(computation, recipe)) return broken;
  for (const Part& part : parts_of(computation, recipe)) {
    if (Violation broken = check(part.task, part.recipe)) return broken;
  }
  return {};
}

Recipe with_leg(Recipe recipe, const Recipe& leg) {
  recipe.passes.insert(recipe.passes.end(), leg.passes.begin(), leg.passes.end());
  recipe.legs.push_back(static_cast<int>(leg.passes.size()));
  return recipe;
}

struct Outline {
  Recipe recipe;
  double seconds = 0;
};

/// The best combinations of its legs' decompositions, fastest first. Empty if a leg has none.
std::vector<Outline> outlines_of(const DeviceInfo& device, const pipeline::Description& pipeline,
                                 const Grouping& grouping, int breadth) {
  std::vector<Outline> found{{{.grouping = grouping}}};
  for (const pipeline::Leg& leg : make_itinerary(pipeline, grouping).legs) {
    std::vector<Outline> longer;
    for (const Decomposition& way : decompositions(device, leg.task, breadth, no_limit)) {
      for (const Outline& start : found) {
        longer.push_back({with_leg(start.recipe, way.recipe), start.seconds + way.seconds});
      }
    }
    keep_cheapest(longer, size_t{2} * breadth, [](const Outline& each) { return each.seconds; });
    found = std::move(longer);
  }
  return found;
}

}  // namespace

Violation check_decomposition(const Computation& computation, const Recipe& recipe) {
  return check_parts(computation, recipe, fftune::check_decomposition);
}

Violation check_recipe(const DeviceInfo& device, const Computation& computation,
                       const Recipe& recipe) {
  return check_parts(computation, recipe, [&](const Task& task, const Recipe& own) {
    return fftune::check_recipe(device, task, own);
  });
}

Problem representative(Problem problem) {
  constexpr int significant_bits = 3;
  if (problem.type == Type::c2c) problem.direction = Direction::forward;
  const int bits = std::bit_width(static_cast<uint64_t>(problem.batch));
  const bool rows = problem.input.distance >= problem.input.strides.front() &&
                    problem.output.distance >= problem.output.strides.front();
  if (rows && bits > significant_bits) problem.batch &= int64_t{-1} << (bits - significant_bits);
  return problem;
}

Recipe default_recipe(const DeviceInfo& device, const Computation& computation, size_t work_limit) {
  if (const Problem* problem = computation.plain()) {
    return fftune::default_recipe(device, representative(*problem), work_limit,
                                  {.chains = work_limit == no_limit});
  }
  const Design design = default_design(device, *computation.pipeline(), work_limit);
  Recipe recipe{.grouping = design.grouping};
  for (const Recipe& leg : design.recipes) recipe = with_leg(std::move(recipe), leg);
  return recipe;
}

std::vector<Recipe> outlines(const DeviceInfo& device, const Computation& computation,
                             int breadth) {
  std::vector<Recipe> recipes;
  if (const Problem* problem = computation.plain()) {
    for (Decomposition& found : decompositions(device, *problem, breadth, no_limit)) {
      recipes.push_back(std::move(found.recipe));
    }
    return recipes;
  }
  const pipeline::Description& pipeline = *computation.pipeline();
  double reach = INFINITY;
  for (const Grouping& grouping : likeliest_groupings(device, pipeline, breadth)) {
    for (Outline& outline : outlines_of(device, pipeline, grouping, breadth)) {
      reach = std::min(reach, outline_reach * outline.seconds);
      if (outline.seconds <= reach) recipes.push_back(std::move(outline.recipe));
    }
  }
  return recipes;
}

std::vector<Kernel> kernels(const Computation& computation, const Recipe& recipe) {
  std::vector<Kernel> all;
  for (Part& part : parts_of(computation, recipe)) {
    part.task.passes_before = all.size();
    for (ScheduledPass& scheduled : make_schedule(part.task, part.recipe).passes) {
      all.push_back(std::move(scheduled.kernel));
    }
  }
  return all;
}

std::vector<Chain> chains(const Computation& computation, const Recipe& recipe) {
  std::vector<Chain> all;
  size_t before = 0;
  for (const Part& part : parts_of(computation, recipe)) {
    for (const Chain& chain : make_schedule(part.task, part.recipe).chains) {
      all.emplace_back(chain).first += before;
    }
    before += part.recipe.passes.size();
  }
  return all;
}

size_t least_work_bytes(const Computation& computation, const Recipe& recipe) {
  if (const Problem* problem = computation.plain()) {
    return fftune::least_work_bytes(*problem, recipe);
  }
  const Design design = design_of(*computation.pipeline(), recipe);
  size_t bytes = design.itinerary.carrier_bytes;
  for (size_t i = 0; i < design.recipes.size(); ++i) {
    // A leg has no chunks, and keeps its chains whatever the limit.
    const size_t own = make_schedule(design.itinerary.legs[i].task, design.recipes[i]).work_bytes;
    if (own > 0) bytes = std::max(bytes, leg_work_offset(design.itinerary) + own);
  }
  return bytes;
}

double estimate_seconds(const DeviceInfo& device, const Computation& computation,
                        const Recipe& recipe) {
  double seconds = 0;
  for (const Part& part : parts_of(computation, recipe)) {
    seconds += fftune::estimate_seconds(device, part.task, part.recipe);
  }
  return seconds;
}

Design design_of(const pipeline::Description& pipeline, const Recipe& recipe) {
  Design design{make_itinerary(pipeline, recipe.grouping), {}, recipe.grouping};
  auto next = recipe.passes.begin();
  for (const int passes : recipe.legs) {
    design.recipes.push_back({{next, next + passes}});
    next += passes;
  }
  return design;
}

}  // namespace fftune::planning
