/* Interleaved channels in, one padded row for each channel out. */
#include "example.h"

int main(void) {
  enum { samples = 64, channels = 4, pitch = 40 };
  float* frames = zeroed(samples * channels * sizeof *frames);
  hipfftComplex* spectra = zeroed(channels * pitch * sizeof *spectra);
  for (int i = 0; i < samples * channels; ++i) frames[i] = (float)(i % channels);

  hipfftHandle plan;
  int n = samples, inembed = samples, onembed = pitch;
  CHECK(hipfftPlanMany(&plan, 1, &n, &inembed, /*istride=*/channels, /*idist=*/1, &onembed,
                       /*ostride=*/1, /*odist=*/pitch, HIPFFT_R2C, channels));
  CHECK(hipfftExecR2C(plan, frames, spectra));
  wait_for(NULL);

  for (int channel = 0; channel < channels; ++channel) {
    CHECK_NEAR(spectra[channel * pitch].x, channel * samples);
  }
  CHECK(hipfftDestroy(plan));
  release(frames);
  release(spectra);
}
