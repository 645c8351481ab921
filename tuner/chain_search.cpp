#include "tuner/chain_search.hpp"

#include "tuner/chain_starts.hpp"

namespace fftune {
namespace {

constexpr double lag_step = 1.4;
/// The model knows nothing of lags, and another one often gains a little.
constexpr double lag_hope = 0.99;
/// Only so many of the fastest chains are changed.
constexpr size_t parents = 5;
/// How much of a change in the modelled time is believed, as an exponent.
constexpr double trust = 0.5;
/// The share of the search that goes by before chains are tried.
constexpr double chains_start = 0.05;
/// When chains or other recipes are this much faster, the losers get only this share of the turns.
constexpr double clear_lead = 1.12;
constexpr double losers_share = 0.125;

/// Recipes that differ from a chained one in one decision other than the lag. Some break rules.
std::vector<Recipe> reshapings(const DeviceInfo& device, const Computation& problem,
                               const Recipe& recipe) {
  std::vector<Recipe> found;
  const std::vector<Kernel> kernels = planning::kernels(problem, unchained(recipe));
  for (const Chain& chain : planning::chains(problem, recipe)) {
    const size_t end = chain.first + chain.members.size();
    const auto add = [&](size_t changed, const Pass& pass, int threads, int resident) {
      std::vector<Pass>& passes = found.emplace_back(recipe).passes;
      passes[changed] = pass;
      passes[changed].lag = recipe.passes[changed].lag;
      for (size_t i = chain.first; i < end; ++i) {
        passes[i].threads = threads;
        passes[i].resident = resident;
      }
    };
    const Pass& lead = recipe.passes[chain.first];
    if (lead.resident > 0) {
      for (const int step : {1, -1}) add(chain.first, lead, lead.threads, lead.resident + step);
    }
    for (size_t i = chain.first; i < end; ++i) {
      for (const Pass& pass : neighbours(device, kernels[i].geometry, kernels[i].pass)) {
        add(i, pass, lead.threads, lead.resident);
        add(i, pass, pass.threads, pass.resident);
      }
    }
  }
  return found;
}

std::multimap<double, Recipe> changes_of(const DeviceInfo& device, const Computation& problem,
                                         const Recipe& recipe) {
  std::multimap<double, Recipe> changes;
  const auto is_valid = [&](const Recipe& change) {
    return change != recipe && !planning::check_recipe(device, problem, change) &&
           chains_could_pay(device, problem, change);
  };
  for (const double factor : {lag_step, 1 / lag_step}) {
    Recipe change = recipe;
    for (Pass& pass : change.passes) {
      pass.lag = static_cast<int>(std::min<double>(max_lag, factor * pass.lag));
    }
    if (is_valid(change)) changes.emplace(lag_hope, std::move(change));
  }
  const double modelled = planning::estimate_seconds(device, problem, recipe);
  for (Recipe& change : reshapings(device, problem, recipe)) {
    if (!is_valid(change)) continue;
    const double ratio = planning::estimate_seconds(device, problem, change) / modelled;
    changes.emplace(std::pow(ratio, trust), std::move(change));
  }
  return changes;
}

}  // namespace

std::optional<Recipe> ChainSearch::take_change(const DeviceInfo& device) {
  std::multimap<double, Recipe>* best = nullptr;
  double least = INFINITY;
  size_t rank = 0;
  for (auto& [seconds, parent] : timed_) {
    if (rank++ == parents) break;
    if (!parent.changes) parent.changes = changes_of(device, problem_, parent.recipe);
    std::multimap<double, Recipe>& changes = *parent.changes;
    if (!changes.empty() && seconds * changes.begin()->first < least) {
      least = seconds * changes.begin()->first;
      best = &changes;
    }
  }
  if (best == nullptr) return {};
  return std::move(best->extract(best->begin()).mapped());
}

std::optional<Recipe> ChainSearch::next(SearchSpace& space) {
  if (!space.device().chains_passes) return {};
  if (!starts_) starts_ = chain_starts(space, problem_);
  while (!starts_->empty()) {
    Recipe start = std::move(starts_->front());
    starts_->erase(starts_->begin());
    if (offered_.insert(to_json(start)).second) return start;
  }
  while (std::optional<Recipe> change = take_change(space.device())) {
    if (offered_.insert(to_json(*change)).second) return change;
  }
  return {};
}

void ChainSearch::record(const Recipe& recipe, double seconds) {
  if (!asks_for_chain(recipe)) {
    least_unchained_ = std::min(least_unchained_, seconds);
    return;
  }
  offered_.insert(to_json(recipe));
  timed_.emplace(seconds, Parent{recipe});
}

bool ChainSearch::takes_turn(double spent) {
  if (spent < chains_start) return false;
  const double lead = even_ || timed_.empty() ? 1 : least_unchained_ / timed_.begin()->first;
  turns_owed_ +=
      lead > clear_lead ? 1 - losers_share : (lead < 1 / clear_lead ? losers_share : 0.5);
  if (turns_owed_ < 1) return false;
  --turns_owed_;
  return true;
}

}  // namespace fftune
