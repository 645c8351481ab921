// Levenberg and Marquardt's method, on the logarithms of parameters and of times. Residuals are
// reweighted in each step so that they count by their size and not its square: a few timings are
// always far off, for reasons that the model does not know.
#include "tuner/calibration/fit.hpp"

#include <cmath>
#include <future>
#include <numeric>

#include "base/expects.hpp"
#include "engine/planner/recipe_cost.hpp"

namespace fftune {
namespace {

using Numbers = std::vector<double>;

constexpr double ranking_weight = 3;
constexpr double regret_weight = 0.5;
constexpr double launch_bound_seconds = 20e-6;
constexpr double launch_bound_weight = 0.15;
/// An option this much slower than the best of its pass counts half as much.
constexpr double half_weight_lag = 0.3;
/// Residuals below this count by their square.
constexpr double usual_noise = 0.02;
/// The cost of changing a parameter by a factor of e, in residuals of size 1 of a whole pass.
constexpr double constant_inertia = 0.3;
constexpr double rate_inertia = 0.01;
/// Wide enough to see the trend of the model's steps, such as that of one more resident block.
constexpr double difference_step = 0.1;
constexpr double longest_step = 1;
constexpr int most_steps = 16;
constexpr double least_progress = 1e-3;
constexpr std::array dampings{0.003, 0.03, 0.3, 3.0};

constexpr double usual_options = 30;

double weight_of(const TimedPass& pass) {
  return std::sqrt(static_cast<double>(pass.options.size()) / usual_options) * pass.trust();
}

double weight_of(const TimedChains& chains) {
  return std::sqrt(static_cast<double>(chains.options.size()) / usual_options);
}

/// They add up to 1.
template <class Timed>
Numbers shares_of_options(const Timed& timed) {
  const double best = timed.best_seconds();
  Numbers shares;
  for (const auto& option : timed.options) {
    shares.push_back(1 / (1 + std::log(option.seconds / best) / half_weight_lag));
  }
  const double sum = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= sum;
  return shares;
}

Numbers errors_of(const DeviceInfo& device, const TimedPass& pass) {
  Numbers errors;
  for (const PassOption& option : pass.options) {
    errors.push_back(
        std::log(estimate(device, pass.geometry, option.pass).seconds / option.seconds));
  }
  return errors;
}

Numbers errors_of(const DeviceInfo& device, const TimedChains& chains) {
  Numbers errors;
  for (const auto& [schedule, seconds] : chains.options) {
    errors.push_back(std::log(estimate_seconds(device, schedule) / seconds));
  }
  return errors;
}

double dot(const Numbers& a, const Numbers& b) {
  return std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0);
}

template <class Timed>
ModelScore score_on(const DeviceInfo& device, std::span<const Timed> timings) {
  FFTUNE_EXPECTS(!timings.empty());
  ModelScore total;
  double weights = 0;
  for (const Timed& timed : timings) {
    const Numbers errors = errors_of(device, timed);
    const Numbers shares = shares_of_options(timed);
    const double mean = dot(errors, shares);
    const double weight = weight_of(timed);
    std::pair<double, double> favourite{INFINITY, 0};
    for (size_t i = 0; i < errors.size(); ++i) {
      total.error += weight * shares[i] * std::abs(errors[i]);
      total.ranking += weight * shares[i] * std::abs(errors[i] - mean);
      const double measured = std::log(timed.options[i].seconds);
      favourite = std::min(favourite, {measured + errors[i], measured});
    }
    total.regret += weight * (favourite.second - std::log(timed.best_seconds()));
    weights += weight;
  }
  return {total.error / weights, total.ranking / weights, total.regret / weights};
}

/// By Gauss's elimination, which needs no pivots on a positive definite matrix.
Numbers solve(std::vector<Numbers> matrix, Numbers right) {
  for (size_t pivot = 0; pivot < right.size(); ++pivot) {
    for (size_t row = 0; row < right.size(); ++row) {
      if (row == pivot) continue;
      const double multiple = matrix[row][pivot] / matrix[pivot][pivot];
      for (size_t i = pivot; i < right.size(); ++i) matrix[row][i] -= multiple * matrix[pivot][i];
      right[row] -= multiple * right[pivot];
    }
  }
  for (size_t row = 0; row < right.size(); ++row) right[row] /= matrix[row][row];
  return right;
}

class Fitter {
 public:
  Fitter(DeviceInfo start, std::span<const TimedPass> passes, const IsFree& is_free)
      : start_(std::move(start)), passes_(passes) {
    start_.costs.correction.reset();
    std::ranges::copy_if(model_parameters(), std::back_inserter(free_), is_free);
    for (const TimedPass& pass : passes) {
      const double weight = weight_of(pass);
      for (const double share : shares_.emplace_back(shares_of_options(pass))) {
        weights_.insert(weights_.end(), {weight * share, ranking_weight * weight * share});
      }
    }
  }

  DeviceInfo run() {
    Point present = evaluate({Numbers(free_.size())}).front();
    for (int step = 0; step < most_steps; ++step) {
      const Point next = std::ranges::min(evaluate(steps_from(present)), {}, &Point::loss);
      const bool stalled = !(next.loss < (1 - least_progress) * present.loss);
      if (next.loss < present.loss) present = next;
      if (stalled) break;
    }
    return device_at(present.changes);
  }

 private:
  struct Point {
    Numbers changes;    ///< The logarithm of each free parameter over its first value.
    Numbers residuals;  ///< Two for each timing: its error, and that less its pass's mean.
    double loss;
  };

  [[nodiscard]] double inertia(size_t i) const {
    const bool of_device = free_[i].is_rate || free_[i].name == "launch_microseconds";
    return of_device ? rate_inertia : constant_inertia;
  }

  [[nodiscard]] DeviceInfo device_at(const Numbers& changes) const {
    DeviceInfo device = start_;
    for (size_t i = 0; i < free_.size(); ++i) {
      double& value = free_[i].in(device);
      value = std::clamp(value * std::exp(changes[i]), free_[i].low, free_[i].high);
    }
    return device;
  }

  [[nodiscard]] Point point_at(const Numbers& changes) const {
    const DeviceInfo device = device_at(changes);
    Point point{changes, {}, 0};
    for (size_t i = 0; i < passes_.size(); ++i) {
      const Numbers errors = errors_of(device, passes_[i]);
      const double mean = dot(errors, shares_[i]);
      for (const double error : errors)
        point.residuals.insert(point.residuals.end(), {error, error - mean});
    }
    for (size_t i = 0; i < weights_.size(); ++i) {
      point.loss += weights_[i] * std::hypot(point.residuals[i], usual_noise);
    }
    for (size_t i = 0; i < free_.size(); ++i)
      point.loss += inertia(i) * changes[i] * changes[i] / 2;
    return point;
  }

  [[nodiscard]] std::vector<Point> evaluate(const std::vector<Numbers>& places) const {
    std::vector<std::future<Point>> running;
    for (const Numbers& changes : places) {
      running.push_back(std::async(std::launch::async, [&] { return point_at(changes); }));
    }
    std::vector<Point> points;
    for (std::future<Point>& point : running) points.push_back(point.get());
    return points;
  }

  /// Of the residuals, by each parameter.
  [[nodiscard]] std::vector<Numbers> derivatives(const Point& at) const {
    std::vector<Numbers> places(free_.size(), at.changes);
    for (size_t i = 0; i < free_.size(); ++i) places[i][i] += difference_step;
    std::vector<Numbers> columns;
    for (Point& moved : evaluate(places)) {
      Numbers& column = columns.emplace_back(std::move(moved.residuals));
      for (size_t i = 0; i < column.size(); ++i)
        column[i] = (column[i] - at.residuals[i]) / difference_step;
    }
    return columns;
  }

  /// One for each damping.
  [[nodiscard]] std::vector<Numbers> steps_from(const Point& at) const {
    const std::vector<Numbers> columns = derivatives(at);
    std::vector<Numbers> curvature(free_.size());
    Numbers gradient;
    for (size_t i = 0; i < free_.size(); ++i) {
      Numbers weighted = columns[i];
      for (size_t j = 0; j < weighted.size(); ++j)
        weighted[j] *= weights_[j] / std::hypot(at.residuals[j], usual_noise);
      for (const Numbers& column : columns) curvature[i].push_back(dot(weighted, column));
      curvature[i][i] += inertia(i);
      gradient.push_back(dot(weighted, at.residuals) + inertia(i) * at.changes[i]);
    }
    std::vector<Numbers> places;
    for (const double damping : dampings) {
      std::vector<Numbers> damped = curvature;
      for (size_t i = 0; i < free_.size(); ++i) damped[i][i] *= 1 + damping;
      Numbers& place = places.emplace_back(solve(std::move(damped), gradient));
      for (size_t i = 0; i < free_.size(); ++i)
        place[i] = at.changes[i] - std::clamp(place[i], -longest_step, longest_step);
    }
    return places;
  }

  DeviceInfo start_;
  std::span<const TimedPass> passes_;
  std::vector<ModelParameter> free_;
  std::vector<Numbers> shares_;
  Numbers weights_;  ///< Of the residuals.
};

}  // namespace

double TimedPass::best_seconds() const {
  return std::ranges::min_element(options, {}, &PassOption::seconds)->seconds;
}

double TimedChains::best_seconds() const {
  return std::ranges::min_element(options, {}, &Option::seconds)->seconds;
}

double TimedPass::trust() const {
  return best_seconds() < launch_bound_seconds ? launch_bound_weight : 1;
}

double ModelScore::loss() const {
  return error + ranking_weight * ranking + regret_weight * regret;
}

ModelScore score_model(const DeviceInfo& device, std::span<const TimedPass> passes) {
  return score_on(device, passes);
}

ModelScore score_model(const DeviceInfo& device, std::span<const TimedChains> problems) {
  return score_on(device, problems);
}

DeviceInfo fit_model(const DeviceInfo& start, std::span<const TimedPass> passes,
                     const IsFree& is_free) {
  return Fitter(start, passes, is_free).run();
}

}  // namespace fftune
