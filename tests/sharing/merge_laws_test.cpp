// Merging is set union, so no order, grouping or repetition of imports can be told from another.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <sstream>

#include "sharing/export_format.hpp"
#include "sharing/import.hpp"
#include "sharing/prune.hpp"
#include "tests/sharing/samples.hpp"
#include "tests/support/sandbox.hpp"

namespace fftune::test {
namespace {

int pick(int low, int high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high + 1));
}

/// Three nodes, each with some of a history in which times tie and results supersede others.
class Nodes {
 public:
  Nodes() {
    std::vector<db::Result> history;
    for (int count = pick(0, 10); count > 0; --count) {
      db::Result result =
          sample_result(pick(0, 1) == 0 ? "c2c:f32:4" : "c2c:f32:8", pick(1, 3), pick(1, 3));
      for (const db::Result& older : history) {
        if (older.problem == result.problem && pick(0, 1) == 0)
          result.supersedes.push_back(older.id());
      }
      history.push_back(result);
    }
    for (const char* node : {"a", "b", "c"}) {
      db::Database database(sandbox_ / node, db::Access::create);
      db::Transaction transaction(database.connection());
      for (const db::Result& result : history) {
        if (pick(0, 2) > 0) database.add(result);
      }
      transaction.commit();
    }
  }

  /// Through an export or directly, at random. Returns how many results were new.
  int64_t merge(const std::string& from, const std::string& into) const {
    const std::string file =
        pick(0, 1) == 0 ? sandbox_ / from : sandbox_.write("export", exported(from));
    return sharing::import_files(sandbox_ / into, {file}, sharing::OnInvalid::refuse_all).added;
  }

  [[nodiscard]] std::string exported(const std::string& node) const {
    std::ostringstream text;
    sharing::write_export(sandbox_ / node, text);
    return text.str();
  }

  [[nodiscard]] std::vector<std::string> winners(const std::string& node) const {
    std::vector<std::string> ids;
    db::Database(sandbox_ / node, db::Access::read).for_each_problem([&](const auto& ranked) {
      ids.push_back(ranked[0].id());
    });
    return ids;
  }

  [[nodiscard]] std::string path(const std::string& node) const { return sandbox_ / node; }

 private:
  Sandbox sandbox_;
};

void check_forty_cases(const std::function<void()>& law) {
  rc::detail::TestParams parameters = rc::detail::configuration().testParams;
  parameters.maxSuccess = 40;
  const rc::detail::TestResult result =
      rc::detail::checkTestable(law, rc::detail::TestMetadata(), parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

TEST(MergeLaws, OrderGroupingAndRepeatsChangeNothingAndNothingIsLost) {
  check_forty_cases([] {
    const Nodes nodes;
    std::set<std::string> all;
    for (const char* node : {"a", "b", "c"}) {
      for (const std::string& id : stored_ids(nodes.path(node))) all.insert(id);
      nodes.merge(node, "abc");
    }
    nodes.merge("a", "b");
    nodes.merge("b", "c");
    RC_ASSERT(nodes.merge("a", "c") == 0);
    RC_ASSERT(nodes.merge("c", "c") == 0);
    RC_ASSERT(nodes.exported("c") == nodes.exported("abc"));
    RC_ASSERT(nodes.winners("c") == nodes.winners("abc"));
    RC_ASSERT(stored_ids(nodes.path("c")) == std::vector(all.begin(), all.end()));
  });
}

TEST(MergeLaws, PruningChangesNoWinnerNowOrLater) {
  check_forty_cases([] {
    const Nodes nodes;
    nodes.merge("a", "pruned");
    db::Database pruned(nodes.path("pruned"), db::Access::create);
    sharing::prune(pruned, {});
    RC_ASSERT(nodes.winners("pruned") == nodes.winners("a"));
    for (const char* node : {"a", "pruned"}) nodes.merge("b", node);
    RC_ASSERT(nodes.winners("pruned") == nodes.winners("a"));
  });
}

}  // namespace
}  // namespace fftune::test
