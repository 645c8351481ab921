/* Real to complex and back in place, with the 1/n folded into the second plan. */
#include "example.h"

int main(void) {
  enum { n = 100 };
  /* In place, the row has room for its n/2 + 1 complex terms. */
  hipfftDoubleComplex* spectrum = zeroed((n / 2 + 1) * sizeof *spectrum);
  double* signal = (double*)spectrum;
  for (int j = 0; j < n; ++j) signal[j] = j % 7;

  hipfftHandle forward, inverse;
  size_t work_bytes;
  CHECK(hipfftPlan1d(&forward, n, HIPFFT_D2Z, 1));
  CHECK(hipfftCreate(&inverse));
  CHECK(hipfftExtPlanScaleFactor(inverse, 1.0 / n));
  CHECK(hipfftMakePlan1d(inverse, n, HIPFFT_Z2D, 1, &work_bytes));
  CHECK(hipfftExecD2Z(forward, signal, spectrum));
  CHECK(hipfftExecZ2D(inverse, spectrum, signal));
  wait_for(NULL);

  for (int j = 0; j < n; ++j) CHECK_NEAR(signal[j], j % 7);
  CHECK(hipfftDestroy(forward));
  CHECK(hipfftDestroy(inverse));
  release(spectrum);
}
