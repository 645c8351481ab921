// The calls that execute a plan, and that say where and with what.
#include "engine/api/c/entry.hpp"

namespace fftune::c {
namespace {

using Real = VENDOR(Real);
using Complex = VENDOR(Complex);
using DoubleReal = VENDOR(DoubleReal);
using DoubleComplex = VENDOR(DoubleComplex);

Result execute(const char* function, PlanId plan, void* input, void* output, int direction,
               std::optional<Expected> expected) {
  const auto body = [&] { handle_of(plan)->execute(input, output, direction, expected); };
  return enter(function, body, "plan", number_of(plan), "input", input, "output", output,
               "direction", direction);
}

}  // namespace

extern "C" {

Result VENDOR(SetAutoAllocation)(PlanId plan, int autoAllocate) {
  const auto body = [&] { handle_of(plan)->set_auto_allocation(autoAllocate != 0); };
  return enter(__func__, body, "plan", number_of(plan), "autoAllocate", autoAllocate);
}

Result VENDOR(SetWorkArea)(PlanId plan, void* workArea) {
  const auto body = [&] { handle_of(plan)->set_work_area(workArea); };
  return enter(__func__, body, "plan", number_of(plan), "workArea", workArea);
}

Result VENDOR(SetStream)(PlanId plan, VendorStream stream) {
  const auto body = [&] { handle_of(plan)->set_stream(stream); };
  return enter(__func__, body, "plan", number_of(plan), "stream", stream);
}

Result VENDOR(ExecC2C)(PlanId plan, Complex* input, Complex* output, int direction) {
  return execute(__func__, plan, input, output, direction, {{Type::c2c, Precision::f32}});
}

Result VENDOR(ExecR2C)(PlanId plan, Real* input, Complex* output) {
  return execute(__func__, plan, input, output, -1, {{Type::r2c, Precision::f32}});
}

Result VENDOR(ExecC2R)(PlanId plan, Complex* input, Real* output) {
  return execute(__func__, plan, input, output, 1, {{Type::c2r, Precision::f32}});
}

Result VENDOR(ExecZ2Z)(PlanId plan, DoubleComplex* input, DoubleComplex* output, int direction) {
  return execute(__func__, plan, input, output, direction, {{Type::c2c, Precision::f64}});
}

Result VENDOR(ExecD2Z)(PlanId plan, DoubleReal* input, DoubleComplex* output) {
  return execute(__func__, plan, input, output, -1, {{Type::r2c, Precision::f64}});
}

Result VENDOR(ExecZ2D)(PlanId plan, DoubleComplex* input, DoubleReal* output) {
  return execute(__func__, plan, input, output, 1, {{Type::c2r, Precision::f64}});
}

Result VENDOR(XtExec)(PlanId plan, void* input, void* output, int direction) {
  return execute(__func__, plan, input, output, direction, std::nullopt);
}

}  // extern "C"
}  // namespace fftune::c
