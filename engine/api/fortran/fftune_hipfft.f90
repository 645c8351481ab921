! hipFFT's interface for Fortran 2018. Plans and streams have types of their own, so an integer in
! their place does not compile.
!
! Lengths are in C order: an array a(nx, ny) is planned as (ny, nx). Data is passed as type(c_ptr).
! An embed that is left out is C's null one: that side is packed.
module fftune_hipfft
  use, intrinsic :: iso_c_binding, only: c_double, c_int, c_long_long, c_null_ptr, c_ptr, c_size_t
  implicit none
  private :: c_double, c_int, c_long_long, c_null_ptr, c_ptr, c_size_t

  ! By value, a structure of one pointer is passed as that pointer is.
  type, bind(C) :: hipfftHandle
    type(c_ptr) :: pointer = c_null_ptr
  end type

  ! hipStream_t(p) wraps what hipStreamCreate gave, and hipStream_t() is the default stream.
  type, bind(C) :: hipStream_t
    type(c_ptr) :: pointer = c_null_ptr
  end type

  ! For a descriptor d of type(c_ptr): call c_f_pointer(d, lib), and c_f_pointer(lib%descriptor, xt).
  type, bind(C) :: hipLibXtDesc
    integer(c_int) :: version
    type(c_ptr) :: descriptor
    integer(c_int) :: library, subFormat
    type(c_ptr) :: libDescriptor
  end type

  type, bind(C) :: hipXtDesc
    integer(c_int) :: version, nGPUs, GPUs(64)
    type(c_ptr) :: data(64)
    integer(c_size_t) :: size(64)
    type(c_ptr) :: hipXtState
  end type

  ! Its name and components make this the same type as that of mpi_f08.
  type, bind(C) :: MPI_Comm
    integer(c_int) :: MPI_VAL
  end type
  private :: MPI_Comm, attach_integer, attach_f08

  enum, bind(C)
    enumerator :: HIPFFT_XT_FORMAT_INPUT = 0, HIPFFT_XT_FORMAT_OUTPUT = 1, &
        HIPFFT_XT_FORMAT_INPLACE = 2, HIPFFT_XT_FORMAT_INPLACE_SHUFFLED = 3, &
        HIPFFT_XT_FORMAT_DISTRIBUTED_INPUT = 6, HIPFFT_XT_FORMAT_DISTRIBUTED_OUTPUT = 7, &
        HIPFFT_COPY_HOST_TO_DEVICE = 0, HIPFFT_COPY_DEVICE_TO_HOST = 1, &
        HIPFFT_COPY_DEVICE_TO_DEVICE = 2, HIPFFT_COMM_MPI = 0
  end enum

  ! The communicator is an integer, or mpi_f08's type(MPI_Comm).
  interface hipfftMpAttachComm
    module procedure attach_integer, attach_f08
  end interface

  enum, bind(C)
    enumerator :: HIPFFT_SUCCESS = 0, HIPFFT_INVALID_PLAN = 1, HIPFFT_ALLOC_FAILED = 2, &
        HIPFFT_INVALID_TYPE = 3, HIPFFT_INVALID_VALUE = 4, HIPFFT_INTERNAL_ERROR = 5, &
        HIPFFT_EXEC_FAILED = 6, HIPFFT_SETUP_FAILED = 7, HIPFFT_INVALID_SIZE = 8, &
        HIPFFT_UNALIGNED_DATA = 9, HIPFFT_INCOMPLETE_PARAMETER_LIST = 10, &
        HIPFFT_INVALID_DEVICE = 11, HIPFFT_PARSE_ERROR = 12, HIPFFT_NO_WORKSPACE = 13, &
        HIPFFT_NOT_IMPLEMENTED = 14, HIPFFT_NOT_SUPPORTED = 16
  end enum

  enum, bind(C)
    enumerator :: HIPFFT_C2C = 41, HIPFFT_R2C = 42, HIPFFT_C2R = 44, HIPFFT_Z2Z = 105, &
        HIPFFT_D2Z = 106, HIPFFT_Z2D = 108, HIPFFT_FORWARD = -1, HIPFFT_BACKWARD = 1, &
        HIPFFT_MAJOR_VERSION = 0, HIPFFT_MINOR_VERSION = 1, HIPFFT_PATCH_LEVEL = 2
  end enum

  enum, bind(C)
    enumerator :: HIP_R_32F = 0, HIP_R_64F = 1, HIP_R_16F = 2, HIP_C_32F = 4, HIP_C_64F = 5, &
        HIP_C_16F = 6, HIP_R_16BF = 14, HIP_C_16BF = 15
  end enum

  interface
    integer(c_int) function hipfftPlan1d(plan, nx, type, batch) bind(C, name="hipfftPlan1d")
      import
      type(hipfftHandle), intent(out) :: plan
      integer(c_int), value :: nx, type, batch
    end function
    integer(c_int) function hipfftPlan2d(plan, nx, ny, type) bind(C, name="hipfftPlan2d")
      import
      type(hipfftHandle), intent(out) :: plan
      integer(c_int), value :: nx, ny, type
    end function
    integer(c_int) function hipfftPlan3d(plan, nx, ny, nz, type) bind(C, name="hipfftPlan3d")
      import
      type(hipfftHandle), intent(out) :: plan
      integer(c_int), value :: nx, ny, nz, type
    end function
    integer(c_int) function hipfftPlanMany(plan, rank, n, inembed, istride, idist, onembed, &
        ostride, odist, type, batch) bind(C, name="hipfftPlanMany")
      import
      type(hipfftHandle), intent(out) :: plan
      integer(c_int), value :: rank, istride, idist, ostride, odist, type, batch
      integer(c_int), intent(in) :: n(*)
      integer(c_int), intent(in), optional :: inembed(*), onembed(*)
    end function
    integer(c_int) function hipfftCreate(plan) bind(C, name="hipfftCreate")
      import
      type(hipfftHandle), intent(out) :: plan
    end function
    integer(c_int) function hipfftDestroy(plan) bind(C, name="hipfftDestroy")
      import
      type(hipfftHandle), value :: plan
    end function
    integer(c_int) function hipfftMakePlan1d(plan, nx, type, batch, workSize) &
        bind(C, name="hipfftMakePlan1d")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: nx, type, batch
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftMakePlan2d(plan, nx, ny, type, workSize) &
        bind(C, name="hipfftMakePlan2d")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: nx, ny, type
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftMakePlan3d(plan, nx, ny, nz, type, workSize) &
        bind(C, name="hipfftMakePlan3d")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: nx, ny, nz, type
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftMakePlanMany(plan, rank, n, inembed, istride, idist, onembed, &
        ostride, odist, type, batch, workSize) bind(C, name="hipfftMakePlanMany")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: rank, istride, idist, ostride, odist, type, batch
      integer(c_int), intent(in) :: n(*)
      integer(c_int), intent(in), optional :: inembed(*), onembed(*)
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftMakePlanMany64(plan, rank, n, inembed, istride, idist, onembed, &
        ostride, odist, type, batch, workSize) bind(C, name="hipfftMakePlanMany64")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: rank, type
      integer(c_long_long), intent(in) :: n(*)
      integer(c_long_long), intent(in), optional :: inembed(*), onembed(*)
      integer(c_long_long), value :: istride, idist, ostride, odist, batch
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftEstimate1d(nx, type, batch, workSize) &
        bind(C, name="hipfftEstimate1d")
      import
      integer(c_int), value :: nx, type, batch
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftEstimate2d(nx, ny, type, workSize) &
        bind(C, name="hipfftEstimate2d")
      import
      integer(c_int), value :: nx, ny, type
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftEstimate3d(nx, ny, nz, type, workSize) &
        bind(C, name="hipfftEstimate3d")
      import
      integer(c_int), value :: nx, ny, nz, type
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftEstimateMany(rank, n, inembed, istride, idist, onembed, &
        ostride, odist, type, batch, workSize) bind(C, name="hipfftEstimateMany")
      import
      integer(c_int), value :: rank, istride, idist, ostride, odist, type, batch
      integer(c_int), intent(in) :: n(*)
      integer(c_int), intent(in), optional :: inembed(*), onembed(*)
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftGetSize1d(plan, nx, type, batch, workSize) &
        bind(C, name="hipfftGetSize1d")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: nx, type, batch
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftGetSize2d(plan, nx, ny, type, workSize) &
        bind(C, name="hipfftGetSize2d")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: nx, ny, type
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftGetSize3d(plan, nx, ny, nz, type, workSize) &
        bind(C, name="hipfftGetSize3d")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: nx, ny, nz, type
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftGetSizeMany(plan, rank, n, inembed, istride, idist, onembed, &
        ostride, odist, type, batch, workSize) bind(C, name="hipfftGetSizeMany")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: rank, istride, idist, ostride, odist, type, batch
      integer(c_int), intent(in) :: n(*)
      integer(c_int), intent(in), optional :: inembed(*), onembed(*)
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftGetSizeMany64(plan, rank, n, inembed, istride, idist, onembed, &
        ostride, odist, type, batch, workSize) bind(C, name="hipfftGetSizeMany64")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: rank, type
      integer(c_long_long), intent(in) :: n(*)
      integer(c_long_long), intent(in), optional :: inembed(*), onembed(*)
      integer(c_long_long), value :: istride, idist, ostride, odist, batch
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftGetSize(plan, workSize) bind(C, name="hipfftGetSize")
      import
      type(hipfftHandle), value :: plan
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftXtMakePlanMany(plan, rank, n, inembed, istride, idist, &
        inputType, onembed, ostride, odist, outputType, batch, workSize, executionType) &
        bind(C, name="hipfftXtMakePlanMany")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: rank, inputType, outputType, executionType
      integer(c_long_long), intent(in) :: n(*)
      integer(c_long_long), intent(in), optional :: inembed(*), onembed(*)
      integer(c_long_long), value :: istride, idist, ostride, odist, batch
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftXtGetSizeMany(plan, rank, n, inembed, istride, idist, &
        inputType, onembed, ostride, odist, outputType, batch, workSize, executionType) &
        bind(C, name="hipfftXtGetSizeMany")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: rank, inputType, outputType, executionType
      integer(c_long_long), intent(in) :: n(*)
      integer(c_long_long), intent(in), optional :: inembed(*), onembed(*)
      integer(c_long_long), value :: istride, idist, ostride, odist, batch
      integer(c_size_t), intent(out) :: workSize
    end function
    integer(c_int) function hipfftSetAutoAllocation(plan, autoAllocate) &
        bind(C, name="hipfftSetAutoAllocation")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: autoAllocate
    end function
    integer(c_int) function hipfftSetWorkArea(plan, workArea) bind(C, name="hipfftSetWorkArea")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: workArea
    end function
    integer(c_int) function hipfftSetStream(plan, stream) bind(C, name="hipfftSetStream")
      import
      type(hipfftHandle), value :: plan
      type(hipStream_t), value :: stream
    end function
    integer(c_int) function hipfftExtPlanScaleFactor(plan, scale) &
        bind(C, name="hipfftExtPlanScaleFactor")
      import
      type(hipfftHandle), value :: plan
      real(c_double), value :: scale
    end function
    integer(c_int) function hipfftExecC2C(plan, input, output, direction) &
        bind(C, name="hipfftExecC2C")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: input, output
      integer(c_int), value :: direction
    end function
    integer(c_int) function hipfftExecR2C(plan, input, output) bind(C, name="hipfftExecR2C")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: input, output
    end function
    integer(c_int) function hipfftExecC2R(plan, input, output) bind(C, name="hipfftExecC2R")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: input, output
    end function
    integer(c_int) function hipfftExecZ2Z(plan, input, output, direction) &
        bind(C, name="hipfftExecZ2Z")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: input, output
      integer(c_int), value :: direction
    end function
    integer(c_int) function hipfftExecD2Z(plan, input, output) bind(C, name="hipfftExecD2Z")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: input, output
    end function
    integer(c_int) function hipfftExecZ2D(plan, input, output) bind(C, name="hipfftExecZ2D")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: input, output
    end function
    integer(c_int) function hipfftXtExec(plan, input, output, direction) &
        bind(C, name="hipfftXtExec")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: input, output
      integer(c_int), value :: direction
    end function
    integer(c_int) function hipfftGetVersion(version) bind(C, name="hipfftGetVersion")
      import
      integer(c_int), intent(out) :: version
    end function
    integer(c_int) function hipfftGetProperty(type, value) bind(C, name="hipfftGetProperty")
      import
      integer(c_int), value :: type
      integer(c_int), intent(out) :: value
    end function
    integer(c_int) function hipfftXtSetGPUs(plan, count, gpus) bind(C, name="hipfftXtSetGPUs")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: count
      integer(c_int), intent(in) :: gpus(*)
    end function
    integer(c_int) function hipfftXtSetWorkArea(plan, workAreas) bind(C, name="hipfftXtSetWorkArea")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), intent(in) :: workAreas(*)
    end function
    integer(c_int) function hipfftXtMalloc(plan, descriptor, format) bind(C, name="hipfftXtMalloc")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), intent(out) :: descriptor
      integer(c_int), value :: format
    end function
    integer(c_int) function hipfftXtMemcpy(plan, to, from, type) bind(C, name="hipfftXtMemcpy")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: to, from
      integer(c_int), value :: type
    end function
    integer(c_int) function hipfftXtFree(descriptor) bind(C, name="hipfftXtFree")
      import
      type(c_ptr), value :: descriptor
    end function
    integer(c_int) function hipfftXtExecDescriptor(plan, input, output, direction) &
        bind(C, name="hipfftXtExecDescriptor")
      import
      type(hipfftHandle), value :: plan
      type(c_ptr), value :: input, output
      integer(c_int), value :: direction
    end function
    integer(c_int) function hipfftXtSetDistribution(plan, rank, inputLower, inputUpper, &
        outputLower, outputUpper, inputStrides, outputStrides) &
        bind(C, name="hipfftXtSetDistribution")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: rank
      integer(c_long_long), intent(in) :: inputLower(*), inputUpper(*), inputStrides(*), &
          outputLower(*), outputUpper(*), outputStrides(*)
    end function
    integer(c_int) function hipfftXtSetSubformatDefault(plan, forward, inverse) &
        bind(C, name="hipfftXtSetSubformatDefault")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: forward, inverse
    end function
    integer(c_int) function hipfftExtMpAttachFortranComm(plan, comm) &
        bind(C, name="hipfftExtMpAttachFortranComm")
      import
      type(hipfftHandle), value :: plan
      integer(c_int), value :: comm
    end function
  end interface

contains

  integer(c_int) function attach_integer(plan, type, comm)
    type(hipfftHandle), intent(in) :: plan
    integer(c_int), intent(in) :: type, comm
    attach_integer = HIPFFT_INVALID_VALUE
    if (type == HIPFFT_COMM_MPI) attach_integer = hipfftExtMpAttachFortranComm(plan, comm)
  end function

  integer(c_int) function attach_f08(plan, type, comm)
    type(hipfftHandle), intent(in) :: plan
    integer(c_int), intent(in) :: type
    type(MPI_Comm), intent(in) :: comm
    attach_f08 = attach_integer(plan, type, comm%MPI_VAL)
  end function
end module
