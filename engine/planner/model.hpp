// A model of a device is the numbers from which cost.cpp estimates times: the device's rates,
// the constants of backend/cost_model.hpp, and a learnt correction. They rank recipes that pass the
// rules, so a poor model makes plans slow and never wrong.
#pragma once

#include <map>
#include <span>
#include <string>

#include "engine/planner/cost_correction.hpp"

namespace fftune {

struct ModelParameter {
  std::string_view name;
  std::string_view meaning;
  double& (*in)(DeviceInfo&);
  double low;
  double high;
  bool is_rate = false;  ///< Of the device. The others are constants.
};

std::span<const ModelParameter> model_parameters();

struct Model {
  /// By name. A parameter that it leaves out, as one from an earlier release may, is unchanged.
  std::map<std::string, double, std::less<>> values{};
  std::shared_ptr<const Correction> correction{};
};

/// Every parameter, to the digits that are stored.
Model model_of(DeviceInfo device);
DeviceInfo with_model(DeviceInfo device, const Model& model);

/// Canonical JSON: equal values give equal text.
std::string to_json(const Model& model);

/// Throws if a name is unknown or a value is out of its range.
Model parse_model(std::string_view json);

}  // namespace fftune
