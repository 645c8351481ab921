#include "sharing/wanted.hpp"

#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "fftune/fftune.hpp"
#include "tests/sharing/samples.hpp"
#include "tests/support/process.hpp"

namespace fftune::test {
namespace {

using testing::ElementsAre;

struct WantedTest : testing::Test {
  std::vector<db::Wanted> absorbed(sharing::Spools spools = sharing::Spools::own) {
    sharing::absorb_wanted(database, spools);
    return db::list_wanted(database);
  }

  Sandbox sandbox;
  Variable node{"FFTUNE_WANTED_DIR", sandbox / "node"};
  db::Database database{sandbox / "tuning.db", db::Access::create};
  std::string key = device().info().key();
  std::string spool = sandbox / "tuning.db.wanted";
};

TEST_F(WantedTest, PlansWithoutAnExactWinnerAreCountedMostUsedFirst) {
  database.add(sample_result("c2c:f32:8:b2"));
  for (const char* token : {"c2c:f32:4", "c2c:f32:8:b2", "c2c:f32:8:b3", "C2C:f32:1x8:b3"}) {
    const Plan plan(parse_problem(token));
  }
  EXPECT_THAT(absorbed(),
              ElementsAre(db::Wanted{key, "c2c:f32:8:b3", 2}, db::Wanted{key, "c2c:f32:4:b1", 1}));
  EXPECT_EQ(sharing::absorb_wanted(database, sharing::Spools::own), 0);
  database.add(sample_result("c2c:f32:8:b3"));
  EXPECT_EQ(sharing::pending_wanted(database, device().info()).size(), 1);
  EXPECT_EQ(db::list_wanted(database).size(), 1);
}

TEST_F(WantedTest, RepeatsAreFoldedAndTheRestIsWrittenAtExit) {
  const auto application = [] {
    for (int i = 0; i < 1000; ++i) db::note_wanted("gpu", "c2c:f32:4:b1");
    std::exit(0);
  };
  for (int i = 0; i < 3; ++i) db::note_wanted("parent", "c2c:f32:4:b1");
  EXPECT_EXIT(application(), testing::ExitedWithCode(0), "");
  EXPECT_EQ(db::read_spool(spool).size(), 2 + 11);
  EXPECT_THAT(absorbed(), ElementsAre(db::Wanted{"gpu", "c2c:f32:4:b1", 1000},
                                      db::Wanted{"parent", "c2c:f32:4:b1", 2}));
  db::note_wanted("parent", "c2c:f32:4:b1");  // The fourth leaves nothing to write at exit.
}

TEST_F(WantedTest, SpoolsAndTableAreBoundedAndKeepTheNewest) {
  const std::string long_name(100, 'g');
  for (int batch = 1; batch <= 30000; ++batch) {
    db::note_wanted(long_name, "c2c:f32:4:b" + std::to_string(batch));
  }
  EXPECT_LE(std::filesystem::file_size(spool), db::max_spool_bytes);
  EXPECT_LE(std::filesystem::file_size(spool + ".old"), db::max_spool_bytes);
  EXPECT_EQ(db::read_spool(spool).back().problem, "c2c:f32:4:b30000");
  EXPECT_EQ(absorbed().size(), db::max_wanted);
}

TEST_F(WantedTest, TheNodesSpoolsAreReadAsUntrustedText) {
  std::filesystem::create_directory(sandbox / "node");
  {
    const Variable elsewhere("FFTUNE_DB", sandbox / "another user/tuning.db");
    db::note_wanted("gpu", "c2c:f32:4:b1");
  }
  sandbox.write(
      "node/1001",
      "5\tgpu\tc2c:f32:4:b1\n-1\tgpu\tc2c:f32:5:b1\n1\tgpu\tnonsense\n\n1\t\033\tc2c:f32:6:b1\n"
      "99999999999999999999\tgpu\tc2c:f32:7:b1\n1\tgpu\tc2c:f32:8:b1");
  sandbox.write("node/1002.1f.taken", "1\tgpu\tc2c:f32:4:b1\n");
  std::filesystem::create_symlink(sandbox.write("linked", "1\tgpu\tc2c:f32:9:b1\n"),
                                  sandbox / "node/1003");
  ASSERT_EQ(mkfifo((sandbox / "node/1004").c_str(), 0600), 0);
  EXPECT_THAT(absorbed(), ElementsAre());
  EXPECT_THAT(absorbed(sharing::Spools::own_and_node),
              ElementsAre(db::Wanted{"gpu", "c2c:f32:4:b1", 7}));
}

TEST_F(WantedTest, APipeALinkOrAFileSizeLimitDoesNotHarmTheApplication) {
  std::filesystem::create_directory(sandbox / "node");
  const std::string precious = sandbox.write("precious", "kept");
  std::filesystem::create_symlink(precious, sandbox / ("node/" + std::to_string(geteuid())));
  ASSERT_EQ(mkfifo(spool.c_str(), 0600), 0);
  db::note_wanted("gpu", "c2c:f32:4:b1");
  EXPECT_EQ(read_file(precious), "kept");
  std::filesystem::remove(spool);
  const auto limited = [] {
    const rlimit nothing{0, 0};
    setrlimit(RLIMIT_FSIZE, &nothing);
    db::note_wanted("gpu", "c2c:f32:4:b1");
    _exit(0);
  };
  EXPECT_EXIT(limited(), testing::ExitedWithCode(0), "");
}

TEST_F(WantedTest, TuneWantedGivesTheNextPlanAWinner) {
  EXPECT_EQ(run_fftune({"tune", "--wanted", "--json"}).out, "[]\n");
  const Problem problem = parse_problem("c2c:f32:2:b2");
  EXPECT_EQ(Plan(problem).source(), Source::untuned);
  const Finished tuned = run_fftune({"tune", "--wanted", "--budget", "6", "--jobs", "1"});
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_EQ(Plan(problem).source(), Source::tuned);
  EXPECT_THAT(absorbed(), ElementsAre());
}

}  // namespace
}  // namespace fftune::test
