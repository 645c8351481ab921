/* A complex transform in place: one tone becomes one peak. */
#include "example.h"

int main(void) {
  enum { n = 256, tone = 5 };
  hipfftComplex* data = zeroed(n * sizeof *data);
  for (int j = 0; j < n; ++j) {
    data[j].x = (float)cos(2 * M_PI * tone * j / n);
    data[j].y = (float)sin(2 * M_PI * tone * j / n);
  }

  hipfftHandle plan;
  CHECK(hipfftPlan1d(&plan, n, HIPFFT_C2C, 1));
  CHECK(hipfftExecC2C(plan, data, data, HIPFFT_FORWARD));
  wait_for(NULL);

  for (int k = 0; k < n; ++k) CHECK_NEAR(data[k].x, k == tone ? n : 0);
  CHECK(hipfftDestroy(plan));
  release(data);
}
