// Decides between a device's present model and a new fit, and stores the outcome. Every `device`
// here is as its back end describes it.
#pragma once

#include "tuner/calibration/evidence.hpp"

namespace fftune {

struct Adoption {
  db::Result record;   ///< It holds the present model again if the fit was not adopted.
  ModelScore present;  ///< Both on the held-out passes and chains.
  ModelScore fitted;
  bool adopted;
};

/// The best of three fits: from the device's present model, from `fresh`, and from that with
/// neutral rates. It has each correction that helps on what was held out. The evidence must
/// suffice.
DeviceInfo best_fit(db::Database& database, const DeviceInfo& device, const DeviceInfo& fresh,
                    const Evidence& evidence);

/// The fit is adopted unless it does worse on what was held out. The evidence must suffice.
Adoption judge_and_store(db::Database& database, const DeviceInfo& device, const DeviceInfo& fit,
                         const Evidence& evidence);

/// Fits again if the device has a model, and a quarter more timings than that had.
std::optional<Adoption> refine_model(db::Database& database, const DeviceInfo& device);

/// Whether the device has a model from the versions in use. It need not be the one that ranks
/// first.
bool has_current_model(db::Database& database, const DeviceInfo& device);

}  // namespace fftune
