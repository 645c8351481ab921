#include "engine/planner/model.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <nlohmann/json.hpp>
#include <vector>

#include "base/excerpt.hpp"
#include "fftune/error.hpp"

namespace fftune {
namespace {

constexpr size_t max_model_bytes = 128 << 10;
constexpr std::string_view correction_key = "correction";
constexpr std::string_view chain_correction_key = "chain_correction";
/// Of every constant. A range that followed the built-in value would change between releases.
constexpr double least_constant = 1e-6;
constexpr double most_constant = 1e7;

#define FFTUNE_RATE(name, low, high, meaning) \
  ModelParameter{#name, meaning, [](DeviceInfo& d) -> double& { return d.name; }, low, high, true},
#define FFTUNE_CONSTANT(name, value, meaning)                                           \
  ModelParameter{#name, meaning, [](DeviceInfo& d) -> double& { return d.costs.name; }, \
                 least_constant, most_constant},

// clang-format off
constexpr std::array parameters{
  FFTUNE_RATE(bytes_per_second, 1e6, 1e15, "The nominal bandwidth of device memory.")
  FFTUNE_RATE(clock_hz, 1e4, 1e11, "Cycles of a multiprocessor each second.")
  FFTUNE_RATE(lanes, 1, 4096, "The f32 operations that a multiprocessor starts each cycle.")
  FFTUNE_RATE(f64_cost, 0.5, 512, "The time of an f64 operation, in f32 operations.")
  FFTUNE_RATE(register_appetite, 1, 4, "The registers that the compiler wants, over those needed.")
  FFTUNE_COST_CONSTANTS(FFTUNE_CONSTANT)};
// clang-format on

[[noreturn]] void bad_model(const std::string& cause) {
  throw Error(Errc::invalid_argument, "invalid model: " + cause);
}

std::string stored_digits(double value) { return fmt::format("{:.4g}", value); }

double as_stored(double value) {
  const std::string digits = stored_digits(value);
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

std::vector<CorrectionTree> parse_trees(const nlohmann::json& texts, size_t features) {
  const auto is_text = [](const nlohmann::json& tree) { return tree.is_string(); };
  if (!texts.is_array() || texts.empty() || !std::ranges::all_of(texts, is_text)) {
    bad_model("a correction must be a list of trees, each of them a string");
  }
  std::vector<CorrectionTree> trees;
  for (const nlohmann::json& text : texts) {
    trees.push_back(parse_tree(text.get_ref<const std::string&>(), features));
  }
  return trees;
}

}  // namespace

std::span<const ModelParameter> model_parameters() { return parameters; }

Model model_of(DeviceInfo device) {
  Model model{.correction = device.costs.correction};
  for (const ModelParameter& each : parameters) {
    model.values.emplace(each.name, as_stored(std::clamp(each.in(device), each.low, each.high)));
  }
  return model;
}

DeviceInfo with_model(DeviceInfo device, const Model& model) {
  for (const ModelParameter& each : parameters) {
    if (const auto found = model.values.find(each.name); found != model.values.end())
      each.in(device) = found->second;
  }
  device.costs.correction = model.correction;
  return device;
}

std::string to_json(const Model& model) {
  std::vector<std::string> fields;
  for (const auto& [name, value] : model.values) {
    fields.push_back(fmt::format(R"("{}":{})", name, stored_digits(value)));
  }
  const auto add = [&](std::string_view key, const std::vector<CorrectionTree>& trees) {
    if (trees.empty()) return;
    std::vector<std::string> texts;
    for (const CorrectionTree& tree : trees) texts.push_back(to_text(tree));
    fields.push_back(fmt::format(R"("{}":["{}"])", key, fmt::join(texts, R"(",")")));
  };
  if (model.correction) {
    add(correction_key, model.correction->trees);
    add(chain_correction_key, model.correction->chain_trees);
  }
  return fmt::format("{{{}}}", fmt::join(fields, ","));
}

Model parse_model(std::string_view json) {
  if (json.size() > max_model_bytes) bad_model("it is larger than the limit of 128 KiB");
  const auto flat = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > 2) bad_model("expected an object of numbers");
    return true;
  };
  const auto fields = nlohmann::json::parse(json, flat, false);
  if (!fields.is_object()) bad_model("expected an object of numbers");
  Model model;
  Correction correction;
  for (const auto& field : fields.items()) {
    if (field.key() == correction_key) {
      correction.trees = parse_trees(field.value(), feature_count);
      continue;
    }
    if (field.key() == chain_correction_key) {
      correction.chain_trees = parse_trees(field.value(), ChainFeatures().size());
      continue;
    }
    const auto* known = std::ranges::find(parameters, field.key(), &ModelParameter::name);
    if (known == parameters.end()) bad_model("unknown parameter " + excerpt(field.key()));
    const double value = field.value().is_number() ? field.value().get<double>() : 0;
    if (value < known->low || value > known->high) {
      bad_model(fmt::format("{} must be a number from {:g} to {:g}", known->name, known->low,
                            known->high));
    }
    model.values.emplace(known->name, as_stored(value));
  }
  if (!correction.trees.empty() || !correction.chain_trees.empty()) {
    model.correction = std::make_shared<Correction>(std::move(correction));
  }
  return model;
}

}  // namespace fftune
