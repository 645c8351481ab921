fftune_headers(engine)
target_include_directories(fftune_engine_headers INTERFACE api/include)

add_library(fftune_engine STATIC
  api/buffer.cpp
  api/plan.cpp
  api/version.cpp
  backend/architectures.cpp
  backend/installation.cpp
  backend/registry.cpp
  codegen/access.cpp
  codegen/banks.cpp
  codegen/butterfly.cpp
  codegen/generate.cpp
  codegen/index.cpp
  codegen/item.cpp
  codegen/kernel_name.cpp
  codegen/spectrum.cpp
  codegen/stage_writer.cpp
  codegen/tables.cpp
  codegen/tile_map.cpp
  codegen/twiddles.cpp
  codegen/writer.cpp
  log/log.cpp
  log/tally.cpp
  plan/binaries.cpp
  plan/describe.cpp
  plan/executable.cpp
  plan/observe.cpp
  plan/program.cpp
  plan/transform.cpp
  planner/bluestein.cpp
  planner/catalog.cpp
  planner/choice.cpp
  planner/cost.cpp
  planner/decompositions.cpp
  planner/four_step.cpp
  planner/pass_space.cpp
  planner/rader.cpp
  planner/stockham.cpp
  problem/integers.cpp
  problem/problem.cpp
  problem/rocfft_bench.cpp
  problem/token.cpp
  problem/workload.cpp
  recipe/geometry.cpp
  recipe/occupancy.cpp
  recipe/recipe.cpp
  recipe/rules.cpp
  recipe/schedule.cpp
  recipe/stages.cpp)
target_link_libraries(fftune_engine
  PUBLIC fftune_engine_headers fftune_db Threads::Threads
  PRIVATE nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_property(SOURCE api/version.cpp PROPERTY COMPILE_DEFINITIONS FFTUNE_VERSION="${PROJECT_VERSION}")

add_subdirectory(backend)
add_subdirectory(distributed)
add_subdirectory(api)
