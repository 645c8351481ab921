// A token is refused, or has one canonical spelling. A range is refused, or gives problems.
#include "sharing/campaign/ranges.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace fftune;
  const std::string_view text(data, size);
  std::vector<Problem> problems;
  try {
    problems = text.starts_with('*') ? sharing::expand_range(text.substr(1))
                                     : std::vector{parse_problem(text)};
  } catch (const Error&) {
    return 0;
  }
  const Problem& problem = problems.at(problems.size() - 1);
  if (parse_problem(to_token(problem)) != problem || input_bytes(problem) == 0) __builtin_trap();
  return 0;
}
