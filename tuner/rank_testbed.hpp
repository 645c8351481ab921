// One rank's part of the test data, on which plans over ranks are verified and timed. Every call
// is collective, and gives all ranks the same answer.
#pragma once

#include "engine/distributed/plan.hpp"
#include "tuner/testbed.hpp"

namespace fftune {

class RankTestbed {
 public:
  /// `boxes` are those of the input and of the output.
  RankTestbed(std::shared_ptr<distributed::Team> team, Problem problem,
              const std::array<distributed::Boxes, 2>& boxes);

  /// With no strategy, it is the plan that an application gets. It lives as long as the testbed.
  distributed::DistributedPlan& plan(std::optional<distributed::Strategy> strategy);

  Testbed::Run runner(distributed::DistributedPlan& plan);
  /// A device copy of this rank's share.
  Testbed::Run copier();
  /// The plain plan. There must be only one rank.
  Testbed::Run plain_runner();

  /// Checks every element of every rank.
  Verdict verify(const Testbed::Run& run);

  /// As Testbed::interleave. A sample is the slowest rank's time.
  std::vector<std::vector<double>> interleave(const std::vector<Testbed::Run>& runs,
                                              double seconds);

  /// The most that a rank has of input or output.
  [[nodiscard]] size_t share_bytes() const;
  /// The most that a rank needs for the plans so far.
  [[nodiscard]] size_t work_bytes() const;

 private:
  [[nodiscard]] Device& device() const { return *team_->members().front().device; }
  [[nodiscard]] int64_t most(int64_t own) const;
  [[nodiscard]] Buffers buffers() const { return {input_.get(), output_.get(), work_.get()}; }
  void reserve_work(size_t bytes);
  double time(const Testbed::Run& run, int repeats);

  std::shared_ptr<distributed::Team> team_;
  Problem problem_;
  std::array<distributed::Brick, 2> bricks_;
  DeviceMemory input_;
  DeviceMemory output_;
  DeviceMemory work_;
  std::unique_ptr<Signal> signal_;
  std::vector<std::unique_ptr<distributed::DistributedPlan>> plans_;
};

}  // namespace fftune
