/* The calls of cuFFTMp that libfftune_cufft has. */
#pragma once

#include "cufftXt.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum cufftMpCommType_t { CUFFT_COMM_MPI = 0, CUFFT_COMM_NONE = 1 } cufftMpCommType;

/* `communicator` points to an MPI_Comm. Planning and executing are then collective. */
cufftResult cufftMpAttachComm(cufftHandle plan, cufftMpCommType type, void* communicator);

/* This rank's boxes, in C order. An upper corner is the first index that is left out. */
cufftResult cufftXtSetDistribution(cufftHandle plan, int rank, const long long* inputLower,
                                   const long long* inputUpper, const long long* outputLower,
                                   const long long* outputUpper, const long long* inputStrides,
                                   const long long* outputStrides);

/* The formats of the input, in each direction, for calls that take pointers and no descriptors. */
cufftResult cufftXtSetSubformatDefault(cufftHandle plan, cufftXtSubFormat forward,
                                       cufftXtSubFormat inverse);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
