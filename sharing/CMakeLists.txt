fftune_headers(sharing)
add_library(fftune_sharing STATIC
  campaign/campaign.cpp
  campaign/ranges.cpp
  campaign/shard.cpp
  campaign/slurm.cpp
  export_format.cpp
  import.cpp
  prune.cpp
  records.cpp
  replacement.cpp
  report/axes.cpp
  report/markup.cpp
  report/plots.cpp
  report/report.cpp
  report/survey.cpp
  result_json.cpp
  snapshot.cpp
  validation.cpp
  wanted.cpp)
target_link_libraries(fftune_sharing
  PUBLIC fftune_sharing_headers fftune_distributed nlohmann_json::nlohmann_json)
