// An export is refused, or gives only results that would survive being exported again.
#include <sstream>

#include "fftune/error.hpp"
#include "sharing/export_format.hpp"
#include "sharing/result_json.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace fftune;
  std::istringstream text(std::string(data, size));
  std::vector<db::Result> results;
  try {
    sharing::Findings findings;
    sharing::read_export(text, "input", findings,
                         [&](const db::Result& result) { results.push_back(result); });
  } catch (const Error&) {
    return 0;
  }
  for (const db::Result& result : results) {
    if (sharing::parse_result(sharing::result_to_json(result)).id() != result.id())
      __builtin_trap();
  }
  return 0;
}
