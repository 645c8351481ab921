#include "tuner/calibration/evidence.hpp"

#include <array>
#include <map>
#include <set>

#include "db/digest.hpp"
#include "engine/log/log.hpp"
#include "tuner/ledger.hpp"
#include "tuner/provenance.hpp"
#include "tuner/rigs.hpp"
#include "tuner/search_space.hpp"

namespace fftune {
namespace {

constexpr size_t fewest_fitted = 8;
constexpr size_t fewest_held_out = 3;
constexpr size_t fewest_options = 3;
/// These two keep a fit within a few seconds.
constexpr size_t most_options = 128;
constexpr size_t most_timings_read = 20000;

bool is_held_out(const std::vector<int64_t>& lengths) {
  std::string text;
  for (const int64_t length : lengths) text += std::to_string(length) + " ";
  return db::digest({text}).front() < '4';
}

bool is_held_out(const PassSlot& slot) {
  std::vector<int64_t> lengths;
  for (const Factor& factor : slot.outline.factors) lengths.push_back(factor.length);
  return is_held_out(lengths);
}

/// Evenly from the fastest to the slowest.
std::vector<PassOption> thinned(const std::vector<PassOption>& timed) {
  const size_t count = std::min(timed.size(), most_options);
  std::vector<PassOption> kept;
  for (size_t i = 0; i < count; ++i) kept.push_back(timed[i * timed.size() / count]);
  return kept;
}

class EvidenceReader {
 public:
  EvidenceReader(db::Database& database, const DeviceInfo& device)
      : database_(database), device_(device) {}

  Evidence read(const std::vector<TrialOrigin>& origins) {
    for (const TrialOrigin& origin : origins) add(origin);
    return std::move(evidence_);
  }

 private:
  void add(const TrialOrigin& origin) {
    std::map<std::string, std::string> shuffled;
    for (const std::string& token : database_.tried_problems(origin.device, origin.provenance)) {
      shuffled.emplace(db::digest({token}), token);
    }
    for (const auto& [place, token] : shuffled) {
      if (timings_read_ >= most_timings_read) break;
      try {
        add(origin, parse_computation(token));
      } catch (const Error& error) {
        FFTUNE_LOG(tuning, "skipped the trials of a problem: {}", error.what());
      }
    }
    evidence_.timings += database_.count_pass_timings(origin.device, origin.provenance);
  }

  void add(const TrialOrigin& origin, const Computation& problem) {
    // The model knows nothing of the arrays that a pipeline's steps read.
    if (problem.plain() == nullptr) return;
    const Ledger ledger(database_, device_, problem, origin);
    const Computation timed = timed_part(device_, problem, device_.memory_bytes);
    const std::vector<Recipe> recipes = ledger.fastest(ledger.earlier_trials());
    add_chains(*timed.plain(), ledger, recipes);
    const SearchSpace space(device_, timed, recipes,
                            {[&](const std::string& work) { return ledger.recall(work); }, {}});
    for (const Branch& branch : space.branches()) {
      for (const PassSlot* slot : branch.slots) {
        if (slot->timed.size() < fewest_options || !seen_.insert(slot->work).second) continue;
        auto& passes = is_held_out(*slot) ? evidence_.held_out : evidence_.fitted;
        passes.push_back({slot->geometry, thinned(slot->timed)});
        timings_read_ += passes.back().options.size();
      }
    }
  }

  void add_chains(const Problem& problem, const Ledger& ledger,
                  const std::vector<Recipe>& recipes) {
    TimedChains chains;
    for (const Recipe& recipe : recipes) {
      if (!asks_for_chain(recipe) || chains.options.size() == most_options) continue;
      Schedule schedule = make_schedule(problem, recipe);
      if (schedule.chains.size() != 1) continue;
      chains.options.push_back({std::move(schedule), ledger.find(recipe)->seconds});
    }
    if (chains.options.size() < fewest_options) return;
    timings_read_ += chains.options.size();
    (is_held_out(problem.lengths) ? evidence_.held_out_chains : evidence_.fitted_chains)
        .push_back(std::move(chains));
  }

  db::Database& database_;
  const DeviceInfo& device_;
  std::set<std::string> seen_;
  size_t timings_read_ = 0;
  Evidence evidence_;
};

}  // namespace

bool Evidence::suffices() const {
  return fitted.size() >= fewest_fitted && held_out.size() >= fewest_held_out;
}

bool Evidence::suffices_for_chains() const {
  return fitted_chains.size() >= fewest_fitted && held_out_chains.size() >= fewest_held_out;
}

Evidence read_evidence(db::Database& database, const DeviceInfo& device) {
  return EvidenceReader(database, device).read({{device.key(), provenance_here(device)}});
}

Evidence read_architecture_evidence(db::Database& database, const DeviceInfo& typical) {
  std::set<std::array<std::string, 3>> seen;
  std::vector<TrialOrigin> origins;
  database.for_each_trial("", [&](const db::Trial& trial) {
    if (trial.device.find(":" + typical.arch + ":") != std::string::npos &&
        seen.insert({trial.device, trial.provenance.version, trial.provenance.toolchain}).second) {
      origins.push_back({trial.device, trial.provenance});
    }
  });
  return EvidenceReader(database, typical).read(origins);
}

std::int64_t count_timings(db::Database& database, const DeviceInfo& device) {
  return database.count_pass_timings(device.key(), provenance_here(device));
}

}  // namespace fftune
