// The status codes of the C interfaces. hipFFT and cuFFT number them alike.
#pragma once

#include <stdexcept>
#include <string>

namespace fftune::c {

enum class Status {
  success = 0,
  invalid_plan = 1,
  alloc_failed = 2,
  invalid_type = 3,
  invalid_value = 4,
  internal_error = 5,
  exec_failed = 6,
  setup_failed = 7,
  invalid_size = 8,
  invalid_device = 11,
  no_workspace = 13,
  not_supported = 16,
};

/// A failure for which the interfaces prescribe a status that no Errc stands for.
class Refusal : public std::runtime_error {
 public:
  Refusal(Status status, const std::string& cause) : std::runtime_error(cause), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

/// The status for the exception being handled. Its cause goes to the trace log.
Status report_failure(const char* function) noexcept;

}  // namespace fftune::c
