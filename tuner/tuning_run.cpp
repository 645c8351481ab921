#include "tuner/tuning_run.hpp"

#include <fmt/core.h>

#include <cmath>

#include "base/expects.hpp"
#include "base/median.hpp"
#include "engine/backend/architectures.hpp"
#include "engine/catalog/choice.hpp"
#include "engine/pipeline/planning.hpp"
#include "tuner/chain_search.hpp"
#include "tuner/contest.hpp"
#include "tuner/evaluator.hpp"
#include "tuner/ledger.hpp"
#include "tuner/predecessors.hpp"
#include "tuner/rigs.hpp"
#include "tuner/strategy.hpp"
#include "tuner/variants.hpp"

namespace fftune {
namespace {

constexpr size_t finalists = 3;
constexpr size_t combinations_confirmed = 2;
/// Past the budget: how long the device may take to finish its candidate, and then the contest.
constexpr double search_grace = 1.1;
constexpr double contest_grace = 2;
/// And the compilers with the winner's other variants.
constexpr double variants_grace = 1.5;
/// The search leaves the contest this long, and the time of so many candidates, within this share
/// of the budget.
constexpr double least_contest_seconds = 0.1;
constexpr double evaluations_per_contest = 4;
constexpr double largest_contest_share = 0.25;
/// Decompositions for each number of passes: a few, and one more for every so many seconds.
constexpr double least_breadth = 4;
constexpr double most_breadth = 16;
constexpr double seconds_per_breadth = 5;
/// Bounds the time between two looks at the clock.
constexpr int proposals_per_turn = 64;
/// Of the best time so far. A candidate that takes less renews the patience.
constexpr double clear_gain = 0.97;
constexpr int contest_attempts = 3;

int breadth_for(double budget) {
  return static_cast<int>(std::min(most_breadth, least_breadth + budget / seconds_per_breadth));
}

std::string microseconds(double seconds) { return fmt::format("{:.2f} us", seconds * 1e6); }

class TuningRun {
 public:
  TuningRun(db::Database& database, Workers& workers, DeviceInfo modelled,
            const Computation& problem, const TuneOptions& options)
      : device_(std::move(modelled)),
        workers_(workers),
        problem_(problem),
        options_(options),
        watch_(options.load),
        evaluator_(workers, problem),
        ledger_(database, device_, problem),
        strategy_(options.exhaustive ? exhaustive_strategy() : adaptive_strategy()),
        default_(planning::default_recipe(device_, problem, no_limit)) {
    find_incumbent(database);
    build_space(timed_part(device_, problem, device_.memory_bytes));
    // The winner will take the place of a similar problem's recipe, and must not be slower.
    if (Choice today = choose_recipe(workers.device, problem); today.source == Source::nearest) {
      nearest_ = std::move(today.recipe);
      enter(*nearest_, Priority::baseline);
    }
    enter(default_, Priority::baseline);
    if (incumbent_) enter(*incumbent_, Priority::baseline);
    for (const Recipe& recipe : ledger_.fastest(finalists)) enter(recipe, Priority::ordinary);
  }

  TuneReport run() {
    return keeping_trials([&] {
      at_floor_ = is_at_floor();
      if (!at_floor_) search(largest_contest_share * options_.budget);
      wind_up();
      return decide();
    });
  }

  int survey() {
    chains_->share_turns_evenly();
    evaluator_.admit_spills();
    return keeping_trials([&] {
      search(0);
      wind_up();
      require_a_contest(entrants());
      watch_.confirm();
      ledger_.flush();
      return ledger_.new_trials();
    });
  }

 private:
  /// Trials reach the database only once the device has been found free of other work.
  template <class Work>
  std::invoke_result_t<Work> keeping_trials(const Work& work) {
    try {
      return work();
    } catch (const Disturbed&) {
      throw;
    } catch (...) {
      if (finding_ != LoadWatch::Finding::unsure) ledger_.flush();
      throw;
    }
  }

  void find_incumbent(db::Database& database) {
    for (const db::Result& result :
         known_results(database, device_.key(), problem_.family(), problem_.token())) {
      try {
        const Recipe recipe = checked_recipe(device_, problem_, result);
        if (!incumbent_) incumbent_ = recipe;
        supersede(result, superseded_);
      } catch (const Error&) {
        // A result that this release cannot read keeps its rank for the releases that can.
      }
    }
  }

  void build_space(const Computation& timed) {
    space_batch_ = timed.batch();
    chains_.emplace(timed);
    space_.emplace(
        device_, timed, breadth_for(options_.budget),
        SearchSpace::Hooks{[this](const std::string& work) { return ledger_.recall(work); },
                           [this](const Recipe& recipe, const std::string& violation) {
                             if (ledger_.find(recipe) == nullptr) {
                               ledger_.note(recipe, Outcome::constraint, violation);
                             }
                           }});
  }

  /// A baseline runs whatever is on record of it: one failure may have been bad luck, and
  /// must not cost it the title untimed. Callers enter no other recipe that has failed.
  void enter(const Recipe& recipe, Priority priority) {
    if (!submitted_.insert(to_json(recipe)).second) return;
    if (!asks_for_chain(recipe)) space_->claim(recipe);
    evaluator_.submit(recipe, priority);
  }

  /// False if the strategy has nothing to offer now.
  bool propose(double spent) {
    const bool chains_turn = chains_->takes_turn(spent);
    std::optional<Recipe> recipe = chains_turn ? chains_->next(*space_) : std::nullopt;
    if (!recipe) recipe = strategy_->next(*space_, spent);
    if (!recipe) recipe = chains_->next(*space_);
    if (!recipe) return false;
    if (!asks_for_chain(*recipe)) space_->claim(*recipe);
    if (ledger_.find(*recipe) != nullptr) return true;
    if (const Violation broken = planning::check_recipe(device_, problem_, *recipe)) {
      ledger_.note(*recipe, Outcome::constraint, *broken);
    } else {
      enter(*recipe, Priority::ordinary);
    }
    return true;
  }

  void take(Evaluation evaluation) {
    const Recipe& recipe = evaluation.candidate.recipe;
    if (evaluation.failure) {
      ledger_.note(recipe, *evaluation.failure, evaluation.detail);
      if (evaluation.culprit && !asks_for_chain(recipe))
        space_->release(recipe, *evaluation.culprit);
      return;
    }
    chains_->record(recipe, evaluation.seconds);
    if (!asks_for_chain(recipe)) {
      const auto timings = space_->record(recipe, evaluation.pass_seconds);
      if (evaluator_.timed_batch() == space_batch_) ledger_.note(timings);
    }
    if (const Ledger::Entry* earlier = ledger_.find(recipe);
        earlier == nullptr || earlier->seconds == 0) {
      const bool leads = evaluation.seconds < best_;
      ledger_.note(
          recipe, leads ? Outcome::leader : Outcome::slower,
          microseconds(evaluation.seconds) + (leads ? "" : " against " + microseconds(best_)),
          evaluation.seconds);
    }
    if (evaluation.candidate.priority == Priority::baseline && !within(0)) late_ = true;
    fruitless_ = evaluation.seconds < clear_gain * best_ ? 0 : fruitless_ + 1;
    best_ = std::min(best_, evaluation.seconds);
    verified_.push_back(std::move(evaluation));
  }

  void advance() {
    for (Evaluation& evaluation : evaluator_.advance(best_, options_.budget - elapsed()))
      take(std::move(evaluation));
    finding_ = watch_.look(evaluator_.device_idle());
    evaluator_.hold(finding_ == LoadWatch::Finding::unsure);
    if (finding_ == LoadWatch::Finding::clear) ledger_.flush();
    if (options_.progress &&
        !options_.progress({elapsed(), ledger_.new_trials(), verified_.empty() ? 0 : best_})) {
      throw Interrupted();
    }
  }

  bool is_at_floor() {
    const int64_t cached = std::max(device_.l2_bytes, last_level_cache_bytes(device_));
    if (options_.floor_copies == 0 || problem_.bytes() <= 2.0 * cached) return false;
    while ((!evaluator_.empty() || !evaluator_.device_idle()) && within(0)) advance();
    if (verified_.empty() || !evaluator_.device_idle()) return false;
    const Evaluation& fastest = *std::ranges::min_element(verified_, {}, &Evaluation::seconds);
    const auto samples =
        evaluator_.contest({fastest.candidate}, 0, contest_grace + evaluator_.patience());
    return median(samples.front()) <= options_.floor_copies * median(samples.back());
  }

  /// Leaves the contest up to `most_for_contest` seconds.
  void search(double most_for_contest) {
    for (bool more = true; more || !evaluator_.empty();) {
      const double contest_share =
          std::min(most_for_contest, least_contest_seconds +
                                         evaluations_per_contest * evaluator_.slowest_evaluation());
      const double left = options_.budget - contest_share - elapsed();
      const bool has_entrant = !verified_.empty() || evaluator_.owes_baseline();
      if (left <= 0 && (has_entrant || !within(search_grace))) break;
      if (fruitless_ >= options_.patience) break;
      advance();
      const size_t before = submitted_.size();
      for (const Recipe& recipe : space_->best_combinations(combinations_confirmed)) {
        if (ledger_.find(recipe) == nullptr) enter(recipe, Priority::urgent);
      }
      const double proposing = left - workers_.compilers.usual_seconds();
      more = proposing > 0;
      for (int i = 0; more && i < proposals_per_turn && evaluator_.has_room(); ++i) {
        more = propose(elapsed() / (elapsed() + proposing));
      }
      more = more || submitted_.size() > before;
    }
  }

  /// Leaves the device idle, with every baseline run, unless even the overtime ends.
  void wind_up() {
    evaluator_.drop_waiting();
    while (!evaluator_.empty() && within(search_grace)) advance();
    evaluator_.abandon_running();
    const auto unfinished = [&] {
      return evaluator_.owes_baseline() || (!verified_.empty() && !evaluator_.device_idle());
    };
    while (unfinished() && within(std::max(search_grace, options_.overtime))) advance();
    // A busy device is the better explanation for a search that got nowhere.
    if (finding_ == LoadWatch::Finding::unsure && evaluator_.device_idle()) watch_.confirm();
  }

  /// The holder of the title comes first.
  std::vector<const Evaluation*> entrants() {
    keep_cheapest(verified_, verified_.size(), [](const Evaluation& done) { return done.seconds; });
    std::vector<const Evaluation*> chosen;
    const auto add = [&](const Recipe& recipe) {
      for (const Evaluation& done : verified_) {
        if (done.candidate.recipe == recipe &&
            std::count(chosen.begin(), chosen.end(), &done) == 0) {
          chosen.push_back(&done);
        }
      }
    };
    if (incumbent_) add(*incumbent_);
    add(default_);
    if (nearest_) add(*nearest_);
    for (size_t i = 0; i < std::min(finalists, verified_.size()); ++i)
      add(verified_[i].candidate.recipe);
    return chosen;
  }

  void require_a_contest(const std::vector<const Evaluation*>& field) const {
    if (evaluator_.owes_baseline() || (!field.empty() && !evaluator_.device_idle())) {
      throw Error(Errc::device,
                  fmt::format("the {} was not verified and timed in {:.1f} s; raise the budget",
                              incumbent_ ? "default or the incumbent" : "default", elapsed()));
    }
    if (!field.empty()) return;
    const Ledger::Entry* first = ledger_.find(incumbent_.value_or(default_));
    FFTUNE_EXPECTS(first != nullptr);
    throw Error(Errc::device, fmt::format("no candidate passed; the first failed with {}: {}",
                                          name(first->outcome), first->detail));
  }

  std::vector<std::vector<double>> undisturbed_contest(const std::vector<Candidate>& candidates) {
    for (int attempt = 1;; ++attempt) {
      const double left = options_.budget - elapsed();
      const double hung = evaluator_.patience() * static_cast<double>(candidates.size());
      auto samples = evaluator_.contest(
          candidates, left,
          std::max(left + contest_grace, std::min(hung, left + options_.overtime)));
      watch_.confirm();
      // The host back end shares its cores with everything, and its times are never steady.
      if (device_.backend == "host" || is_steady(samples)) return samples;
      if (attempt == contest_attempts) {
        throw Disturbed("the final timing is unsteady, as when another process uses the device");
      }
    }
  }

  TuneReport decide() {
    const std::vector<const Evaluation*> field = entrants();
    require_a_contest(field);
    std::vector<Candidate> candidates;
    for (const Evaluation* entrant : field) candidates.push_back(entrant->candidate);
    auto samples = undisturbed_contest(candidates);
    const auto nanoseconds = [](const std::vector<double>& times) {
      return std::llround(median(times) * 1e9);
    };
    const int64_t copy_ns = nanoseconds(samples.back());
    samples.pop_back();
    const size_t winner = contest_winner(samples);
    const Recipe& recipe = candidates[winner].recipe;
    db::Result result{.device = device_.key(),
                      .family = problem_.family(),
                      .problem = problem_.token(),
                      .recipe = to_json(recipe),
                      .time_ns = nanoseconds(samples[winner]),
                      .copy_ns = copy_ns,
                      .timed_batch = evaluator_.timed_batch().value_or(0),
                      .error = field[winner]->error,
                      .supersedes = {superseded_.begin(), superseded_.end()},
                      .provenance = ledger_.provenance()};
    std::map<std::string, std::string> defeats;
    for (size_t i = 0; i < field.size(); ++i) {
      if (candidates[i].recipe == default_) result.default_ns = nanoseconds(samples[i]);
      defeats[to_json(candidates[i].recipe)] =
          fmt::format("{} in the final timing, not clearly below {}",
                      microseconds(median(samples[i])), microseconds(median(samples[winner])));
    }
    evaluator_.keep_kernels(candidates[winner]);
    ledger_.conclude(result, defeats);
    const bool late = late_ || !within(contest_grace);
    keep_variants(candidates[winner], late);
    return {result,
            recipe,
            incumbent_ ? "incumbent" : "default",
            recipe != incumbent_.value_or(default_),
            ledger_.new_trials(),
            ledger_.earlier_trials(),
            ledger_.rejections(),
            elapsed(),
            late,
            at_floor_};
  }

  /// The result must be stored by now, since the variants borrow it.
  void keep_variants(const Candidate& winner, bool late) {
    if (problem_.plain() == nullptr) return;
    const double start = late ? std::min(elapsed(), options_.budget + options_.overtime) : 0;
    const double end = std::max(start, options_.budget) + variants_grace;
    keep_variants_kernels(workers_.compilers, device_, *problem_.plain(), winner.keys,
                          [&] { return elapsed() < end; });
  }

  [[nodiscard]] double elapsed() const { return seconds_since(start_); }
  [[nodiscard]] bool within(double grace) const { return elapsed() < options_.budget + grace; }

  Clock::time_point start_ = Clock::now();
  DeviceInfo device_;
  Workers& workers_;
  const Computation& problem_;
  const TuneOptions& options_;
  LoadWatch watch_;
  Evaluator evaluator_;
  Ledger ledger_;
  std::unique_ptr<Strategy> strategy_;
  Recipe default_;
  LoadWatch::Finding finding_ = LoadWatch::Finding::not_due;
  std::optional<Recipe> incumbent_;
  std::optional<Recipe> nearest_;
  std::set<std::string> superseded_;
  std::optional<SearchSpace> space_;
  std::optional<ChainSearch> chains_;
  int64_t space_batch_ = 0;
  size_t fruitless_ = 0;
  bool at_floor_ = false;
  bool late_ = false;  ///< The budget ended before a baseline did.
  std::set<std::string> submitted_;
  std::vector<Evaluation> verified_;
  double best_ = std::numeric_limits<double>::max();
};

}  // namespace

TuneReport run_tuning(db::Database& database, Workers& workers, const DeviceInfo& modelled,
                      const Computation& problem, const TuneOptions& options) {
  return TuningRun(database, workers, modelled, problem, options).run();
}

int run_survey(db::Database& database, Workers& workers, const DeviceInfo& modelled,
               const Computation& problem, const TuneOptions& options) {
  return TuningRun(database, workers, modelled, problem, options).survey();
}

}  // namespace fftune
