include(${CMAKE_CURRENT_LIST_DIR}/fftuneTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Fortran.cmake)
fftune_fortran(${CMAKE_CURRENT_LIST_DIR}/../../../include/fftune/fftune_hipfft.f90)
