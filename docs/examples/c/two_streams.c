/* Transforms that may overlap in time. Each stream has its own plan, and so its own work area. */
#include "example.h"

int main(void) {
  enum { n = 512 };
  hipStream_t streams[2];
  hipfftHandle plans[2];
  hipfftComplex* data[2];
  for (int i = 0; i < 2; ++i) {
    data[i] = zeroed(n * sizeof *data[i]);
    data[i][0].x = (float)i + 1;
    create_stream(&streams[i]);
    CHECK(hipfftPlan1d(&plans[i], n, HIPFFT_C2C, 1));
    CHECK(hipfftSetStream(plans[i], streams[i]));
  }

  for (int i = 0; i < 2; ++i) CHECK(hipfftExecC2C(plans[i], data[i], data[i], HIPFFT_FORWARD));

  for (int i = 0; i < 2; ++i) {
    wait_for(streams[i]);
    for (int k = 0; k < n; ++k) CHECK_NEAR(data[i][k].x, i + 1);
    CHECK(hipfftDestroy(plans[i]));
    release(data[i]);
  }
}
