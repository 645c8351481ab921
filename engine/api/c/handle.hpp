// What a hipfftHandle or cufftHandle stands for: settings, and once it is made, its transforms.
#pragma once

#include <mutex>

#include "engine/api/c/request.hpp"
#include "engine/plan/transform.hpp"

namespace fftune::c {

/// Threads may share one.
class Handle {
 public:
  /// Loads every variant on the current device, and returns the bytes of work area. After a
  /// failure the handle is as it was, so the call can be tried again.
  size_t make(const Request& request);

  void set_scale(double scale);
  void set_auto_allocation(bool allocate);
  void set_work_area(void* work_area);
  void set_stream(Stream stream);
  [[nodiscard]] size_t work_bytes();

  /// What a typed call such as ExecR2C takes the plan to be.
  struct Expected {
    Type type;
    Precision precision;
  };

  /// `sign` is that of the exponent. A real transform ignores it.
  void execute(const void* input, void* output, int sign, std::optional<Expected> expected);

 private:
  struct Variant {
    Transform transform;
    bool announced = false;
  };

  void require_made() const;

  std::mutex mutex_;
  std::vector<Variant> variants_;
  std::string why_not_in_place_;
  double scale_ = 1;
  bool auto_allocation_ = true;
  size_t work_bytes_ = 0;
  DeviceMemory own_work_area_;
  void* work_area_ = nullptr;
  Stream stream_ = nullptr;
};

}  // namespace fftune::c
