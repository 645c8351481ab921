! Each column of a matrix, in a stream. On a GPU, pass the type(c_ptr) that hipMalloc gave.
program batched
  use, intrinsic :: iso_c_binding
  use fftune_hipfft
  implicit none
  integer, parameter :: n = 64, columns = 5
  complex(c_float_complex), target :: a(n, columns)
  type(hipfftHandle) :: plan
  integer :: j

  a = 0
  a(1, :) = [(j, j = 1, columns)]

  call check(hipfftPlan1d(plan, n, HIPFFT_C2C, columns))
  call check(hipfftSetStream(plan, hipStream_t()))
  call check(hipfftExecC2C(plan, c_loc(a), c_loc(a), HIPFFT_FORWARD))
  call check(hipfftDestroy(plan))

  do j = 1, columns
    if (any(abs(a(:, j) - j) > 1e-5)) error stop "wrong values"
  end do

contains

  subroutine check(status)
    integer, intent(in) :: status
    if (status /= HIPFFT_SUCCESS) error stop status
  end subroutine
end program
