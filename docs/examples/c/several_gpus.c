/* A 3D round trip over three devices. Here they are all device 0, so it runs anywhere. */
#include "example.h"

int main(void) {
  enum { nx = 10, ny = 8, nz = 6, count = nx * ny * nz };
  static hipfftComplex host[count];
  int gpus[3] = {0, 0, 0};
  size_t work_bytes[3];
  hipfftHandle plan;
  hipLibXtDesc* data;
  for (int i = 0; i < count; ++i) host[i].x = (float)(i % 7);

  CHECK(hipfftCreate(&plan));
  CHECK(hipfftXtSetGPUs(plan, 3, gpus));
  CHECK(hipfftMakePlan3d(plan, nx, ny, nz, HIPFFT_C2C, work_bytes));
  CHECK(hipfftXtMalloc(plan, &data, HIPFFT_XT_FORMAT_INPLACE));
  CHECK(hipfftXtMemcpy(plan, data, host, HIPFFT_COPY_HOST_TO_DEVICE));
  CHECK(hipfftXtExecDescriptorC2C(plan, data, data, HIPFFT_FORWARD));
  /* Each device now holds a range of y, in data->descriptor->data[i]. */
  require(data->subFormat == HIPFFT_XT_FORMAT_INPLACE_SHUFFLED, "the format");
  CHECK(hipfftXtExecDescriptorC2C(plan, data, data, HIPFFT_BACKWARD));
  CHECK(hipfftXtMemcpy(plan, host, data, HIPFFT_COPY_DEVICE_TO_HOST));
  for (int i = 0; i < count; ++i) CHECK_NEAR(host[i].x / count, i % 7);

  CHECK(hipfftXtFree(data));
  CHECK(hipfftDestroy(plan));
  return 0;
}
