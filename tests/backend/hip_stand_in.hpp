// A stand-in for the HIP runtime, on the real headers. It has two gfx90a devices, runs kernels that
// the host compiler built, and fails when told to.
#pragma once

#include <hip/hip_runtime_api.h>

#include <map>
#include <string>
#include <vector>

namespace fftune::test {

struct HipStandIn {
  int live_objects = 0;  ///< Allocations, modules and events.
  hipError_t last_error = hipSuccess;
  std::vector<std::pair<std::string, int>> calls;  ///< Each call, and the device current in it.
  std::map<std::string, hipError_t> failures;      ///< The next call of that name returns this.
};

HipStandIn& hip_stand_in();

}  // namespace fftune::test
