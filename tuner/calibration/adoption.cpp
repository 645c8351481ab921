#include "tuner/calibration/adoption.hpp"

#include <cmath>
#include <set>

#include "base/expects.hpp"
#include "engine/catalog/revision.hpp"
#include "engine/catalog/stored_model.hpp"
#include "tuner/calibration/corrections.hpp"
#include "tuner/predecessors.hpp"
#include "tuner/provenance.hpp"

namespace fftune {
namespace {

constexpr double growth_to_refine = 1.25;

/// Those that this release can read, ranked. Others keep their rank for the releases that can.
std::vector<StoredModel> known_models(db::Database& database, const DeviceInfo& device) {
  return usable_models(known_results(database, device.key(), model_key, model_key));
}

/// The counts of instructions also bound the size of a default's kernels, and so the time that they
/// take to compile. The capacity of the cache is a step, which has no slope to follow.
bool is_calibrated(const ModelParameter& parameter) {
  return !parameter.name.ends_with("_instructions") && parameter.name != "cached_share";
}

/// A fit cannot leave some wrong values. The appetite for registers acts in steps, and the cost of
/// f64 acts only once it exceeds that of the other instructions. Nothing if they are neutral.
std::optional<DeviceInfo> with_neutral_rates(DeviceInfo device) {
  const DeviceInfo neutral;
  if (device.register_appetite == neutral.register_appetite &&
      device.f64_cost >= neutral.f64_cost) {
    return {};
  }
  device.register_appetite = neutral.register_appetite;
  device.f64_cost = std::max(device.f64_cost, neutral.f64_cost);
  return device;
}

db::Provenance model_provenance(const DeviceInfo& device) {
  db::Provenance here = provenance_here(device);
  here.version = model_version();
  return here;
}

/// A problem's chains count as much as a pass.
ModelScore held_out_score(const DeviceInfo& device, const Evidence& evidence) {
  const ModelScore passes = score_model(device, evidence.held_out);
  if (!evidence.suffices_for_chains()) return passes;
  const ModelScore chains = score_model(device, evidence.held_out_chains);
  const auto problems = static_cast<double>(evidence.held_out_chains.size());
  const double share = problems / (problems + static_cast<double>(evidence.held_out.size()));
  return {std::lerp(passes.error, chains.error, share),
          std::lerp(passes.ranking, chains.ranking, share),
          std::lerp(passes.regret, chains.regret, share)};
}

}  // namespace

DeviceInfo best_fit(db::Database& database, const DeviceInfo& device, const DeviceInfo& fresh,
                    const Evidence& evidence) {
  const DeviceInfo present = with_first_model(device, known_models(database, device)).device;
  const auto better = [](const DeviceInfo& a, const DeviceInfo& b, const auto& passes) {
    return score_model(a, passes).loss() <= score_model(b, passes).loss() ? a : b;
  };
  const auto fit_from = [&](const DeviceInfo& start) {
    return fit_model(start, evidence.fitted, is_calibrated);
  };
  DeviceInfo formula = better(fit_from(present), fit_from(fresh), evidence.fitted);
  if (const std::optional<DeviceInfo> neutral = with_neutral_rates(fresh)) {
    formula = better(formula, fit_from(*neutral), evidence.fitted);
  }
  DeviceInfo corrected =
      better(formula, with_correction(formula, evidence.fitted), evidence.held_out);
  if (!corrected.costs.correction || !evidence.suffices_for_chains()) return corrected;
  return better(corrected, with_chain_correction(corrected, evidence.fitted_chains),
                evidence.held_out_chains);
}

Adoption judge_and_store(db::Database& database, const DeviceInfo& device, const DeviceInfo& fit,
                         const Evidence& evidence) {
  FFTUNE_EXPECTS(evidence.suffices());
  const std::vector<StoredModel> known = known_models(database, device);
  const Model held = known.empty() ? Model() : known.front().model;
  const Model model = model_of(fit);
  const ModelScore present = held_out_score(with_model(device, held), evidence);
  const ModelScore fitted = held_out_score(with_model(device, model), evidence);
  const bool adopted = fitted.error <= present.error && fitted.loss() <= present.loss();
  const ModelScore& kept = adopted ? fitted : present;

  double best_ns = 0;
  for (const TimedPass& pass : evidence.held_out) best_ns += 1e9 * pass.best_seconds();
  std::set<std::string> superseded;
  for (const StoredModel& earlier : known) supersede(earlier.record, superseded);
  const db::Result record{.device = device.key(),
                          .family = model_key,
                          .problem = model_key,
                          .recipe = to_json(adopted ? model : held),
                          .time_ns = std::llround(best_ns * std::exp(kept.regret)),
                          .default_ns = std::llround(best_ns * std::exp(present.regret)),
                          .copy_ns = std::llround(best_ns),
                          .timed_batch = evidence.timings,
                          .error = std::min(-std::expm1(-kept.error), 0.999999),
                          .supersedes = {superseded.begin(), superseded.end()},
                          .provenance = model_provenance(device)};
  database.add(record);
  return {record, present, fitted, adopted};
}

std::optional<Adoption> refine_model(db::Database& database, const DeviceInfo& device) {
  const std::vector<StoredModel> known = known_models(database, device);
  if (known.empty() ||
      static_cast<double>(count_timings(database, device)) <
          growth_to_refine * static_cast<double>(known.front().record.timed_batch)) {
    return {};
  }
  const Evidence evidence = read_evidence(database, device);
  if (!evidence.suffices()) return {};
  return judge_and_store(database, device, best_fit(database, device, device, evidence), evidence);
}

bool has_current_model(db::Database& database, const DeviceInfo& device) {
  const db::Provenance here = model_provenance(device);
  return std::ranges::any_of(known_models(database, device), [&](const StoredModel& stored) {
    const db::Provenance& from = stored.record.provenance;
    return from.version == here.version && from.toolchain == here.toolchain;
  });
}

}  // namespace fftune
