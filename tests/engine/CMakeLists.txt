fftune_test(engine
  planner_test.cpp
  problem_test.cpp
  random_recipes_test.cpp
  recipe_test.cpp
  transforms_test.cpp)
