/* hipFFT's interface for several processes. Each call returns HIPFFT_NOT_SUPPORTED. */
#pragma once

#include "hipfftXt.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum hipfftMpCommType_t { HIPFFT_COMM_MPI = 0, HIPFFT_COMM_NONE = 1 } hipfftMpCommType;

hipfftResult hipfftMpAttachComm(hipfftHandle, hipfftMpCommType, void*);
hipfftResult hipfftXtSetDistribution(hipfftHandle, int, const long long*, const long long*,
                                     const long long*, const long long*, const long long*,
                                     const long long*);
hipfftResult hipfftXtSetSubformatDefault(hipfftHandle, hipfftXtSubFormat, hipfftXtSubFormat);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
