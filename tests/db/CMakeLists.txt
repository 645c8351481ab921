fftune_test(db
  database_test.cpp
  kernel_cache_test.cpp)
