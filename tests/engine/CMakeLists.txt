fftune_test(engine
  butterfly_test.cpp
  chain_test.cpp
  coverage_test.cpp
  open_lengths_test.cpp
  planner_test.cpp
  problem_test.cpp
  random_recipes_test.cpp
  recipe_test.cpp
  scale_models_test.cpp
  shipped.cpp
  shipped_models_test.cpp
  tables_test.cpp
  transforms_test.cpp
  winners_test.cpp)
target_compile_definitions(test_engine PRIVATE FFTUNE_SOURCE_DIRECTORY="${PROJECT_SOURCE_DIR}")
