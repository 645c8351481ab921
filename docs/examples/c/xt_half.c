/* Half precision, which only the Xt calls can ask for. */
#include <stdint.h>

#include "example.h"

int main(void) {
  const uint16_t one = 0x3c00; /* As an IEEE half. */
  long long n = 128;
  uint16_t* data = zeroed(2 * n * sizeof *data);
  data[0] = one;

  hipfftHandle plan;
  size_t work_bytes;
  CHECK(hipfftCreate(&plan));
  CHECK(hipfftXtMakePlanMany(plan, 1, &n, NULL, 1, 0, HIP_C_16F, NULL, 1, 0, HIP_C_16F, 1,
                             &work_bytes, HIP_C_16F));
  CHECK(hipfftXtExec(plan, data, data, HIPFFT_FORWARD));
  wait_for(NULL);

  for (int k = 0; k < n; ++k) require(data[2 * k] == one, "a flat spectrum");
  CHECK(hipfftDestroy(plan));
  release(data);
}
