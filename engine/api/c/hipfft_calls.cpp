// What hipFFT has and cuFFT lacks, or spells another way.
#include "engine/api/c/entry.hpp"

namespace fftune::c {

extern "C" {

Result hipfftExtPlanScaleFactor(PlanId plan, double scale) {
  const auto body = [&] { handle_of(plan)->set_scale(scale); };
  return enter(__func__, body, "plan", number_of(plan), "scale", scale);
}

Result hipfftGetVersion(int* version) {
  return enter(__func__, [&] {
    required(version, "version") =
        10000 * hipfftVersionMajor + 100 * hipfftVersionMinor + hipfftVersionPatch;
  });
}

Result hipfftGetProperty(hipfftLibraryPropertyType type, int* value) {
  const auto body = [&] {
    constexpr std::array parts{hipfftVersionMajor, hipfftVersionMinor, hipfftVersionPatch};
    if (static_cast<size_t>(type) >= parts.size())
      throw Refusal(Status::invalid_value, "no such property");
    required(value, "value") = parts.at(type);
  };
  return enter(__func__, body, "type", static_cast<int>(type));
}

Result hipfftExtMpAttachFortranComm(PlanId plan, int communicator) {
  const auto body = [&] {
    handle_of(plan)->set_team(
        [&](TeamPlan& team) { team.attach(distributed::mpi().from_fortran(communicator)); });
  };
  return enter(__func__, body, "plan", number_of(plan), "communicator", communicator);
}

}  // extern "C"
}  // namespace fftune::c
