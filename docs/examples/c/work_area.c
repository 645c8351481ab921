/* Two plans that run one after the other share one work area. */
#include "example.h"

int main(void) {
  const int lengths[] = {1 << 15, 1 << 16};
  hipfftHandle plans[2];
  size_t most = 0;
  for (int i = 0; i < 2; ++i) {
    size_t bytes;
    CHECK(hipfftCreate(&plans[i]));
    CHECK(hipfftSetAutoAllocation(plans[i], 0));
    CHECK(hipfftMakePlan1d(plans[i], lengths[i], HIPFFT_C2C, 1, &bytes));
    if (bytes > most) most = bytes;
  }

  void* work_area = most > 0 ? zeroed(most) : NULL;
  for (int i = 0; i < 2; ++i) {
    hipfftComplex* data = zeroed(lengths[i] * sizeof *data);
    data[0].x = 1;
    CHECK(hipfftSetWorkArea(plans[i], work_area));
    CHECK(hipfftExecC2C(plans[i], data, data, HIPFFT_FORWARD));
    wait_for(NULL);
    for (int k = 0; k < lengths[i]; ++k) CHECK_NEAR(data[k].x, 1);
    CHECK(hipfftDestroy(plans[i]));
    release(data);
  }
  release(work_area);
}
