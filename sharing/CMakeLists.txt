fftune_headers(sharing)
add_library(fftune_sharing STATIC
  result_json.cpp
  validation.cpp
  wanted.cpp)
target_link_libraries(fftune_sharing
  PUBLIC fftune_sharing_headers fftune_engine nlohmann_json::nlohmann_json)
