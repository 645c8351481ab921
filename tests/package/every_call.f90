! Calls every function of the Fortran module that the MPI example does not, so
! that an interface that differs from C's fails.
program every_call
  use, intrinsic :: iso_c_binding
  use fftune_hipfft
  implicit none
  integer(c_long_long), parameter :: one = 1, wide(1) = 8
  complex(c_float_complex), target :: c(16)
  complex(c_double_complex), target :: z(16)
  type(hipfftHandle) :: plan, plans(6)
  integer(c_size_t) :: bytes(18)
  integer :: version, major, i
  integer(c_size_t), target :: sizes(2)
  type(c_ptr) :: descriptor
  type(hipLibXtDesc), pointer :: outer
  type(hipXtDesc), pointer :: parts

  call ok(hipfftGetVersion(version))
  call ok(hipfftGetProperty(HIPFFT_MAJOR_VERSION, major))
  if (major /= version / 10000) error stop "the version"

  bytes = -1
  do i = 1, size(plans)
    call ok(hipfftCreate(plans(i)))
  end do
  plan = plans(1)
  call ok(hipfftEstimate1d(8, HIPFFT_C2C, 1, bytes(1)))
  call ok(hipfftEstimate2d(1, 8, HIPFFT_C2C, bytes(2)))
  call ok(hipfftEstimate3d(1, 1, 8, HIPFFT_C2C, bytes(3)))
  call ok(hipfftEstimateMany(1, [8], [8], 1, 8, [8], 1, 8, HIPFFT_C2C, 1, bytes(4)))
  call ok(hipfftGetSize1d(plan, 8, HIPFFT_C2C, 1, bytes(5)))
  call ok(hipfftGetSize2d(plan, 1, 8, HIPFFT_C2C, bytes(6)))
  call ok(hipfftGetSize3d(plan, 1, 1, 8, HIPFFT_C2C, bytes(7)))
  call ok(hipfftGetSizeMany(plan, 1, [8], [8], 1, 8, [8], 1, 8, HIPFFT_C2C, 1, bytes(8)))
  call ok(hipfftGetSizeMany64(plan, 1, wide, wide, one, one, wide, one, one, HIPFFT_C2C, one, bytes(9)))
  call ok(hipfftXtGetSizeMany(plan, 1, wide, wide, one, one, HIP_C_32F, wide, one, one, HIP_C_32F, &
                              one, bytes(10), HIP_C_32F))

  call ok(hipfftSetAutoAllocation(plan, 0))
  call ok(hipfftExtPlanScaleFactor(plan, 0.5_c_double))
  call ok(hipfftMakePlan1d(plan, 8, HIPFFT_C2C, 1, bytes(11)))
  call ok(hipfftMakePlan2d(plans(2), 1, 8, HIPFFT_R2C, bytes(12)))
  call ok(hipfftMakePlan3d(plans(3), 1, 1, 8, HIPFFT_C2R, bytes(13)))
  call ok(hipfftMakePlanMany(plans(4), 1, [8], istride=0, idist=0, ostride=0, odist=0, &
                             type=HIPFFT_Z2Z, batch=1, workSize=bytes(14)))
  call ok(hipfftMakePlanMany64(plans(5), 1, wide, wide, one, one, wide, one, one, HIPFFT_D2Z, one, bytes(15)))
  call ok(hipfftXtMakePlanMany(plans(6), 1, wide, wide, one, one, HIP_C_64F, wide, one, one, HIP_R_64F, &
                               one, bytes(16), HIP_C_64F))
  call ok(hipfftGetSize(plan, bytes(17)))
  call ok(hipfftGetSize(plans(6), bytes(18)))
  if (any(bytes /= 0)) error stop "a size"
  call ok(hipfftSetWorkArea(plan, c_null_ptr))
  call ok(hipfftSetStream(plan, hipStream_t(transfer(int(z'1234', c_intptr_t), c_null_ptr))))

  c = 1
  z = 1
  call ok(hipfftExecC2C(plan, c_loc(c), c_loc(c), HIPFFT_FORWARD))
  call ok(hipfftExecC2R(plans(3), c_loc(c), c_loc(c)))
  call ok(hipfftExecR2C(plans(2), c_loc(c), c_loc(c)))
  call ok(hipfftExecZ2Z(plans(4), c_loc(z), c_loc(z), HIPFFT_BACKWARD))
  call ok(hipfftExecZ2D(plans(6), c_loc(z), c_loc(z)))
  call ok(hipfftExecD2Z(plans(5), c_loc(z), c_loc(z)))
  if (abs(c(1) - 32) > 1e-5 .or. abs(z(1) - 64) > 1e-13) error stop "a value"

  call ok(hipfftPlan1d(plans(1), 8, HIPFFT_C2C, 1))
  call ok(hipfftPlan2d(plans(2), 1, 8, HIPFFT_C2C))
  call ok(hipfftPlan3d(plans(3), 1, 1, 8, HIPFFT_C2C))
  call ok(hipfftPlanMany(plan, 1, [8], [8], 2, 1, [8], 2, 1, HIPFFT_C2C, 2))
  c = [(mod(i, 2), i = 0, 15)]
  call ok(hipfftXtExec(plan, c_loc(c), c_loc(c), HIPFFT_FORWARD))
  if (abs(c(1)) + abs(c(2) - 8) > 1e-5) error stop "an interleaved value"
  call ok(hipfftDestroy(plan))
  if (hipfftDestroy(plan) /= HIPFFT_INVALID_PLAN) error stop "a stale plan"

  sizes = -1
  call ok(hipfftCreate(plan))
  call ok(hipfftXtSetGPUs(plan, 2, [0, 0]))
  call ok(hipfftMakePlan1d(plan, 4, HIPFFT_C2C, 3, sizes(1)))
  if (any(sizes /= 0)) error stop "a size for each GPU"
  call ok(hipfftXtSetWorkArea(plan, [c_null_ptr, c_null_ptr]))
  call ok(hipfftXtMalloc(plan, descriptor, HIPFFT_XT_FORMAT_INPLACE))
  call c_f_pointer(descriptor, outer)
  call c_f_pointer(outer%descriptor, parts)
  if (outer%subFormat /= 2 .or. parts%nGPUs /= 2 .or. any(parts%size(1:2) /= [64, 32])) error stop "a part"
  c = 1
  call ok(hipfftXtMemcpy(plan, descriptor, c_loc(c), HIPFFT_COPY_HOST_TO_DEVICE))
  call ok(hipfftXtExecDescriptor(plan, descriptor, descriptor, HIPFFT_FORWARD))
  call ok(hipfftXtMemcpy(plan, c_loc(c), descriptor, HIPFFT_COPY_DEVICE_TO_HOST))
  if (abs(c(9) - 4) + abs(c(10)) > 1e-5) error stop "a value from the second GPU"
  call ok(hipfftXtFree(descriptor))

contains

  subroutine ok(status)
    integer, intent(in) :: status
    if (status /= HIPFFT_SUCCESS) error stop status
  end subroutine
end program
