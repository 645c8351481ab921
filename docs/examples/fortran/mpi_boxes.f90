! A 2D transform over MPI ranks, from bands of y to bands of x. Build it with mpif90.
! Boxes, like lengths, go in C order, and count from 0.
program mpi_boxes
  use, intrinsic :: iso_c_binding
  use mpi_f08
  use fftune_hipfft
  implicit none
  integer(c_long_long), parameter :: nx = 10, ny = 7, zero = 0, one = 1
  complex(c_double_complex), allocatable, target :: field(:, :), spectrum(:, :)
  integer(c_long_long) :: x0, x1, y0, y1
  integer(c_size_t) :: bytes
  integer :: rank, ranks
  type(hipfftHandle) :: plan

  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  x0 = nx * rank / ranks
  x1 = nx * (rank + 1) / ranks
  y0 = ny * rank / ranks
  y1 = ny * (rank + 1) / ranks
  allocate(field(0:nx - 1, y0:y1 - 1), spectrum(x0:x1 - 1, 0:ny - 1))
  field = 1

  call ok(hipfftCreate(plan))
  call ok(hipfftMpAttachComm(plan, HIPFFT_COMM_MPI, MPI_COMM_WORLD))
  call ok(hipfftXtSetDistribution(plan, 2, [y0, zero], [y1, nx], [zero, x0], [ny, x1], &
                                  [nx, one], [x1 - x0, one]))
  call ok(hipfftXtSetSubformatDefault(plan, HIPFFT_XT_FORMAT_DISTRIBUTED_INPUT, &
                                      HIPFFT_XT_FORMAT_DISTRIBUTED_OUTPUT))
  call ok(hipfftMakePlan2d(plan, int(ny), int(nx), HIPFFT_Z2Z, bytes))
  call ok(hipfftExecZ2Z(plan, c_loc(field), c_loc(spectrum), HIPFFT_FORWARD))
  if (x0 == 0) spectrum(0, 0) = spectrum(0, 0) - nx * ny
  if (any(abs(spectrum) > 1d-12)) error stop "wrong values"

  call ok(hipfftDestroy(plan))
  call MPI_Finalize()

contains

  subroutine ok(status)
    integer, intent(in) :: status
    if (status /= HIPFFT_SUCCESS) error stop status
  end subroutine
end program
