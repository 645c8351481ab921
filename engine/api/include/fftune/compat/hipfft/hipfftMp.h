/* hipFFT's interface for MPI, as libfftune_hipfft has it. */
#pragma once

#include "hipfftXt.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef enum hipfftMpCommType_t { HIPFFT_COMM_MPI = 0, HIPFFT_COMM_NONE = 1 } hipfftMpCommType;

/* `communicator` points to an MPI_Comm. Planning and executing are then collective. */
hipfftResult hipfftMpAttachComm(hipfftHandle plan, hipfftMpCommType type, void* communicator);

/* The same for a Fortran handle. It is fftune's own. */
hipfftResult hipfftExtMpAttachFortranComm(hipfftHandle plan, int communicator);

/* This rank's boxes, in C order. An upper corner is the first index that is left out. */
hipfftResult hipfftXtSetDistribution(hipfftHandle plan, int rank, const long long* inputLower,
                                     const long long* inputUpper, const long long* outputLower,
                                     const long long* outputUpper, const long long* inputStrides,
                                     const long long* outputStrides);

/* The formats of the input, in each direction, for calls that take pointers and no descriptors. */
hipfftResult hipfftXtSetSubformatDefault(hipfftHandle plan, hipfftXtSubFormat forward,
                                         hipfftXtSubFormat inverse);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
