# The examples, as a project of their own:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.25)
project(fftune_examples LANGUAGES C CXX Fortran)
find_package(fftune 0.1 REQUIRED)
enable_testing()

function(example source library)
  cmake_path(REMOVE_EXTENSION source OUTPUT_VARIABLE name)
  string(REPLACE / _ name ${name})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${library} m)
  add_test(NAME ${name} COMMAND ${name})
  # These examples pass host memory.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT FFTUNE_BACKEND=host)
endfunction()

example(c/advanced_layout.c fftune::hipfft)
example(c/batched_2d.c fftune::hipfft)
example(c/c2c.c fftune::hipfft)
example(c/cufft.c fftune::cufft)
example(c/real_round_trip.c fftune::hipfft)
example(c/two_streams.c fftune::hipfft)
example(c/work_area.c fftune::hipfft)
example(c/xt_half.c fftune::hipfft)
example(cpp/c2c.cpp fftune::fftune)
example(cpp/real_2d.cpp fftune::fftune)
example(fortran/batched.f90 fftune::fortran)
example(fortran/real_2d.f90 fftune::fortran)
