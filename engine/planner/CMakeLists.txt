fftune_part(planner
  bluestein.cpp
  cost.cpp
  cost_correction.cpp
  cost_features.cpp
  decompositions.cpp
  favourite.cpp
  filter.cpp
  four_step.cpp
  model.cpp
  open_lengths.cpp
  pass_space.cpp
  rader.cpp
  recipe_cost.cpp
  stockham.cpp)
target_link_libraries(fftune_planner PUBLIC fftune_codegen PRIVATE nlohmann_json::nlohmann_json)
