// What the build has put into lib/fftune/shipped.db.
#pragma once

#include <vector>

#include "db/records.hpp"
#include "engine/backend/device_info.hpp"

namespace fftune::test {

/// Winners and models.
std::vector<db::Result> shipped_results();

/// A typical device of the result's architecture, with the name and size of the result's card.
DeviceInfo card_of(const db::Result& result);

}  // namespace fftune::test
