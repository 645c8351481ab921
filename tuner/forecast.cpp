#include "tuner/forecast.hpp"

#include <bit>
#include <boost/container_hash/hash.hpp>
#include <cmath>
#include <numeric>

#include "engine/planner/cost.hpp"
#include "engine/recipe/occupancy.hpp"

namespace fftune {
namespace {

// These two, and the numbers in `traits_of` and `expectation`, follow a fit to the timings of 97
// passes on an H200.
constexpr double usual_spread = 0.07;
constexpr double noise_variance = 0.034;

/// How many timings it takes to outweigh the usual spread.
constexpr double usual_spread_weight = 8;
/// The model may be off by a factor that all the options share.
constexpr double shared_variance = 1;
/// Lags beyond this are compressed: by how much a loser loses says little.
constexpr double telling_lag = 0.3;
/// An option that failed counts as this much slower than expected.
constexpr double failure_lag = 0.12;
/// These bound the time of a guess, which grows with the square of what is known.
constexpr size_t leaders_known = 48;
constexpr size_t losers_known = 80;
constexpr size_t untimed_known = 24;

double label(size_t hash) { return static_cast<double>(hash % 1000003); }
double flag(bool set) { return set ? 1 : 0; }

Forecast::Traits traits_of(const DeviceInfo& device, const Pass& pass, const Estimate& modelled) {
  size_t methods = 0;
  size_t radices = 0;
  double stages = 0;
  for (const Factor& factor : pass.factors) {
    boost::hash_combine(methods, factor.method);
    boost::hash_combine(radices, factor.radices);
    stages += static_cast<double>(factor.radices.size());
  }
  return {{{label(methods), 2.3},
           {label(radices), 0.05},
           {std::log2(pass.factors.front().radices.front()), 0.2},
           {std::log2(pass.factors.back().radices.back()), 0.12},
           {stages, 0.06},
           {std::log2(pass.tile), 0.4},
           {std::log2(pass.cluster), 0.02},
           {static_cast<double>(pass.threads), 0.1},
           {std::log2(pass.tile) - std::log2(pass.cluster * pass.threads), 1.1},
           {flag(pass.exchange == Exchange::reorder), 0.09},
           {static_cast<double>(pass.twiddles), 0.04},
           {flag(pass.staged_load), 0.2},
           {flag(pass.staged_store), 0.47},
           {flag(pass.prefetch), 0.32},
           {flag(pass.early_launch), 0.1},
           {static_cast<double>(pass.resident), 0.35},
           {std::log2(register_cap(device, pass.threads, pass.resident)), 0.28},
           {std::log2(modelled.resident), 0.16},
           {std::log2(modelled.seconds), 2.2}}};
}

/// The logarithm of a pass's time, less a constant, before any is timed. Among good options the
/// cost model overstates differences, and makes too little of these three faults.
double expectation(const DeviceInfo& device, const Pass& pass, const Estimate& modelled) {
  double stages = 0;
  for (const Factor& factor : pass.factors) {
    stages += static_cast<double>(factor.radices.size()) * (convolves(factor.method) ? 2 : 1);
  }
  return 0.4 * std::log(modelled.seconds) + 0.02 * stages +
         0.015 * flag(pass.threads % device.warp_size != 0) +
         0.02 * flag(!std::has_single_bit<unsigned>(pass.tile));
}

double covariance(const Forecast::Traits& a, const Forecast::Traits& b) {
  const auto apart = [](const Forecast::Trait& x, const Forecast::Trait& y) {
    return x.weight * std::min(1.0, std::abs(x.value - y.value));
  };
  return shared_variance +
         std::exp(-std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0, std::plus(), apart));
}

}  // namespace

Forecast::Forecast(const DeviceInfo& device, const PassSlot& slot)
    : device_(device),
      geometry_(slot.geometry),
      leader_expectation_(
          expectation(device, slot.leader(), estimate(device, slot.geometry, slot.leader()))) {
  const size_t loser_step =
      1 + (std::max(slot.timed.size(), leaders_known) - leaders_known) / losers_known;
  double squares = usual_spread_weight * usual_spread * usual_spread;
  for (size_t i = 0; i < slot.timed.size(); i += i < leaders_known ? 1 : loser_step) {
    const double lag = std::log(slot.timed[i].seconds / slot.timed.front().seconds);
    const Guess before = guess(slot.timed[i].pass);
    learn(before, telling_lag * std::log1p(lag / telling_lag) - before.lag);
    squares += known_.back().surprise * known_.back().surprise;
  }
  spread_ = std::sqrt(squares / (usual_spread_weight + static_cast<double>(known_.size())));
  const auto learn_latest = [&](const std::vector<Pass>& passes, double error) {
    for (size_t i = passes.size() - std::min(passes.size(), untimed_known); i < passes.size();
         ++i) {
      learn(guess(passes[i]), error);
    }
  };
  learn_latest(slot.failed, failure_lag);
  learn_latest(slot.under_way, 0);
}

Forecast::Guess Forecast::guess(const Pass& pass) const {
  const Estimate modelled = estimate(device_, geometry_, pass);
  Guess guess{pass, traits_of(device_, pass, modelled),
              expectation(device_, pass, modelled) - leader_expectation_, 1 + shared_variance};
  revise(guess);
  return guess;
}

void Forecast::revise(Guess& guess) const {
  for (size_t i = guess.loadings.size(); i < known_.size(); ++i) {
    const Known& known = known_[i];
    const double explained = std::transform_reduce(guess.loadings.begin(), guess.loadings.end(),
                                                   known.guess.loadings.begin(), 0.0);
    const double loading =
        (covariance(guess.traits, known.guess.traits) - explained) / known.deviation;
    guess.loadings.push_back(loading);
    guess.lag += loading * known.surprise;
    guess.variance -= loading * loading;
  }
}

double Forecast::hope(const Guess& guess, double boldness) const {
  return guess.lag - boldness * spread_ * std::sqrt(std::max(0.0, guess.variance));
}

void Forecast::learn(Guess guess, double error) {
  const double deviation = std::sqrt(guess.variance + noise_variance);
  known_.push_back({std::move(guess), deviation, error / deviation});
}

}  // namespace fftune
