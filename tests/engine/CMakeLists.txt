fftune_test(engine
  random_recipes_test.cpp)
