#include "sharing/report/report.hpp"

#include <algorithm>
#include <cmath>

#include "db/paths.hpp"
#include "engine/catalog/stored_model.hpp"
#include "engine/planner/model.hpp"
#include "engine/recipe/recipe.hpp"
#include "fftune/version.hpp"
#include "sharing/report/plots.hpp"

namespace fftune::sharing {
namespace {

constexpr size_t most_table_rows = 2000;

constexpr const char* style_sheet = R"css(
:root { color-scheme: light dark; --page: #f5f6f8; --card: #fff; --ink: #1b2430; --faint: #5d6878;
  --line: #e2e5ea; --blue: #2468c8; --pale: #8fb6ea; --orange: #dd6b12; --green: #14906a; --pink: #b84a9c }
@media (prefers-color-scheme: dark) { :root { --page: #12161c; --card: #1b212a; --ink: #e6eaf0;
  --faint: #9aa5b4; --line: #2f3844; --blue: #62a0f5; --pale: #38639f; --orange: #f59a4e;
  --green: #43c59b; --pink: #e087c8 } }
* { box-sizing: border-box }
body { margin: 0 auto; padding: 24px; max-width: 1320px; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif }
h1 { margin: 0; font-size: 15px; font-weight: 500; color: var(--faint) }
h2 { margin: 6px 0 0; font-size: 25px; overflow-wrap: anywhere }
h3 { margin: 0; font-size: 16px }
p { margin: 2px 0 10px; color: var(--faint); font-size: 13px; overflow-wrap: anywhere }
section { margin-bottom: 40px }
.figures, .totals { display: grid; gap: 14px; margin: 14px 0 }
.totals { grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)) }
.figures { grid-template-columns: repeat(auto-fit, minmax(min(460px, 100%), 1fr)) }
figure, .totals div, .winners { margin: 0; padding: 14px 18px; background: var(--card);
  border: 1px solid var(--line); border-radius: 8px }
.totals div { color: var(--faint); font-size: 13px }
.totals b { display: block; color: var(--ink); font-size: 26px; font-weight: 600 }
figure { display: flex; flex-direction: column }
svg text { fill: var(--faint); font-size: 12px; text-anchor: middle }
svg .end { text-anchor: end }
.grid { stroke: var(--line) } .axis, .whisker { stroke: var(--faint) } .whisker { opacity: .5 }
.level { stroke: var(--ink); stroke-dasharray: 5 4; opacity: .7 }
.box { stroke: var(--pale) } .middle { stroke: var(--ink) }
.dot { stroke: var(--card); stroke-width: .7; fill-opacity: .85 } .dot:hover { stroke: var(--ink) }
.f32 { fill: var(--blue) } .f64 { fill: var(--orange) } .f16 { fill: var(--green) }
.bf16 { fill: var(--pink) } .plain { fill: none; stroke: var(--faint); stroke-width: 1.2 }
.legend { display: flex; flex-wrap: wrap; justify-content: center; gap: 2px 16px; margin-top: 4px;
  color: var(--faint); font-size: 12px }
.legend svg { width: 14px; height: 14px; margin-right: 4px; vertical-align: -3px }
.empty { margin: auto; padding: 40px }
table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 5px 8px; text-align: right; white-space: nowrap }
th:first-child, td:first-child { padding-left: 0; text-align: left }
.reasons { margin: auto 0 } .reasons th { font-weight: 400 } .reasons td { padding: 9px 8px }
.bar { width: 100% } .bar i { display: block; min-width: 2px; height: 22px; border-radius: 3px;
  background: var(--blue) }
.winners { overflow-x: auto } .winners td { border-top: 1px solid var(--line); vertical-align: top }
.winners .recipe { min-width: 300px; padding-left: 20px; text-align: left; white-space: normal }
td.recipe { color: var(--faint) } .model { margin-bottom: 14px }
)css";

std::string ratio_or_dash(double ratio) { return ratio > 0 ? fmt::format("{:.2f}×", ratio) : "–"; }

double share_of_copy(const Winner& winner) {
  return 100 * static_cast<double>(winner.result.copy_ns) /
         static_cast<double>(winner.result.time_ns);
}

Markup totals(const DeviceSurvey& device) {
  double log_sum = 0;
  double compared = 0;
  double best = 0;
  std::vector<double> shares;
  for (const Winner& winner : device.winners) {
    shares.push_back(share_of_copy(winner));
    if (winner.gain() <= 0) continue;
    log_sum += std::log(winner.gain());
    compared += 1;
    best = std::max(best, winner.gain());
  }
  std::sort(shares.begin(), shares.end());
  const auto tile = [](const auto& value, const char* label) {
    return markup("<div><b>{}</b>{}</div>", value, label);
  };
  return markup(
      R"(<div class="totals">{}{}{}{}{}</div>)", tile(device.winners.size(), "problems tuned"),
      tile(ratio_or_dash(compared > 0 ? std::exp(log_sum / compared) : 0), "gain, geometric mean"),
      tile(ratio_or_dash(best), "largest gain"),
      tile(shares.empty() ? "–" : fmt::format("{:.0f}%", quantile(shares, 0.5)),
           "of a copy's speed, median"),
      tile(device.trials, "candidates tried"));
}

Markup winners_table(const std::vector<Winner>& winners) {
  if (winners.empty()) return {};
  Markup rows;
  for (size_t i = 0; i < std::min(winners.size(), most_table_rows); ++i) {
    const Winner& winner = winners[i];
    const db::Result& result = winner.result;
    rows += markup(
        R"(<tr><td>{}</td><td>{}</td><td>{:.2f}</td><td>{}</td><td>{:.4g}</td><td>{:.0f}%</td>)"
        R"(<td>{:.1e}</td><td class="recipe">{}</td></tr>)"
        "\n",
        result.problem, result.timed_batch, static_cast<double>(result.time_ns) / 1e3,
        ratio_or_dash(winner.gain()), winner.bandwidth(result.time_ns), share_of_copy(winner),
        result.error, summary(parse_recipe(result.recipe)));
  }
  return markup(
      R"(<div class="winners"><h3>Winners</h3><p>{}</p><table><tr><th>Problem</th><th>Timed batch</th>)"
      R"(<th>Time, µs</th><th>Gain</th><th>GB/s</th><th>Of a copy</th><th>Error</th>)"
      R"(<th class="recipe">Recipe</th></tr>{}</table></div>)",
      winners.size() > most_table_rows
          ? fmt::format("The {} smallest of {}; fftune db list has all.", most_table_rows,
                        winners.size())
          : "The error is the relative L2 distance from the reference.",
      rows);
}

Markup model_table(const std::optional<db::Result>& record) {
  if (!record) return {};
  const Model model = parse_model(record->recipe);
  Markup rows;
  for (const ModelParameter& parameter : model_parameters()) {
    const auto value = model.values.find(parameter.name);
    if (value == model.values.end()) continue;
    rows += markup(R"(<tr><td>{}</td><td>{:.4g}</td><td class="recipe">{}</td></tr>)",
                   parameter.name, value->second, parameter.meaning);
  }
  if (model.correction) {
    rows += markup(R"(<tr><td>correction</td><td>{}</td><td class="recipe">{}</td></tr>)",
                   model.correction->trees.size(), "Trees that correct the formula's errors.");
    rows += markup(R"(<tr><td>chain_correction</td><td>{}</td><td class="recipe">{}</td></tr>)",
                   model.correction->chain_trees.size(), "The same for chains.");
  }
  return markup(
      R"(<div class="winners model"><h3>Model</h3><p>Calibrated on {} with fftune {}: {}.</p>)"
      R"(<details><summary>Its parameters</summary><table>{}</table></details></div>)",
      record->provenance.host, record->provenance.version, model_summary(*record), rows);
}

Markup device_section(const std::string& key, const DeviceSurvey& device) {
  const auto newest = std::max_element(
      device.winners.begin(), device.winners.end(), [](const Winner& a, const Winner& b) {
        return a.result.provenance.created < b.result.provenance.created;
      });
  const std::string versions =
      newest == device.winners.end()
          ? ""
          : fmt::format("Last tuned with fftune {} and {}", newest->result.provenance.version,
                        newest->result.provenance.toolchain);
  return markup(
      R"(<section><h2>{}</h2><p>{}</p>{}<div class="figures">{}{}{}{}</div>{}{}</section>)", key,
      versions, totals(device), gain_figure(device), bandwidth_figure(device),
      spread_figure(device), rejection_figure(device), model_table(device.model),
      winners_table(device.winners));
}

}  // namespace

std::string report_html(const std::filesystem::path& database) {
  std::vector<std::filesystem::path> databases = db::snapshot_paths();
  databases.push_back(database);
  const Survey survey = survey_databases(databases);
  Markup body;
  for (const auto& [key, device] : survey.devices) body += device_section(key, device);
  if (survey.devices.empty())
    body += markup("<h2>Nothing is tuned yet</h2><p>Try fftune tune c2c:f32:1024:b64</p>");
  if (survey.findings.invalid > 0) {
    body += markup("<p>Invalid results left out: {}. fftune db check names them.</p>",
                   survey.findings.invalid);
  }
  return markup(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>fftune tuning report</title><style>{}</style></head>
<body><h1>fftune tuning report</h1>
{}
<p>Made by fftune {}</p></body></html>
)",
                Markup{style_sheet}, body, version())
      .source;
}

}  // namespace fftune::sharing
