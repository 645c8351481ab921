# Builds the examples with fftune fetched from the git repository at URL, at the commit TAG.
cmake_minimum_required(VERSION 3.25)
project(fetching LANGUAGES C CXX Fortran)

include(FetchContent)
FetchContent_Declare(fftune GIT_REPOSITORY ${URL} GIT_TAG ${TAG} OVERRIDE_FIND_PACKAGE)
FetchContent_MakeAvailable(fftune)

add_subdirectory(${fftune_SOURCE_DIR}/docs/examples examples)
