// Problems that several tests go through.
#pragma once

#include <vector>

#include "engine/backend/device_info.hpp"
#include "engine/problem/problem.hpp"
#include "engine/recipe/recipe.hpp"

namespace fftune::test {

std::vector<std::string> workload_files();
std::vector<Problem> workload_problems();

struct PassSample {
  const char* kind;
  Problem problem;
  Recipe recipe;
};

/// Small recipes that between them have every kind of pass and every knob that the device has.
std::vector<PassSample> every_kind_of_pass(const DeviceInfo& device);

}  // namespace fftune::test
