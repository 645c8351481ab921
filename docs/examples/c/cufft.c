/* cuFFT's interface on the host back end. On a GPU, the data comes from cudaMalloc. */
#include <cufft.h>

int main(void) {
  cufftComplex data[4][8] = {{{3, 0}}};
  cufftHandle plan;
  if (cufftPlan2d(&plan, 4, 8, CUFFT_C2C) != CUFFT_SUCCESS) return 1;
  if (cufftExecC2C(plan, data[0], data[0], CUFFT_FORWARD) != CUFFT_SUCCESS) return 1;
  cufftDestroy(plan);
  return data[3][7].x == 3 ? 0 : 1;
}
