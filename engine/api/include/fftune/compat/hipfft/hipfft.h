/* hipFFT's interface, as libfftune_hipfft has it. */
#pragma once

#include <stddef.h>

#if defined(__HIP_PLATFORM_AMD__) || defined(__HIP_PLATFORM_HCC__) || defined(__HIP__)
#include <hip/hip_complex.h>
#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
#else
/* A program without HIP, as on the host back end, gets types with the layout of HIP's. */
typedef struct {
  float x, y;
} __attribute__((aligned(8))) hipComplex;
typedef struct {
  double x, y;
} __attribute__((aligned(16))) hipDoubleComplex;
typedef struct ihipStream_t* hipStream_t;
typedef enum hipDataType {
  HIP_R_32F = 0,
  HIP_R_64F = 1,
  HIP_R_16F = 2,
  HIP_C_32F = 4,
  HIP_C_64F = 5,
  HIP_C_16F = 6,
  HIP_R_16BF = 14,
  HIP_C_16BF = 15
} hipDataType;
#endif

#define hipfftVersionMajor 1
#define hipfftVersionMinor 0
#define hipfftVersionPatch 18

#define HIPFFT_FORWARD (-1)
#define HIPFFT_BACKWARD 1

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct hipfftHandle_t* hipfftHandle;
typedef float hipfftReal;
typedef double hipfftDoubleReal;
typedef hipComplex hipfftComplex;
typedef hipDoubleComplex hipfftDoubleComplex;

typedef enum hipfftResult_t {
  HIPFFT_SUCCESS = 0,
  HIPFFT_INVALID_PLAN = 1,
  HIPFFT_ALLOC_FAILED = 2,
  HIPFFT_INVALID_TYPE = 3,
  HIPFFT_INVALID_VALUE = 4,
  HIPFFT_INTERNAL_ERROR = 5,
  HIPFFT_EXEC_FAILED = 6,
  HIPFFT_SETUP_FAILED = 7,
  HIPFFT_INVALID_SIZE = 8,
  HIPFFT_UNALIGNED_DATA = 9,
  HIPFFT_INCOMPLETE_PARAMETER_LIST = 10,
  HIPFFT_INVALID_DEVICE = 11,
  HIPFFT_PARSE_ERROR = 12,
  HIPFFT_NO_WORKSPACE = 13,
  HIPFFT_NOT_IMPLEMENTED = 14,
  HIPFFT_NOT_SUPPORTED = 16
} hipfftResult;

typedef enum hipfftType_t {
  HIPFFT_C2C = 0x29,
  HIPFFT_R2C = 0x2a,
  HIPFFT_C2R = 0x2c,
  HIPFFT_Z2Z = 0x69,
  HIPFFT_D2Z = 0x6a,
  HIPFFT_Z2D = 0x6c
} hipfftType;

typedef enum hipfftLibraryPropertyType_t {
  HIPFFT_MAJOR_VERSION = 0,
  HIPFFT_MINOR_VERSION = 1,
  HIPFFT_PATCH_LEVEL = 2
} hipfftLibraryPropertyType;

/* Create a handle and make its plan. Lengths are in C order. With a null embed, that side is
 * packed, and its stride and distance are ignored. */
hipfftResult hipfftPlan1d(hipfftHandle* plan, int nx, hipfftType type, int batch);
hipfftResult hipfftPlan2d(hipfftHandle* plan, int nx, int ny, hipfftType type);
hipfftResult hipfftPlan3d(hipfftHandle* plan, int nx, int ny, int nz, hipfftType type);
hipfftResult hipfftPlanMany(hipfftHandle* plan, int rank, int* n, int* inembed, int istride,
                            int idist, int* onembed, int ostride, int odist, hipfftType type,
                            int batch);

/* The same in two steps, with settings in between. A handle is made once. */
hipfftResult hipfftCreate(hipfftHandle* plan);
hipfftResult hipfftMakePlan1d(hipfftHandle plan, int nx, hipfftType type, int batch,
                              size_t* workSize);
hipfftResult hipfftMakePlan2d(hipfftHandle plan, int nx, int ny, hipfftType type, size_t* workSize);
hipfftResult hipfftMakePlan3d(hipfftHandle plan, int nx, int ny, int nz, hipfftType type,
                              size_t* workSize);
hipfftResult hipfftMakePlanMany(hipfftHandle plan, int rank, int* n, int* inembed, int istride,
                                int idist, int* onembed, int ostride, int odist, hipfftType type,
                                int batch, size_t* workSize);
hipfftResult hipfftMakePlanMany64(hipfftHandle plan, int rank, long long* n, long long* inembed,
                                  long long istride, long long idist, long long* onembed,
                                  long long ostride, long long odist, hipfftType type,
                                  long long batch, size_t* workSize);
hipfftResult hipfftDestroy(hipfftHandle plan);

/* Bytes of work area. No later plan with the same arguments needs more. */
hipfftResult hipfftEstimate1d(int nx, hipfftType type, int batch, size_t* workSize);
hipfftResult hipfftEstimate2d(int nx, int ny, hipfftType type, size_t* workSize);
hipfftResult hipfftEstimate3d(int nx, int ny, int nz, hipfftType type, size_t* workSize);
hipfftResult hipfftEstimateMany(int rank, int* n, int* inembed, int istride, int idist,
                                int* onembed, int ostride, int odist, hipfftType type, int batch,
                                size_t* workSize);
hipfftResult hipfftGetSize1d(hipfftHandle plan, int nx, hipfftType type, int batch,
                             size_t* workSize);
hipfftResult hipfftGetSize2d(hipfftHandle plan, int nx, int ny, hipfftType type, size_t* workSize);
hipfftResult hipfftGetSize3d(hipfftHandle plan, int nx, int ny, int nz, hipfftType type,
                             size_t* workSize);
hipfftResult hipfftGetSizeMany(hipfftHandle plan, int rank, int* n, int* inembed, int istride,
                               int idist, int* onembed, int ostride, int odist, hipfftType type,
                               int batch, size_t* workSize);
hipfftResult hipfftGetSizeMany64(hipfftHandle plan, int rank, long long* n, long long* inembed,
                                 long long istride, long long idist, long long* onembed,
                                 long long ostride, long long odist, hipfftType type,
                                 long long batch, size_t* workSize);
hipfftResult hipfftGetSize(hipfftHandle plan, size_t* workSize);

/* Turn allocation off before the plan is made, and give it a work area aligned to 16 bytes. */
hipfftResult hipfftSetAutoAllocation(hipfftHandle plan, int autoAllocate);
hipfftResult hipfftSetWorkArea(hipfftHandle plan, void* workArea);

/* Queue the transform in the plan's stream: in place if input and output are the same. */
hipfftResult hipfftSetStream(hipfftHandle plan, hipStream_t stream);
hipfftResult hipfftExecC2C(hipfftHandle plan, hipfftComplex* input, hipfftComplex* output,
                           int direction);
hipfftResult hipfftExecR2C(hipfftHandle plan, hipfftReal* input, hipfftComplex* output);
hipfftResult hipfftExecC2R(hipfftHandle plan, hipfftComplex* input, hipfftReal* output);
hipfftResult hipfftExecZ2Z(hipfftHandle plan, hipfftDoubleComplex* input,
                           hipfftDoubleComplex* output, int direction);
hipfftResult hipfftExecD2Z(hipfftHandle plan, hipfftDoubleReal* input, hipfftDoubleComplex* output);
hipfftResult hipfftExecZ2D(hipfftHandle plan, hipfftDoubleComplex* input, hipfftDoubleReal* output);

/* The version of the interface, and not that of fftune. */
hipfftResult hipfftGetVersion(int* version);
hipfftResult hipfftGetProperty(hipfftLibraryPropertyType type, int* value);

/* Multiplies the result. Call it before the plan is made. */
hipfftResult hipfftExtPlanScaleFactor(hipfftHandle plan, double scale);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
