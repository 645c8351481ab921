! A real 2D round trip. Lengths go in C order, so it is Fortran's first dimension that is halved.
program real_2d
  use, intrinsic :: iso_c_binding
  use fftune_hipfft
  implicit none
  integer, parameter :: nx = 16, ny = 12
  real(c_double), target :: field(nx, ny), again(nx, ny)
  complex(c_double_complex), target :: spectrum(nx / 2 + 1, ny)
  type(hipfftHandle) :: forward, inverse

  call random_number(field)

  if (hipfftPlan2d(forward, ny, nx, HIPFFT_D2Z) /= HIPFFT_SUCCESS) error stop "forward plan"
  if (hipfftPlan2d(inverse, ny, nx, HIPFFT_Z2D) /= HIPFFT_SUCCESS) error stop "inverse plan"
  if (hipfftExecD2Z(forward, c_loc(field), c_loc(spectrum)) /= HIPFFT_SUCCESS) error stop "forward"
  if (abs(spectrum(nx / 2 + 1, 1) - sum(field(1::2, :) - field(2::2, :))) > 1d-12) error stop "Nyquist"
  if (hipfftExecZ2D(inverse, c_loc(spectrum), c_loc(again)) /= HIPFFT_SUCCESS) error stop "inverse"
  if (any(abs(again / (nx * ny) - field) > 1d-14)) error stop "wrong values"

  if (hipfftDestroy(forward) /= HIPFFT_SUCCESS) error stop "destroy"
  if (hipfftDestroy(inverse) /= HIPFFT_SUCCESS) error stop "destroy"
end program
