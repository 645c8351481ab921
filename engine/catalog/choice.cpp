#include "engine/catalog/choice.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <map>
#include <mutex>

#include "base/lru_cache.hpp"
#include "engine/catalog/catalog.hpp"
#include "engine/catalog/length_stream.hpp"
#include "engine/catalog/neighbours.hpp"
#include "engine/catalog/stored_model.hpp"
#include "engine/log/log.hpp"
#include "engine/pipeline/planning.hpp"
#include "engine/problem/token.hpp"

namespace fftune {
namespace {

constexpr size_t defaults_kept = 1024;
constexpr size_t choices_kept = 256;
constexpr int waves_to_fill = 4;
/// The model is trusted with differences above this.
constexpr double model_margin = 1.2;
/// The same for a recipe that no timing on this card speaks for.
constexpr double card_margin = 1.05;
/// Data this many times larger or smaller than a winner's shares little with it.
constexpr double far_size_ratio = 16;

/// Why stored recipes did not compile or load, by `failure_key`.
using Failures = std::map<std::string, std::string>;

std::string failure_key(const DeviceInfo& device, const Choice& choice) {
  return fmt::format("{} {} {}", device.key(), choice.token, to_json(choice.recipe));
}

class KnownFailures {
 public:
  static KnownFailures& instance() {
    static auto* const known = new KnownFailures;  // A plan may be made after main().
    return *known;
  }

  Failures with(Failures others) {
    const std::lock_guard lock(mutex_);
    others.insert(failures_.begin(), failures_.end());
    return others;
  }

  void add(const Failures& failures) {
    const std::lock_guard lock(mutex_);
    failures_.insert(failures.begin(), failures.end());
  }

  size_t count() {
    const std::lock_guard lock(mutex_);
    return failures_.size();
  }

 private:
  std::mutex mutex_;
  Failures failures_;
};

/// Throws the reason if the choice's recipe, which is valid, cannot be used all the same.
void require_usable(const Choice& choice, const DeviceInfo& device, const Computation& problem,
                    size_t work_limit, const Failures& failures) {
  if (work_limit != no_limit && planning::least_work_bytes(problem, choice.recipe) > work_limit) {
    throw Error(Errc::work_area, "it needs more work area than the limit");
  }
  if (const auto failed = failures.find(failure_key(device, choice)); failed != failures.end()) {
    throw Error(Errc::compile, failed->second);
  }
}

bool take_result(Choice& choice, const DeviceInfo& device, const Computation& problem,
                 const std::string& lender, const std::string& token, size_t work_limit,
                 const Failures& failures) {
  for (db::Result& result : catalog::results(lender, problem.family(), token)) {
    try {
      choice.recipe = checked_recipe(device, problem, result);
      require_usable(choice, device, problem, work_limit, failures);
      choice.result = std::move(result);
      return true;
    } catch (const Error& error) {
      choice.passed_over.push_back(
          fmt::format("result {} of {}: {}", result.id(), token, error.what()));
      FFTUNE_LOG(tuning, "passed over {}", choice.passed_over.back());
    }
  }
  return false;
}

Recipe remembered_default(const DeviceInfo& device, const Computation& problem, size_t work_limit) {
  static auto* const defaults = new LruCache<Recipe>(defaults_kept);
  const Problem* plain = problem.plain();
  const std::string token =
      plain != nullptr ? to_token(planning::representative(*plain)) : problem.token();
  return *defaults->get(
      fmt::format("{} {} {} {}", device.key(), device.model, token, work_limit), [&] {
        return std::make_shared<Recipe>(planning::default_recipe(device, problem, work_limit));
      });
}

/// The problem's own default, unless it belongs to a stream of new lengths.
Recipe untuned_recipe(const DeviceInfo& device, const Computation& problem, size_t work_limit) {
  static auto* const recipes = new LruCache<Recipe>(defaults_kept);
  const Problem* plain = problem.plain();
  const std::optional<OpenClass> members = plain != nullptr ? open_class(*plain) : std::nullopt;
  if (members && joins_stream(device, *plain, *members)) {
    Recipe open =
        *recipes->get(fmt::format("{} {} {} {}", device.key(), device.model,
                                  to_token(members->typical), fmt::join(members->open_axes, ",")),
                      [&] { return std::make_shared<Recipe>(open_recipe(device, *members)); });
    if (!planning::check_recipe(device, problem, open) &&
        (work_limit == no_limit || planning::least_work_bytes(problem, open) <= work_limit)) {
      return open;
    }
  }
  return remembered_default(device, problem, work_limit);
}

/// Whether the model has the recipe take no more than `margin` times as long as the default.
bool rivals_default(const DeviceInfo& device, const Computation& problem, const Recipe& recipe,
                    size_t work_limit, double margin = model_margin) {
  return planning::estimate_seconds(device, problem, recipe) <=
         margin * planning::estimate_seconds(device, problem,
                                             remembered_default(device, problem, work_limit));
}

/// A recipe tuned on a full device can be a poor one for a batch that leaves it half idle, and the
/// reverse. So can one for data in memory, where a far smaller batch stays in the cache. Only then
/// does the model get a say.
bool suits_batch(const DeviceInfo& device, const Computation& problem, const Choice& choice,
                 size_t work_limit) {
  const auto fills_device = [&](const Computation& any) {
    const Kernel first = planning::kernels(any, choice.recipe).front();
    return grid_of(first.geometry, first.pass).blocks >
           int64_t{waves_to_fill} * (device.multiprocessors - 1);
  };
  const auto fits_cache = [&](const Computation& any) {
    return any.bytes() < static_cast<double>(device.l2_bytes);
  };
  const Computation tuned = parse_computation(choice.result->problem);
  const bool far = std::abs(std::log(problem.bytes() / tuned.bytes())) > std::log(far_size_ratio);
  const bool alike = !planning::check_decomposition(tuned, choice.recipe) &&
                     fills_device(problem) == fills_device(tuned) &&
                     (!far || fits_cache(problem) == fits_cache(tuned));
  return alike ||
         rivals_default(device, problem, choice.recipe, work_limit, far ? 1 : model_margin);
}

/// The model misses what made a recipe win on another card. So it may count the recipe slower than
/// the default by as much as that was measured to be faster there, within its own usual error.
bool suits_card(const DeviceInfo& device, const Computation& problem, const Choice& choice,
                size_t work_limit) {
  const double gain =
      static_cast<double>(choice.result->default_ns) / static_cast<double>(choice.result->time_ns);
  return rivals_default(device, problem, choice.recipe, work_limit,
                        std::clamp(gain, 1.0, card_margin));
}

/// From the winners of the device with that key, for the problem itself or its nearest.
bool take_from(const std::string& lender, Choice& choice, const DeviceInfo& device,
               const Computation& problem, size_t work_limit, const Failures& failures) {
  const bool own = lender == device.key();
  const auto take = [&](const std::string& token) {
    if (!take_result(choice, device, problem, lender, token, work_limit, failures)) return false;
    const bool exact = token == problem.token();
    if (!exact && !suits_batch(device, problem, choice, work_limit)) {
      choice.passed_over.push_back("the result of " + token + ": it suits a very different batch");
    } else if (!own && !suits_card(device, problem, choice, work_limit)) {
      choice.passed_over.push_back(fmt::format(
          "the result of {} on {}: the default is expected to be faster here", token, lender));
    } else {
      choice.source = own && exact ? Source::tuned : Source::nearest;
      return true;
    }
    choice.result.reset();
    return false;
  };
  return take(problem.token()) || std::ranges::any_of(nearest_problems(lender, problem), take);
}

bool take_stored(Choice& choice, const DeviceInfo& device, const Computation& problem,
                 size_t work_limit, const Failures& failures) {
  const auto lends = [&](const std::string& lender) {
    return take_from(lender, choice, device, problem, work_limit, failures);
  };
  return lends(device.key()) || std::ranges::any_of(nearest_devices(device), lends);
}

bool borrow_from_bare_transform(Choice& choice, const DeviceInfo& device,
                                const Computation& problem, size_t work_limit,
                                const Failures& failures) {
  const std::optional<Problem> bare = bare_transform(problem);
  Choice lent;
  if (!bare || !take_stored(lent, device, *bare, no_limit, {})) return false;
  choice.recipe = {lent.recipe.passes,
                   {{static_cast<int>(bare->lengths.size())}},
                   {static_cast<int>(lent.recipe.passes.size())}};
  try {
    if (const Violation broken = planning::check_recipe(device, problem, choice.recipe)) {
      throw Error(Errc::invalid_argument, *broken);
    }
    require_usable(choice, device, problem, work_limit, failures);
    if (!rivals_default(device, problem, choice.recipe, work_limit)) {
      throw Error(Errc::invalid_argument, "it is expected to be slow with the pipeline's steps");
    }
  } catch (const Error& error) {
    choice.passed_over.push_back(
        fmt::format("the result of {}: {}", lent.result->problem, error.what()));
    return false;
  }
  choice.source = Source::nearest;
  choice.result = std::move(lent.result);
  return true;
}

Choice look_up(const DeviceInfo& as_described, const Computation& problem, size_t work_limit,
               const Failures& recent = {}) {
  const DeviceInfo device = calibrated(as_described).device;
  const Failures failures = KnownFailures::instance().with(recent);
  Choice choice{.token = problem.token()};
  if (take_stored(choice, device, problem, work_limit, failures) ||
      borrow_from_bare_transform(choice, device, problem, work_limit, failures)) {
    return choice;
  }
  choice.recipe = untuned_recipe(device, problem, work_limit);
  return choice;
}

}  // namespace

std::string_view name(Source source) {
  constexpr std::array<std::string_view, 3> names{"tuned", "nearest", "default"};
  return names.at(static_cast<size_t>(source));
}

Recipe checked_recipe(const DeviceInfo& device, const Computation& problem,
                      const db::Result& result) {
  Recipe recipe = parse_recipe(result.recipe);
  if (const Violation broken = planning::check_recipe(device, problem, recipe)) {
    throw Error(Errc::invalid_argument, "invalid recipe: " + *broken);
  }
  return recipe;
}

Choice choose_recipe(const DeviceInfo& device, const Computation& problem, size_t work_limit) {
  if (is_pinned()) {
    return {.token = problem.token(),
            .recipe = untuned_recipe(device, problem, work_limit),
            .passed_over = {"every winner and model, since FFTUNE_PIN is 1"}};
  }
  static auto* const choices = new LruCache<Choice>(choices_kept);
  const auto choose = [&] {
    return std::make_shared<Choice>(look_up(device, problem, work_limit));
  };
  const std::optional<std::string> stamp = catalog::stamp();
  if (!stamp) return *choose();
  return *choices->get(fmt::format("{} {} {} {} {}", device.key(), problem.token(), work_limit,
                                   *stamp, KnownFailures::instance().count()),
                       choose);
}

Choice choose_and_load(const DeviceInfo& device, const Computation& problem, size_t work_limit,
                       const std::function<void(const Choice&)>& load) {
  Failures failures;
  Choice choice = choose_recipe(device, problem, work_limit);
  for (;; choice = look_up(device, problem, work_limit, failures)) {
    try {
      load(choice);
      break;
    } catch (const Error& error) {
      // A lack of memory is not the recipe's fault, and the application may free some and retry.
      if (choice.source == Source::untuned || error.code() == Errc::out_of_memory) throw;
      failures.emplace(failure_key(device, choice), error.what());
    }
  }
  // Only now is it clear that the fault lay with those recipes, and not with the compiler.
  if (!failures.empty()) {
    KnownFailures::instance().add(failures);
    const std::string& cause = failures.begin()->second;
    warn_once(
        "recipes of " + problem.family(),
        fmt::format("a stored recipe for {} does not compile or load, so the next one is used: {}",
                    choice.token, cause.substr(0, cause.find('\n'))));
  }
  return choice;
}

}  // namespace fftune
