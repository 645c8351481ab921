#include "engine/api/c/status.hpp"

#include "engine/log/log.hpp"
#include "fftune/error.hpp"

namespace fftune::c {
namespace {

std::string_view status_name(Status status) {
  switch (status) {
    case Status::success: return "SUCCESS";
    case Status::invalid_plan: return "INVALID_PLAN";
    case Status::alloc_failed: return "ALLOC_FAILED";
    case Status::invalid_type: return "INVALID_TYPE";
    case Status::invalid_value: return "INVALID_VALUE";
    case Status::internal_error: return "INTERNAL_ERROR";
    case Status::exec_failed: return "EXEC_FAILED";
    case Status::setup_failed: return "SETUP_FAILED";
    case Status::invalid_size: return "INVALID_SIZE";
    case Status::invalid_device: return "INVALID_DEVICE";
    case Status::no_workspace: return "NO_WORKSPACE";
    case Status::not_supported: return "NOT_SUPPORTED";
  }
  return {};
}

Status status_of(Errc code) {
  switch (code) {
    case Errc::invalid_argument: return Status::invalid_value;
    case Errc::out_of_memory: return Status::alloc_failed;
    case Errc::unavailable: return Status::setup_failed;
    case Errc::compile: return Status::internal_error;
    case Errc::device: return Status::exec_failed;
    case Errc::work_area: return Status::no_workspace;
  }
  return Status::internal_error;
}

Status reported(const char* function, Status status, const char* cause) noexcept {
  try {
    FFTUNE_LOG(trace, "{},error,{},{}", function, status_name(status), cause);
    // The application can explain its own mistakes from the status, but not these.
    if (status == Status::setup_failed || status == Status::internal_error) warn_once(cause, cause);
  } catch (const std::exception&) {
    return Status::alloc_failed;
  }
  return status;
}

}  // namespace

Status report_failure(const char* function) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return reported(function, refusal.status(), refusal.what());
  } catch (const Error& error) {
    return reported(function, status_of(error.code()), error.what());
  } catch (const std::bad_alloc&) {
    return reported(function, Status::alloc_failed, "out of host memory");
  } catch (const std::exception& error) {
    return reported(function, Status::internal_error, error.what());
  }
}

}  // namespace fftune::c
