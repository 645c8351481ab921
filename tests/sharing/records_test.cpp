#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "sharing/result_json.hpp"
#include "sharing/validation.hpp"
#include "tests/sharing/samples.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

void expect_refused(const std::string& text, const std::string& cause) {
  EXPECT_THAT([&] { sharing::parse_result(text); }, ThrowsMessage<Error>(HasSubstr(cause)));
}

TEST(ResultJson, SurvivesARoundTripAndReformatting) {
  db::Result result = sample_result("c2c:f32:16:b4");
  result.supersedes = {sample_result("c2c:f32:16:b4", 2).id()};
  result.provenance.host = "n\u00f6de \"1\" \\";
  const std::string text = sharing::result_to_json(result);
  EXPECT_EQ(sharing::parse_result(text), result);
  EXPECT_EQ(sharing::parse_result(nlohmann::json::parse(text).dump(4)), result);
  nlohmann::json retyped = nlohmann::json::parse(text);
  retyped.update({{"time_ns", 1000.0}, {"problem", " C2C:F32:16:B4"}});
  EXPECT_EQ(sharing::parse_result(retyped.dump()), result);
}

TEST(ResultJson, RefusesEditsAndNamesTheRecord) {
  const db::Result result = sample_result("c2c:f32:16:b4");
  const auto with = [&](const char* key, const nlohmann::json& value) {
    nlohmann::json record = nlohmann::json::parse(sharing::result_to_json(result));
    record[key] = value;
    return record.dump();
  };
  expect_refused(with("time_ns", 1), result.id() + "' of 'c2c:f32:16:b4': the id does not match");
  expect_refused(with("time_ns", "1"), "time_ns must be a whole number");
  expect_refused(with("binary", "x"), "unknown field 'binary'");
  expect_refused(with("recipe", {{"source", "x"}}), "invalid recipe");
  expect_refused("{}", "device is missing");
  expect_refused("[]", "expected an object");
  expect_refused(sharing::result_to_json(result).substr(0, 99), "not JSON");
  expect_refused(std::string(100000, '['), "nested deeper");
  expect_refused(std::string(sharing::max_record_bytes + 1, ' '), "larger than");
}

TEST(Validation, NamesEachKindOfFault) {
  const auto fault = [](const std::function<void(db::Result&)>& change) {
    db::Result result = sample_result("c2c:f32:16:b4");
    change(result);
    return sharing::find_fault(result).value_or("none");
  };
  EXPECT_EQ(fault([](auto&) {}), "none");
  EXPECT_THAT(fault([](auto& r) { r.problem = "C2C:f32:16:b4"; }),
              HasSubstr("spelt c2c:f32:16:b4"));
  EXPECT_THAT(fault([](auto& r) { r.family = "c2c:f32:8"; }), HasSubstr("family"));
  EXPECT_THAT(fault([](auto& r) { r.recipe = sample_result("c2c:f32:8").recipe; }),
              HasSubstr("factors_multiply"));
  EXPECT_THAT(fault([](auto& r) { r.recipe += " "; }), HasSubstr("canonical"));
  EXPECT_THAT(fault([](auto& r) { r.time_ns = 0; }), HasSubstr("time_ns"));
  EXPECT_THAT(fault([](auto& r) { r.timed_batch = 5; }), HasSubstr("timed_batch"));
  EXPECT_THAT(fault([](auto& r) { r.error = std::nan(""); }), HasSubstr("error"));
  EXPECT_THAT(fault([](auto& r) { r.supersedes = {"a b"}; }), HasSubstr("supersedes"));
  EXPECT_THAT(fault([](auto& r) { r.device = "a\033[2J"; }), HasSubstr("device"));
  EXPECT_THAT(fault([](auto& r) { r.provenance.host = "\xff"; }), HasSubstr("UTF-8"));
  EXPECT_THAT(fault([](auto& r) { r.provenance.created = -1; }), HasSubstr("created"));
}

TEST(Merge, AddsNothingAndLocksNothingUntilCommitted) {
  const Sandbox sandbox;
  db::Database database(sandbox / "tuning.db", db::Access::create);
  db::Merge(database).add(sample_result("c2c:f32:4"));
  db::Merge merge(database);
  for (const char* token : {"c2c:f32:8", "c2c:f32:16", "c2c:f32:8"})
    merge.add(sample_result(token));
  EXPECT_TRUE(
      db::Database(sandbox / "tuning.db", db::Access::create, 0).add(sample_result("c2c:f32:16")));
  EXPECT_EQ(stored_ids(sandbox / "tuning.db").size(), 1);
  EXPECT_EQ(merge.commit(), 1);
  EXPECT_EQ(stored_ids(sandbox / "tuning.db").size(), 2);
}

TEST(Merge, KeepsTheLaterTrialInEitherOrder) {
  const Sandbox sandbox;
  const db::Trial early{"d", "p", "r", "timeout", "", 0, {"v", "t", "a", 1}};
  const db::Trial late{"d", "p", "r", "slower", "", 5, {"v", "t", "b", 2}};
  for (const auto& order : {std::vector{early, late}, std::vector{late, early}}) {
    db::Database database(sandbox / order[0].outcome, db::Access::create);
    db::Merge merge(database);
    for (const db::Trial& trial : order) merge.add(trial);
    merge.commit();
    std::vector<std::string> outcomes;
    database.for_each_trial("", [&](const db::Trial& trial) { outcomes.push_back(trial.outcome); });
    EXPECT_THAT(outcomes, testing::ElementsAre("slower"));
  }
}

TEST(Sequence, PagesThroughArrivalsAndNeverReusesANumber) {
  const Sandbox sandbox;
  db::Database database(sandbox / "tuning.db", db::Access::create);
  for (const int tile : {1, 2, 3}) database.add(sample_result("c2c:f32:8", tile));
  const auto first = db::results_after(database, 0, 2);
  ASSERT_EQ(first.size(), 2);
  const auto rest = db::results_after(database, first.back().sequence, 2);
  ASSERT_EQ(rest.size(), 1);
  EXPECT_EQ(rest[0].result, sample_result("c2c:f32:8", 3));
  database.connection().execute("DELETE FROM results");
  database.add(sample_result("c2c:f32:4"));
  EXPECT_EQ(db::results_after(database, rest[0].sequence, 2).size(), 1);
  db::Database other(sandbox / "other.db", db::Access::create);
  EXPECT_NE(db::instance_id(database), db::instance_id(other));
}

}  // namespace
}  // namespace fftune::test
