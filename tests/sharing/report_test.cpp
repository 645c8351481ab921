#include "sharing/report/report.hpp"

#include <gmock/gmock.h>

#include "tests/sharing/samples.hpp"
#include "tests/support/process.hpp"

namespace fftune::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Report, ShowsGainBandwidthSpreadAndRejections) {
  const Sandbox sandbox;
  db::Database database(sandbox / "tuning.db", db::Access::create);
  const db::Result winner = sample_result("c2c:f32:16:b100", 1, 800);
  database.add(winner);
  database.add(sample_result("c2c:f32:16:b100", 2, 900));
  int tile = 0;
  for (const auto& [outcome, time_ns] :
       {std::pair{"winner", 800}, {"slower", 1200}, {"slower", 3200}, {"timeout", 0}}) {
    database.add(db::Trial{winner.device, winner.problem, std::to_string(++tile), outcome, "",
                           time_ns, winner.provenance});
  }
  ASSERT_EQ(run_fftune({"report", "-o", sandbox / "page.html"}).status, 0);
  const std::string page = read_file(sandbox / "page.html");
  for (const char* fact : {"<b>1</b>problems tuned", "b100: 2.5×", "b100: 32 GB/s",
                           "3 timed; median 1.50×, slowest 4.00×", "<td>2</td><td>66.7%</td>"}) {
    EXPECT_THAT(page, HasSubstr(fact));
  }
  for (const char* outside : {"<script", "src=", "href=", "url("})
    EXPECT_THAT(page, Not(HasSubstr(outside)));
}

TEST(Report, TextFromTheDatabaseStaysText) {
  const Sandbox sandbox;
  const std::string text = "<img a=\"{}\">&";
  db::Database database(sandbox / "tuning.db", db::Access::create);
  db::Result result = sample_result("c2c:f32:1");
  result.device = result.provenance.version = result.provenance.toolchain = text;
  result.default_ns = result.copy_ns = 0;
  database.add(result);
  database.add(db::Trial{text, text, text, text, text});
  const std::string page = sharing::report_html(sandbox / "tuning.db");
  EXPECT_THAT(page, HasSubstr("<h2>&#60;img a=&#34;{}&#34;&#62;&#38;</h2>"));
  EXPECT_THAT(page, Not(testing::ContainsRegex("<img|\\b(nan|inf)\\b")));
}

TEST(Report, IsAPageWithNoDatabaseAndStaysSmallWithALargeOne) {
  const Sandbox sandbox;
  EXPECT_THAT(sharing::report_html(sandbox / "tuning.db"), HasSubstr("Nothing is tuned yet"));
  fill_database(sandbox / "tuning.db", 5000);
  const std::string page = sharing::report_html(sandbox / "tuning.db");
  EXPECT_THAT(page, HasSubstr("3000 of 5000 problems are drawn"));
  EXPECT_LT(page.size(), 2 << 20);
}

}  // namespace
}  // namespace fftune::test
