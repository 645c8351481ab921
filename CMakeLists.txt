cmake_minimum_required(VERSION 3.25)
project(fftune VERSION 0.1.0 LANGUAGES C CXX DESCRIPTION "A GPU FFT library with an autotuner")

option(FFTUNE_BUILD_TESTS "Build the tests and the peer benchmark" ${PROJECT_IS_TOP_LEVEL})
option(FFTUNE_INSTALL "Generate the rules to install and package" ${PROJECT_IS_TOP_LEVEL})
option(FFTUNE_WERROR "Treat warnings as errors" OFF)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)

add_subdirectory(db)
add_subdirectory(engine)
add_subdirectory(sharing)
add_subdirectory(tuner)
add_subdirectory(client)
add_subdirectory(daemon)
add_subdirectory(winners)

if(FFTUNE_INSTALL)
  include(cmake/Install.cmake)
endif()

if(FFTUNE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
