// fftune-fit [ARCH] DATABASE [CONSTANT...]: fits the built-in constants of the cost model, or only
// the ones that are named, and prints the list for engine/backend/cost_model.hpp. It uses the
// passes that were timed on this device with this build, and the rates that its back end describes.
// With ARCH it uses the timings of any device of that architecture, and a typical one's rates.
#include <fmt/core.h>

#include <regex>
#include <set>

#include "engine/backend/architectures.hpp"
#include "engine/backend/registry.hpp"
#include "tuner/calibration/corrections.hpp"
#include "tuner/calibration/evidence.hpp"

namespace fftune::bench {
namespace {

template <class Timed>
void print_score(const char* title, const DeviceInfo& device, const std::vector<Timed>& timings,
                 const char* what) {
  if (timings.empty()) return;
  const ModelScore score = score_model(device, timings);
  fmt::print(
      "{} constants, {} {}: error {:.1f}%, within each {:.1f}%, favourite {:.1f}% above the best\n",
      title, timings.size(), what, 100 * score.error, 100 * score.ranking, 100 * score.regret);
}

void print_scores(const char* title, const DeviceInfo& device, const Evidence& evidence) {
  print_score(title, device, evidence.fitted, "fitted passes");
  print_score(title, device, evidence.held_out, "held-out passes");
  print_score(title, device, evidence.fitted_chains, "fitted problems with chains");
  print_score(title, device, evidence.held_out_chains, "held-out problems with chains");
}

/// `arch` is empty for the device at hand.
void fit_constants(const std::string& arch, const std::string& path,
                   const std::set<std::string, std::less<>>& only) {
  const DeviceInfo device = arch.empty() ? selected_device(0) : typical_device(arch);
  db::Database database(path, db::Access::read);
  const Evidence evidence =
      arch.empty() ? read_evidence(database, device) : read_architecture_evidence(database, device);
  if (arch.empty() ? !evidence.suffices() : evidence.fitted.empty()) {
    throw std::runtime_error("the database has too few timings of " +
                             (arch.empty() ? "this device from this build" : arch));
  }
  print_scores("present", device, evidence);
  DeviceInfo fitted = fit_model(device, evidence.fitted, [&](const ModelParameter& each) {
    return !each.is_rate && (only.empty() || only.contains(each.name));
  });
  print_scores("new", fitted, evidence);
  DeviceInfo corrected = with_correction(fitted, evidence.fitted);
  if (evidence.suffices_for_chains()) {
    corrected = with_chain_correction(corrected, evidence.fitted_chains);
  }
  print_scores("corrected", corrected, evidence);
  for (const ModelParameter& each : model_parameters()) {
    if (each.is_rate) continue;
    fmt::print("  X({}, {:.4g}, \"{}\") \\\n", each.name, each.in(fitted), each.meaning);
  }
}

}  // namespace
}  // namespace fftune::bench

int main(int argc, char** argv) {
  try {
    const bool has_arch = argc > 1 && std::regex_match(argv[1], std::regex("(sm_|gfx)[0-9a-f]+"));
    const int path = has_arch ? 2 : 1;
    if (argc <= path) {
      std::fputs("Usage: fftune-fit [ARCH] DATABASE [CONSTANT...]\n", stderr);
      return 2;
    }
    fftune::bench::fit_constants(has_arch ? argv[1] : "", argv[path],
                                 {argv + path + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fftune-fit: %s\n", error.what());
    return 1;
  }
}
