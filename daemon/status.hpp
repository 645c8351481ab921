// The daemon's state as clients and Prometheus see it.
#pragma once

#include "daemon/routes.hpp"

namespace fftune::daemon {

client::Document job_document(const Parts& parts, const Job& job);
client::Document status_document(const Parts& parts);

/// `responses` counts those sent, by status.
std::string metrics_text(const Parts& parts, const std::map<int, int64_t>& responses);

}  // namespace fftune::daemon
