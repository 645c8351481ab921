fftune_test(sharing
  records_test.cpp
  samples.cpp
  wanted_test.cpp)
target_link_libraries(test_sharing PRIVATE fftune_sharing)
add_dependencies(test_sharing fftune_cli)
