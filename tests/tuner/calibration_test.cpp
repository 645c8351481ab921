// A model is fitted, judged, stored and shared, and plans follow it.
#include <gmock/gmock.h>

#include <cmath>
#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "engine/backend/architectures.hpp"
#include "engine/backend/registry.hpp"
#include "engine/catalog/choice.hpp"
#include "engine/catalog/stored_model.hpp"
#include "engine/pipeline/planning.hpp"
#include "sharing/validation.hpp"
#include "tests/support/process.hpp"
#include "tests/tuner/simulated_device.hpp"
#include "tuner/calibration/calibration.hpp"
#include "tuner/calibration/design.hpp"
#include "tuner/provenance.hpp"

namespace fftune::test {
namespace {

using testing::HasSubstr;

/// A card that is described wrongly, and whose habits differ from those of the built-in model too.
struct SimulatedCard : testing::Test {
  SimulatedCard() {
    truth.backend = described.backend = "host";  // Records name the back end's compiler.
    truth.costs.exchange *= 2;
    truth.costs.short_run *= 3;
    truth.costs.prefetch_bias = 1.15;
    truth.costs.odd_tile_bias = 1.1;
  }

  Adoption fit_and_judge() {
    const Evidence evidence = read_evidence(database, described);
    return judge_and_store(database, described, best_fit(database, described, described, evidence),
                           evidence);
  }

  /// Of 40 problems that were never timed.
  std::vector<std::pair<Computation, Recipe>> untuned_plans() {
    const auto tried = database.tried_problems(described.key(), provenance_here(described));
    std::vector<std::pair<Computation, Recipe>> plans;
    for (int index = 1000; plans.size() < 40; ++index) {
      const Computation problem = designed_problem(described, index);
      if (std::ranges::count(tried, problem.token()) == 0) {
        plans.emplace_back(problem, choose_recipe(described, problem).recipe);
      }
    }
    return plans;
  }

  /// Over the plans that knowing the truth would give, in geometric mean.
  double excess_of_plans() {
    double sum = 0;
    for (const auto& [problem, recipe] : untuned_plans()) {
      const Recipe best = planning::default_recipe(truth, problem, no_limit);
      sum += std::log(planning::estimate_seconds(truth, problem, recipe) /
                      planning::estimate_seconds(truth, problem, best));
    }
    return std::expm1(sum / 40);
  }

  Sandbox sandbox;
  db::Database database{sandbox / "tuning.db", db::Access::create};
  DeviceInfo truth = typical_device("sm_90");
  DeviceInfo described = with_wrong_constants(truth);
};

TEST_F(SimulatedCard, IsLearntAndAnotherDatabaseGetsTheSamePlansFromAnExportOrASnapshot) {
  simulate_survey(database, described, truth, 0, 45);
  const auto built_in = untuned_plans();
  EXPECT_GT(excess_of_plans(), 0.08);
  const Adoption adoption = fit_and_judge();
  EXPECT_TRUE(adoption.adopted);
  EXPECT_EQ(sharing::find_fault(adoption.record), std::nullopt);
  EXPECT_LT(excess_of_plans(), 0.04);
  const DeviceInfo fitted = calibrated(described).device;
  EXPECT_NEAR(fitted.register_appetite, truth.register_appetite, 0.25);
  EXPECT_NEAR(fitted.f64_cost, truth.f64_cost, 0.5);

  const auto learnt = untuned_plans();
  ASSERT_EQ(run_fftune({"db", "export", sandbox / "export.json"}).status, 0);
  ASSERT_EQ(run_fftune({"db", "snapshot", sandbox / "snapshot.db"}).status, 0);
  const Variable second("FFTUNE_DB", sandbox / "second.db");
  EXPECT_TRUE(untuned_plans() == built_in);
  {
    const Variable snapshots("FFTUNE_SYSTEM_DB", sandbox / "snapshot.db");
    EXPECT_TRUE(untuned_plans() == learnt);
  }
  ASSERT_EQ(run_fftune({"db", "import", sandbox / "export.json"}).status, 0);
  EXPECT_TRUE(untuned_plans() == learnt);
  const Variable pinned("FFTUNE_PIN", "1");
  EXPECT_TRUE(untuned_plans() == built_in);
}

TEST_F(SimulatedCard, HasAHabitBeyondTheFormulaLearntAndExported) {
  truth = with_slow_middling_blocks(truth);
  simulate_survey(database, described, truth, 0, 95);  // As many as in a whole calibration.
  const Evidence evidence = read_evidence(database, described);
  const DeviceInfo corrected = best_fit(database, described, described, evidence);
  DeviceInfo formula = corrected;
  formula.costs.correction.reset();
  judge_and_store(database, described, formula, evidence);
  const double uncorrected = excess_of_plans();
  const Adoption adoption = judge_and_store(database, described, corrected, evidence);
  EXPECT_TRUE(adoption.adopted);
  EXPECT_LT(adoption.fitted.ranking, adoption.present.ranking / 2);
  EXPECT_EQ(sharing::find_fault(adoption.record), std::nullopt);
  EXPECT_LT(excess_of_plans(), uncorrected / 2);

  const auto learnt = untuned_plans();
  ASSERT_EQ(run_fftune({"db", "export", sandbox / "export.json"}).status, 0);
  const Variable second("FFTUNE_DB", sandbox / "second.db");
  ASSERT_EQ(run_fftune({"db", "import", sandbox / "export.json"}).status, 0);
  EXPECT_TRUE(untuned_plans() == learnt);
  ASSERT_EQ(run_fftune({"report", "-o", sandbox / "report.html"}).status, 0);
  EXPECT_THAT(read_file(sandbox / "report.html"), HasSubstr("<td>correction</td><td>300</td>"));
}

TEST_F(SimulatedCard, GivesDefaultsChainsOnceItHasTimedSomeThatPay) {
  const Computation problem = parse_computation("c2c:f32:448x448:b200");
  const auto learn = [&](double chain_factor) {
    const DeviceInfo card = with_chains_taking(truth, chain_factor);
    for (int64_t rows = 256; rows < 768; rows += 16) {
      const Problem timed{Type::c2c, Precision::f32, {rows, 320}, 150};
      simulate_chains(database, truth, card, canonical(timed));
    }
    EXPECT_TRUE(fit_and_judge().adopted);
    return asks_for_chain(choose_recipe(described, problem).recipe);
  };
  truth = with_slow_middling_blocks(truth);
  simulate_survey(database, described, truth, 0, 30);
  EXPECT_TRUE(fit_and_judge().adopted);
  EXPECT_FALSE(asks_for_chain(choose_recipe(described, problem).recipe));
  EXPECT_TRUE(learn(0.7));
  EXPECT_FALSE(learn(1.6));
}

TEST_F(SimulatedCard, HasItsConstantsFittedWithoutTheCardByNamingItsArchitecture) {
  simulate_survey(database, described, truth, 0, 15);
  const auto fit = [&](const std::string& arch) {
    return Process({program("fftune-fit"), arch, sandbox / "tuning.db", "exchange"}).wait();
  };
  const Finished fitted = fit("sm_90");
  ASSERT_EQ(fitted.status, 0) << fitted.err;
  const std::string label = "X(exchange, ";
  ASSERT_THAT(fitted.out, HasSubstr(label));
  const double exchange = std::stod(fitted.out.substr(fitted.out.find(label) + label.size()));
  EXPECT_GT(exchange, 1.5 * CostModel{}.exchange);  // It is twice that in truth.
  EXPECT_THAT(fit("sm_80").err, HasSubstr("too few timings of sm_80"));
  EXPECT_THAT(fit("sm_1").err, HasSubstr("unknown architecture"));
}

TEST_F(SimulatedCard, IsNotFittedByHandFromAFewPasses) {
  const DeviceInfo& here = selected_device(0);
  simulate_survey(database, here, here, 0, 3);
  ASSERT_FALSE(read_evidence(database, here).fitted.empty());
  EXPECT_THAT(Process({program("fftune-fit"), sandbox / "tuning.db"}).wait().err,
              HasSubstr("too few timings of this device"));
}

TEST_F(SimulatedCard, KeepsItsModelWhenAFitPredictsHeldOutTimingsWorse) {
  simulate_survey(database, described, truth, 0, 15);
  const Evidence evidence = read_evidence(database, described);
  DeviceInfo poor = described;
  poor.bytes_per_second /= 2;
  const Adoption refused = judge_and_store(database, described, poor, evidence);
  EXPECT_FALSE(refused.adopted);
  EXPECT_EQ(refused.record.recipe, "{}");
  EXPECT_EQ(calibrated(described).device.bytes_per_second, described.bytes_per_second);

  const Adoption good = judge_and_store(database, described, truth, evidence);
  ASSERT_TRUE(good.adopted);
  const Adoption again = judge_and_store(database, described, described, evidence);
  EXPECT_FALSE(again.adopted);
  EXPECT_EQ(again.record.recipe, good.record.recipe);
  EXPECT_EQ(again.record.supersedes.size(), 2);
  EXPECT_EQ(calibrated(described).device.model, again.record.id());
}

TEST_F(SimulatedCard, IsFittedAgainOnlyOnceItHasAModelAndAQuarterMoreTimings) {
  simulate_survey(database, described, truth, 0, 15);
  EXPECT_FALSE(refine_model(database, described));
  const db::Result first = fit_and_judge().record;
  simulate_survey(database, described, truth, 15, 16);
  EXPECT_FALSE(refine_model(database, described));
  simulate_survey(database, described, truth, 16, 30);
  const Adoption refined = refine_model(database, described).value();
  EXPECT_TRUE(refined.adopted);
  EXPECT_GT(refined.record.timed_batch, first.timed_batch);
  EXPECT_THAT(refined.record.supersedes, testing::ElementsAre(first.id()));
  EXPECT_FALSE(refine_model(database, described));
}

TEST_F(SimulatedCard, PassesOverAModelThatItCannotReadAndUsesAStaleOne) {
  simulate_survey(database, described, truth, 0, 15);
  db::Result stale = fit_and_judge().record;
  EXPECT_TRUE(has_current_model(database, described));
  database.connection().execute("DELETE FROM results");
  stale.provenance.version = "0.1.5";
  db::Result later = stale;
  later.recipe = R"({"from_a_later_release":2})";
  later.supersedes = {stale.id()};
  database.add(stale);
  database.add(later);
  EXPECT_EQ(calibrated(described).device.model, stale.id());
  EXPECT_FALSE(has_current_model(database, described));
  EXPECT_THAT(run_fftune({"db", "check"}).err, HasSubstr("unknown parameter"));
}

TEST(Calibrate, MeasuresFitsAndShowsTheModelEverywhere) {
  const Sandbox sandbox;
  db::Database database(sandbox / "tuning.db", db::Access::create);
  const DeviceInfo& card = device().info();
  const std::vector<std::string> explain{"explain", "c2c:f32:60"};
  EXPECT_THAT(run_fftune(explain).out, HasSubstr("that model is built in"));
  // Two cores would take minutes to time enough.
  simulate_survey(database, card, with_wrong_constants(card), 0, 30);
  const int64_t simulated = count_timings(database, card);

  const Finished run = run_fftune({"calibrate", "--budget", "5s", "--json"});
  ASSERT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, HasSubstr("calibrating: "));
  const auto report = nlohmann::json::parse(run.out);
  EXPECT_GT(report["bytes_per_second"], 1e8);
  EXPECT_GE(report["problems"], 1);
  EXPECT_GT(report["timings"], simulated);
  EXPECT_EQ(report["adopted"], true);
  EXPECT_LT(report["fitted"]["error"], report["before"]["error"]);
  EXPECT_EQ(database.connection().integer("SELECT count(*) FROM results"), 1);

  const std::string summary = "from " + report["timings"].dump() + " timings";
  EXPECT_THAT(run_fftune(explain).out, HasSubstr(summary));
  EXPECT_THAT(run_fftune({"db", "list"}).out, HasSubstr("model, " + summary));
  ASSERT_EQ(run_fftune({"report", "-o", sandbox / "report.html"}).status, 0);
  EXPECT_THAT(read_file(sandbox / "report.html"),
              testing::AllOf(HasSubstr(summary), HasSubstr("<td>bytes_per_second</td>")));
  for (const std::vector<std::string>& command : std::vector<std::vector<std::string>>{
           {"db", "check"},
           {"db", "prune"},
           {"verify", "c2c:f32:60:b9", "r2c:f64:12x34"},
           {"db", "snapshot", "--kernels", sandbox / "snapshot.db"}}) {
    const Finished other = run_fftune(command);
    EXPECT_EQ(other.status, 0) << command[1] << other.out << other.err;
  }

  simulate_survey(database, card, with_wrong_constants(card), 40, 70);
  ASSERT_EQ(run_fftune({"tune", "c2c:f32:8", "--budget", "1"}).status, 0);
  EXPECT_EQ(calibrated(card).record.value().timed_batch, count_timings(database, card));
}

TEST(Calibrate, KeepsItsTimingsButStoresNoModelWhenItEndsEarly) {
  const Sandbox sandbox;
  db::Database database(sandbox / "tuning.db", db::Access::create);
  const Finished brief = run_fftune({"calibrate", "--budget", "10ms"});
  EXPECT_EQ(brief.status, 1);
  EXPECT_THAT(brief.err, HasSubstr("too few to fit a model"));
  EXPECT_EQ(run_fftune({"calibrate", "--budget", "0"}).status, 2);

  Process process({program("fftune"), "calibrate"});
  for (int look = 0; look < 1200 && count_timings(database, device().info()) == 0; ++look) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
  process.signal(SIGINT);
  EXPECT_THAT(process.wait().err, HasSubstr("calibrating again resumes"));
  EXPECT_GT(count_timings(database, device().info()), 0);
  EXPECT_FALSE(calibrated(device().info()).record);
}

}  // namespace
}  // namespace fftune::test
