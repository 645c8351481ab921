// What a hipfftHandle or cufftHandle stands for: settings, and once it is made, its transforms.
#pragma once

#include <mutex>

#include "engine/api/c/team_plan.hpp"
#include "engine/plan/transform.hpp"

namespace fftune::c {

/// Threads may share one.
class Handle {
 public:
  /// Loads every variant, and returns the bytes of work area on each device. After a failure the
  /// handle is as it was, so the call can be tried again.
  std::vector<size_t> make(const Request& request);

  /// What `make` will return, at most.
  std::vector<size_t> query(const Request& request);

  void set_scale(double scale);
  void set_auto_allocation(bool allocate);
  void set_work_area(void* work_area);
  /// One for each device.
  void set_work_areas(void* const* work_areas);
  void set_stream(Stream stream);
  [[nodiscard]] std::vector<size_t> work_bytes();

  void execute(const void* input, void* output, int sign, std::optional<Expected> expected);

  /// For the settings of a shared plan, which come before it is made.
  void set_team(const std::function<void(TeamPlan&)>& set);
  /// For a shared plan that has been made.
  void use_team(const std::function<void(TeamPlan&, Stream)>& use);

 private:
  struct Variant {
    Transform transform;
    bool announced = false;
  };

  [[nodiscard]] bool is_made() const { return !variants_.empty() || team_.is_made(); }
  void require_made() const;

  std::mutex mutex_;
  std::vector<Variant> variants_;
  TeamPlan team_;
  std::string why_not_in_place_;
  double scale_ = 1;
  bool auto_allocation_ = true;
  size_t work_bytes_ = 0;
  DeviceMemory own_work_area_;
  void* work_area_ = nullptr;
  Stream stream_ = nullptr;
};

}  // namespace fftune::c
