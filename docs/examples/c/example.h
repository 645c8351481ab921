/* Memory, streams and checks for the hipFFT examples: HIP's with -D__HIP_PLATFORM_AMD__, and
 * otherwise plain memory, for the host back end. */
#pragma once

#include <hipfft/hipfftXt.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Every status of hipFFT and HIP is 0 for success. */
#define CHECK(call) require((call) == 0, #call)
#define CHECK_NEAR(value, expected) require(fabs((double)(value) - (expected)) < 1e-3, #value)

static inline void require(int holds, const char* what) {
  if (holds) return;
  fprintf(stderr, "failed: %s\n", what);
  exit(1);
}

#ifdef __HIP_PLATFORM_AMD__
static inline void* zeroed(size_t bytes) {
  void* memory = NULL;
  CHECK(hipMallocManaged(&memory, bytes, hipMemAttachGlobal));
  return memset(memory, 0, bytes);
}
static inline void release(void* memory) { CHECK(hipFree(memory)); }
static inline void create_stream(hipStream_t* stream) { CHECK(hipStreamCreate(stream)); }
static inline void wait_for(hipStream_t stream) { CHECK(hipStreamSynchronize(stream)); }
#else
static inline void* zeroed(size_t bytes) { return calloc(bytes, 1); }
static inline void release(void* memory) { free(memory); }
static inline void create_stream(hipStream_t* stream) { *stream = NULL; }
static inline void wait_for(hipStream_t stream) { (void)stream; }
#endif
