add_executable(saboteur saboteur.cpp)
target_link_libraries(saboteur PRIVATE fftune_tuner)

fftune_test(tuner
  chain_search_test.cpp
  recorded_search_test.cpp
  search_test.cpp
  signal_test.cpp
  stored_recipes_test.cpp
  testbed_test.cpp
  tuner_test.cpp)
target_link_libraries(test_tuner PRIVATE fftune_replay fftune_sharing)
target_compile_definitions(test_tuner PRIVATE
  FFTUNE_SOURCE="${PROJECT_SOURCE_DIR}" FFTUNE_CMAKE="${CMAKE_COMMAND}")
add_dependencies(test_tuner saboteur fftune_cli)

add_library(fftune_simulated_device STATIC simulated_device.cpp)
target_link_libraries(fftune_simulated_device PUBLIC fftune_tests_headers fftune_tuner)

fftune_test(calibration calibration_test.cpp default_chain_test.cpp model_test.cpp)
target_link_libraries(test_calibration PRIVATE fftune_simulated_device fftune_replay fftune_sharing)
target_compile_definitions(test_calibration PRIVATE FFTUNE_SOURCE="${PROJECT_SOURCE_DIR}")
add_dependencies(test_calibration fftune_cli fftune-fit)

fftune_test(pipeline_fixture pipeline_fixture_test.cpp)
target_link_libraries(test_pipeline_fixture PRIVATE fftune_tuner fftune_test_pipelines)

fftune_test(pipeline_tuning pipeline_tuning_test.cpp tokens_test.cpp)
target_link_libraries(test_pipeline_tuning PRIVATE fftune_tuner fftune_sharing fftune_test_pipelines)
add_dependencies(test_pipeline_tuning saboteur fftune_cli)
