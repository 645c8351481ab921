// The shipped winners obey the rules, compute their problems, and stay as fast as they were.
#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>

#include "engine/backend/registry.hpp"
#include "engine/catalog/stored_model.hpp"
#include "engine/plan/binaries.hpp"
#include "engine/recipe/rules.hpp"
#include "tests/engine/shipped.hpp"
#include "tests/support/cases.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {
namespace {

constexpr int winner_parts = 4;

std::vector<Case> shipped_winners() {
  std::vector<Case> winners;
  for (const db::Result& result : shipped_results()) {
    if (result.problem == model_key) continue;
    winners.push_back(
        {card_of(result), parse_problem(result.problem), parse_recipe(result.recipe)});
  }
  return winners;
}

// An export has a result on every line but its first and last.
TEST(ShippedWinners, AreAllThatTheExportsHold) {
  int64_t exported = 0;
  for (const auto& file : std::filesystem::directory_iterator(FFTUNE_SOURCE_DIRECTORY "/winners")) {
    if (file.path().extension() != ".json") continue;
    exported += std::ranges::count(read_file(file.path()), '\n') - 2;
  }
  EXPECT_EQ(std::ssize(shipped_results()), exported);
}

TEST(ShippedWinners, ObeyEveryRuleOnTheirDevice) {
  for (const Case& winner : shipped_winners()) {
    ASSERT_EQ(check_recipe(winner.device, winner.problem, winner.recipe), std::nullopt)
        << winner.text();
    EXPECT_EQ(make_program(winner.device, winner.problem, winner.recipe).chunks.size(), 1);
  }
}

class EachShippedWinner : public testing::TestWithParam<int> {
 protected:
  static std::vector<Case> share() {
    std::vector<Case> winners = shipped_winners();
    std::erase_if(winners,
                  [i = 0](const Case&) mutable { return i++ % winner_parts != GetParam(); });
    return winners;
  }
};

TEST_P(EachShippedWinner, ComputesAFewTransforms) {
  const int64_t most_points = on_gpu() ? 1 << 22 : 1 << 17;
  for (Case winner : share()) {
    if (points(winner.problem) > most_points) continue;
    if (on_gpu() && device().info().arch != winner.device.arch) continue;
    winner.problem.batch =
        std::min<int64_t>(winner.problem.batch, winner.recipe.passes[0].tile + 1);
    while (winner.problem.batch * points(winner.problem) > 2 * most_points)
      winner.problem.batch /= 2;
    winner.problem = canonical(winner.problem);
    ASSERT_EQ(shrunken_fault_of(winner), "");
  }
}

/// What decides a kernel's speed, and can be known with no GPU.
struct Budget {
  double bank_conflicts = 0;
  int shared_bytes = 0;
  int registers = 0;
  int scratch_bytes = 0;
  int code_bytes = 0;  ///< Stages are unrolled, so this counts a thread's operations.
};

// budgets.txt has a line for each kernel, after one with the compiler that they were taken with. To
// accept a change, run this test with FFTUNE_NEW_BUDGETS naming a file, which gets the new lines.
TEST_P(EachShippedWinner, StaysWithinItsBudget) {
  std::ifstream file(FFTUNE_SOURCE_DIRECTORY "/tests/engine/budgets.txt");
  std::string recorded_with;
  std::getline(file, recorded_with);
  std::map<std::string, Budget> budgets;
  Budget read;
  for (std::string key; file >> key >> read.bank_conflicts >> read.shared_bytes >> read.registers >>
                        read.scratch_bytes >> read.code_bytes;) {
    budgets[key] = read;
  }
  std::string present;
  try {
    present = compiler("cuda").version();
    present = present.substr(0, present.find(" ("));  // Any build of the release will do.
  } catch (const Error& error) {
    GTEST_SKIP() << error.what();
  }
  const char* const renewed = std::getenv("FFTUNE_NEW_BUDGETS");
  if (present != recorded_with && renewed == nullptr) GTEST_SKIP() << "needs " << recorded_with;
  for (const Case& winner : share()) {
    const Program program = make_program(winner.device, winner.problem, winner.recipe);
    for (size_t pass = 0; pass < program.launches().size(); ++pass) {
      const GeneratedKernel& kernel = program.launches()[pass].generated;
      const Binary binary = find_or_compile(winner.device, kernel.source);
      const Budget now{kernel.bank_conflicts, kernel.source.shared_bytes,
                       binary.resources.registers, binary.resources.scratch_bytes,
                       static_cast<int>(binary.code.size())};
      std::string key =
          fmt::format("{}/{}/{}", winner.device.name, to_token(winner.problem), pass + 1);
      std::ranges::replace(key, ' ', '-');
      if (renewed != nullptr) {
        std::ofstream(renewed, std::ios::app)
            << fmt::format("{} {:.2f} {} {} {} {}\n", key, now.bank_conflicts, now.shared_bytes,
                           now.registers, now.scratch_bytes, now.code_bytes);
      }
      const Budget& budget = budgets[key];
      EXPECT_LE(now.bank_conflicts, 1.05 * budget.bank_conflicts) << key;
      EXPECT_LE(now.shared_bytes, 1.05 * budget.shared_bytes) << key;
      EXPECT_LE(now.registers, budget.registers + register_granule) << key;
      EXPECT_LE(now.scratch_bytes, budget.scratch_bytes + 16) << key;
      EXPECT_LE(now.code_bytes, 1.05 * budget.code_bytes) << key;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Parts, EachShippedWinner, testing::Range(0, winner_parts));

}  // namespace
}  // namespace fftune::test
