#include <fmt/core.h>

#include "cli/counted.hpp"
#include "cli/progress.hpp"
#include "cli/results.hpp"
#include "db/paths.hpp"
#include "engine/backend/registry.hpp"
#include "engine/planner/model.hpp"
#include "sharing/campaign/shard.hpp"
#include "tuner/calibration/calibration.hpp"

namespace fftune::cli {
namespace {

/// In a log, where a line cannot be rewritten.
constexpr double seconds_between_lines = 15;

struct CalibrateArguments {
  int device = 0;
  int jobs = 0;
  double budget = CalibrationOptions().budget;
};

Json present_score(const char* title, const ModelScore& score, Output& output) {
  const double error = std::expm1(score.error);
  const double ranking = std::expm1(score.ranking);
  const double regret = std::expm1(score.regret);
  output.line(fmt::format(
      "  {:<10}off by {:.1f}%, by {:.1f}% within a pass; favourites {:.1f}% above the best", title,
      100 * error, 100 * ranking, 100 * regret));
  return {{"error", error}, {"error_within_pass", ranking}, {"favourites_above_best", regret}};
}

void present_calibration(const DeviceInfo& device, const CalibrationReport& report,
                         Output& output) {
  const Adoption& adoption = report.adoption;
  const double launch =
      with_model(device, parse_model(adoption.record.recipe)).costs.launch_microseconds;
  output.line(fmt::format("{}\n  memory    {:.0f} GB/s", device.key(),
                          report.profile.bytes_per_second / 1e9));
  Json caches = Json::array();
  for (const CacheLevel& cache : report.profile.caches) {
    output.line(fmt::format("  cache     {:.0f} GB/s, up to {:.3g} MiB",
                            cache.bytes_per_second / 1e9, cache.bytes / (1 << 20)));
    caches.push_back({{"bytes", cache.bytes}, {"bytes_per_second", cache.bytes_per_second}});
  }
  output.line(fmt::format("  launch    {}\n  timed     {} in {:.0f} s; there are {} timings in all",
                          duration(launch * 1e-6), counted(report.problems, "problem"),
                          report.seconds, adoption.record.timed_batch));
  output.line("On the passes and chains that were held out of the fit:");
  output.document = {{"device", device.key()},
                     {"bytes_per_second", report.profile.bytes_per_second},
                     {"caches", caches},
                     {"launch_us", launch},
                     {"problems", report.problems},
                     {"timings", adoption.record.timed_batch},
                     {"seconds", report.seconds},
                     {"before", present_score("before", adoption.present, output)},
                     {"fitted", present_score("fitted", adoption.fitted, output)},
                     {"adopted", adoption.adopted},
                     {"result", result_json(adoption.record)}};
  output.line(adoption.adopted
                  ? "The fit is adopted: untuned plans now follow it."
                  : "The fit is not adopted, since the present model predicts better.");
}

CalibrationReport run_calibration(const CalibrateArguments& arguments, const DeviceInfo& device) {
  db::Database database(db::database_path(), db::Access::create);
  Tuner tuner(database, arguments.device, arguments.jobs);
  catch_interruptions();
  ProgressLine line(arguments.budget);
  double next_line = 0;
  const auto show = [&](const TuneProgress& progress, const std::string& problem) {
    if (!line.is_seen() && progress.seconds >= next_line) {
      next_line = progress.seconds + seconds_between_lines;
      fmt::print(stderr, "calibrating: {:.0f}/{:g} s, {} tried\n", progress.seconds,
                 arguments.budget, progress.trials);
    }
    return line.show(problem, progress);
  };
  try {
    return calibrate(tuner, database, device, {.budget = arguments.budget, .progress = show});
  } catch (const Interrupted&) {
    throw std::runtime_error("interrupted; calibrating again resumes from here");
  }
}

}  // namespace

void add_calibrate(CLI::App& app, Output& output) {
  const auto arguments = std::make_shared<CalibrateArguments>();
  CLI::App* command =
      add_command(app, "calibrate", "Measure this device, so that untuned plans suit it", output,
                  [arguments, &output] {
                    sharing::require_budget(arguments->budget);
                    const DeviceInfo& device = selected_device(arguments->device);
                    present_calibration(device, run_calibration(*arguments, device), output);
                  });
  add_device(*command, arguments->device);
  add_budget(*command, arguments->budget, "For the measurements")->capture_default_str();
  add_jobs(*command, arguments->jobs);
}

}  // namespace fftune::cli
