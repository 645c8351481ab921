// The calls of both vendors that fftune refuses. They are exported so that a preloaded library
// never lets one of its handles through to the vendor's.
#include "engine/api/c/entry.hpp"

namespace fftune::c {
namespace {

using CallbackType = VENDOR(XtCallbackType);

constexpr const char* callbacks = "callbacks";
constexpr const char* several_gpus = "plans over several GPUs";

}  // namespace

extern "C" {

Result VENDOR(XtSetCallback)(PlanId, void**, CallbackType, void**) {
  return unsupported(__func__, callbacks);
}

Result VENDOR(XtClearCallback)(PlanId, CallbackType) { return unsupported(__func__, callbacks); }

Result VENDOR(XtSetCallbackSharedSize)(PlanId, CallbackType, size_t) {
  return unsupported(__func__, callbacks);
}

Result VENDOR(XtSetGPUs)(PlanId, int, int*) { return unsupported(__func__, several_gpus); }

Result VENDOR(XtMalloc)(PlanId, Descriptor**, VENDOR(XtSubFormat)) {
  return unsupported(__func__, several_gpus);
}

Result VENDOR(XtMemcpy)(PlanId, void*, void*, VENDOR(XtCopyType)) {
  return unsupported(__func__, several_gpus);
}

Result VENDOR(XtFree)(Descriptor*) { return unsupported(__func__, several_gpus); }

Result VENDOR(XtSetWorkArea)(PlanId, void**) { return unsupported(__func__, several_gpus); }

Result VENDOR(XtExecDescriptor)(PlanId, Descriptor*, Descriptor*, int) {
  return unsupported(__func__, several_gpus);
}

Result VENDOR(XtExecDescriptorC2C)(PlanId, Descriptor*, Descriptor*, int) {
  return unsupported(__func__, several_gpus);
}

Result VENDOR(XtExecDescriptorR2C)(PlanId, Descriptor*, Descriptor*) {
  return unsupported(__func__, several_gpus);
}

Result VENDOR(XtExecDescriptorC2R)(PlanId, Descriptor*, Descriptor*) {
  return unsupported(__func__, several_gpus);
}

Result VENDOR(XtExecDescriptorZ2Z)(PlanId, Descriptor*, Descriptor*, int) {
  return unsupported(__func__, several_gpus);
}

Result VENDOR(XtExecDescriptorD2Z)(PlanId, Descriptor*, Descriptor*) {
  return unsupported(__func__, several_gpus);
}

Result VENDOR(XtExecDescriptorZ2D)(PlanId, Descriptor*, Descriptor*) {
  return unsupported(__func__, several_gpus);
}

}  // extern "C"
}  // namespace fftune::c
