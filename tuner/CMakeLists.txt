fftune_part(tuner
  adaptive.cpp
  axis_signal.cpp
  calibration/adoption.cpp
  calibration/boosting.cpp
  calibration/calibration.cpp
  calibration/corrections.cpp
  calibration/design.cpp
  calibration/evidence.cpp
  calibration/fit.cpp
  calibration/memory_profile.cpp
  chain_search.cpp
  chain_starts.cpp
  channel.cpp
  compile_pool.cpp
  contest.cpp
  evaluator.cpp
  exhaustive.cpp
  forecast.cpp
  ledger.cpp
  load_watch.cpp
  outcome.cpp
  pipeline/calculator.cpp
  pipeline/interpreter.cpp
  pipeline/kernel.cpp
  pipeline/operands.cpp
  pipeline/output_area.cpp
  pipeline/script.cpp
  pipeline_fixture.cpp
  pipeline_testbed.cpp
  predecessors.cpp
  probe.cpp
  prospects.cpp
  provenance.cpp
  rank_testbed.cpp
  rank_tuner.cpp
  reference.cpp
  rig.cpp
  rigs.cpp
  search_space.cpp
  signal.cpp
  testbed.cpp
  tuner.cpp
  tuning_run.cpp
  variants.cpp
  worker.cpp
  worker_process.cpp)
target_link_libraries(fftune_tuner PUBLIC fftune_distributed nlohmann_json::nlohmann_json)

add_executable(fftune-worker worker_main.cpp)
target_link_libraries(fftune-worker PRIVATE fftune_tuner)
set_target_properties(fftune-worker PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${FFTUNE_PRIVATE_DIRECTORY})
add_dependencies(fftune-worker fftune_modules)
