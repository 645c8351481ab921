// What cuFFT has and hipFFT lacks, or spells another way.
#include "engine/api/c/entry.hpp"

namespace fftune::c {
namespace {

constexpr const char* plan_properties = "plan properties";
constexpr const char* undocumented = "cuFFT's undocumented calls";

}  // namespace

extern "C" {

Result cufftGetVersion(int* version) {
  return enter(__func__, [&] { required(version, "version") = CUFFT_VERSION; });
}

Result cufftGetProperty(libraryPropertyType type, int* value) {
  const auto body = [&] {
    constexpr std::array parts{CUFFT_VER_MAJOR, CUFFT_VER_MINOR, CUFFT_VER_PATCH};
    int& result = required(value, "value");
    if (static_cast<size_t>(type) >= parts.size())
      throw Refusal(Status::invalid_type, "no such property");
    result = parts.at(type);
  };
  return enter(__func__, body, "type", static_cast<int>(type));
}

Result cufftSetPlanPropertyInt64(PlanId, cufftProperty, long long) {
  return unsupported(__func__, plan_properties);
}

Result cufftGetPlanPropertyInt64(PlanId, cufftProperty, long long*) {
  return unsupported(__func__, plan_properties);
}

Result cufftResetPlanProperty(PlanId, cufftProperty) {
  return unsupported(__func__, plan_properties);
}

Result cufftXtSetJITCallback(PlanId, const char*, const void*, size_t, cufftXtCallbackType,
                             void**) {
  return unsupported(__func__, "callbacks");
}

Result cufftXtQueryPlan(PlanId, void*, cufftXtQueryType) {
  return unsupported(__func__, "a single 1D transform over several GPUs");
}

Result cufftXtSetWorkAreaPolicy(PlanId, cufftXtWorkAreaPolicy, size_t*) {
  return unsupported(__func__, "work area policies");
}

// cuFFT exports these two, and declares them in no header.
Result cufftDebug() { return unsupported(__func__, undocumented); }

Result cufftXtMakePlanGuru64() { return unsupported(__func__, undocumented); }

}  // extern "C"
}  // namespace fftune::c
