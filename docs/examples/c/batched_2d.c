/* A batch of 2D transforms. With null embeds, the images are packed one after the other. */
#include "example.h"

int main(void) {
  enum { rows = 12, columns = 20, batch = 3, pixels = rows * columns };
  hipfftComplex* images = zeroed(batch * pixels * sizeof *images);
  hipfftComplex* spectra = zeroed(batch * pixels * sizeof *spectra);
  for (int b = 0; b < batch; ++b) images[b * pixels + columns].x = (float)b + 1; /* Row 1. */

  hipfftHandle plan;
  int n[] = {rows, columns};
  CHECK(hipfftPlanMany(&plan, 2, n, NULL, 1, 0, NULL, 1, 0, HIPFFT_C2C, batch));
  CHECK(hipfftExecC2C(plan, images, spectra, HIPFFT_FORWARD));
  wait_for(NULL);

  for (int i = 0; i < batch * pixels; ++i) {
    const int b = i / pixels, row = i % pixels / columns;
    CHECK_NEAR(spectra[i].y, -(b + 1) * sin(2 * M_PI * row / rows));
  }
  CHECK(hipfftDestroy(plan));
  release(images);
  release(spectra);
}
