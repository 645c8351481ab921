#include "engine/api/c/handle.hpp"

#include <fmt/core.h>

#include <cmath>
#include <future>

#include "engine/api/c/status.hpp"
#include "engine/api/c/work_size.hpp"
#include "engine/backend/registry.hpp"
#include "engine/planner/recent.hpp"
#include "engine/problem/token.hpp"

namespace fftune::c {
namespace {

constexpr size_t warm_problems_kept = 64;

/// Starting a thread costs more than making a transform whose executable is still loaded.
bool planned_lately(const Problem& problem) {
  static auto* const lately = new Recent<bool>(warm_problems_kept);
  bool seen = true;
  lately->get(to_token(problem), [&] { return std::make_shared<bool>(seen = false); });
  return seen;
}

std::vector<Transform> make_transforms(Device& device, const Variants& all, double scale) {
  const size_t limit = promised_work_bytes(device, all);
  // The limit is applied only where it binds, or it could change a choice that already keeps to it.
  const auto make_one = [&](const Problem& problem) {
    Transform best(device, problem, scale, no_limit);
    if (best.work_bytes() <= limit) return best;
    return Transform(device, problem, scale, limit);
  };
  const bool warm = planned_lately(all.problems.front());
  std::vector<std::future<Transform>> pending;
  for (const Problem& problem : all.problems) {
    pending.push_back(
        std::async(warm || pending.empty() ? std::launch::deferred : std::launch::async, make_one,
                   std::cref(problem)));
  }
  std::vector<Transform> transforms;
  for (std::future<Transform>& next : pending) transforms.push_back(next.get());
  return transforms;
}

Direction direction_of(const Problem& problem, int sign) {
  if (problem.type != Type::c2c) return problem.direction;
  if (sign != -1 && sign != 1) {
    throw Refusal(Status::invalid_value, fmt::format("the direction is {}, not -1 or 1", sign));
  }
  return sign < 0 ? Direction::forward : Direction::inverse;
}

}  // namespace

size_t Handle::make(const Request& request) {
  const std::lock_guard lock(mutex_);
  if (!variants_.empty()) throw Refusal(Status::invalid_plan, "the plan has been made already");
  Variants all = variants(request);
  Device& device = runtime(selected_backend()).current();
  std::vector<Variant> made;
  size_t bytes = 0;
  for (Transform& transform : make_transforms(device, all, scale_)) {
    bytes = std::max(bytes, transform.work_bytes());
    made.push_back({std::move(transform)});
  }
  if (auto_allocation_) {
    own_work_area_ = DeviceMemory(device, bytes);
    work_area_ = own_work_area_.get();
  }
  variants_ = std::move(made);
  why_not_in_place_ = std::move(all.why_not_in_place);
  return work_bytes_ = bytes;
}

void Handle::set_scale(double scale) {
  const std::lock_guard lock(mutex_);
  if (!std::isfinite(scale)) throw Refusal(Status::invalid_value, "the scale is not finite");
  if (!variants_.empty()) {
    throw Refusal(Status::invalid_plan, "the scale must be set before the plan is made");
  }
  scale_ = scale;
}

void Handle::set_auto_allocation(bool allocate) {
  const std::lock_guard lock(mutex_);
  auto_allocation_ = allocate;
}

void Handle::set_work_area(void* work_area) {
  const std::lock_guard lock(mutex_);
  own_work_area_ = {};
  work_area_ = work_area;
}

void Handle::set_stream(Stream stream) {
  const std::lock_guard lock(mutex_);
  stream_ = stream;
}

size_t Handle::work_bytes() {
  const std::lock_guard lock(mutex_);
  require_made();
  return work_bytes_;
}

void Handle::execute(const void* input, void* output, int sign, std::optional<Expected> expected) {
  const std::lock_guard lock(mutex_);
  require_made();
  const Problem& planned = variants_.front().transform.problem();
  if (expected && (expected->type != planned.type || expected->precision != planned.precision)) {
    throw Refusal(Status::invalid_type,
                  fmt::format("the plan is for {}, and this call for {}:{}", family(planned),
                              name(expected->type), name(expected->precision)));
  }
  const Direction direction = direction_of(planned, sign);
  const auto variant = std::find_if(variants_.begin(), variants_.end(), [&](const Variant& each) {
    const Problem& problem = each.transform.problem();
    return problem.direction == direction && in_place(problem) == (input == output);
  });
  if (variant == variants_.end()) throw Refusal(Status::invalid_value, why_not_in_place_);
  if (!std::exchange(variant->announced, true)) variant->transform.announce();
  variant->transform.execute({input, output, work_area_}, stream_);
}

void Handle::require_made() const {
  if (variants_.empty()) throw Refusal(Status::invalid_plan, "the plan is created, but not made");
}

}  // namespace fftune::c
