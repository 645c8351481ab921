add_library(fftune SHARED $<TARGET_OBJECTS:fftune_engine>)
add_library(fftune::fftune ALIAS fftune)
target_include_directories(fftune PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
target_compile_features(fftune PUBLIC cxx_std_20)
target_link_libraries(fftune PRIVATE fftune_engine)
target_link_options(fftune PRIVATE LINKER:--no-undefined LINKER:-z,nodelete)
set_target_properties(fftune PROPERTIES
  LINKER_LANGUAGE CXX VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
add_dependencies(fftune fftune_modules)
