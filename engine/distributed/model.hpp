// Typical boxes for a number of ranks, and a model of what a transform between them costs.
#pragma once

#include "engine/distributed/route.hpp"

namespace fftune::distributed {

/// Even boxes that cut the first axes on the real or space side, and as many, one axis further on
/// if there is one, in frequency. Nothing if that many ranks cannot cut that many axes.
std::optional<std::array<Boxes, 2>> typical_boxes(const Problem& problem, int ranks, Cut cut);

struct Network {
  double bytes_per_second;  ///< That one rank can send, while all do.
  double latency_seconds;   ///< For each message.
};

/// For rank 0, which has the largest share. Nothing overlaps.
struct Forecast {
  int exchanges = 0;
  int64_t messages = 0;
  int64_t bytes_sent = 0;
  double local_seconds = 0;  ///< The cost model's FFTs, and packing at the memory's speed.
  double network_seconds = 0;
};

Forecast forecast(const DeviceInfo& device, const Problem& problem, const Route& route,
                  const Network& network);

}  // namespace fftune::distributed
