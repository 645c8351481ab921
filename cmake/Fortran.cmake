# fftune_fortran(<source of the module>): the target fftune::fortran, for a project that has enabled
# Fortran. A .mod file suits one compiler only, so the module is compiled by the project that uses it.
function(fftune_fortran source)
  if(NOT CMAKE_Fortran_COMPILER_LOADED OR TARGET fftune::fortran)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/fftune_fortran)
  add_library(fftune_fortran STATIC EXCLUDE_FROM_ALL ${source})
  add_library(fftune::fortran ALIAS fftune_fortran)
  set_target_properties(fftune_fortran PROPERTIES
    Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(fftune_fortran INTERFACE ${modules})
  target_link_libraries(fftune_fortran PUBLIC fftune::hipfft)
endfunction()
