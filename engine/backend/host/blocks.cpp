#include "engine/backend/host/blocks.hpp"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/fixedsize_stack.hpp>
#include <deque>

namespace fftune::host {
namespace {

constexpr size_t stack_bytes = 256 << 10;
constexpr int waiting_blocks = 5;
constexpr int guard_bytes = 1024;
constexpr unsigned char poison = 0xff;

[[noreturn]] void fault(const char* what) {
  throw Error(Errc::device, std::string("a kernel ") + what);
}

/// 0, count - 1, 1, count - 2, ..., or its mirror image.
std::int64_t from_both_ends(std::int64_t turn, std::int64_t count, bool mirrored) {
  return (turn % 2 == 0) != mirrored ? turn / 2 : count - 1 - turn / 2;
}

struct Stop {
  Barrier barrier = Barrier::end;
  int line = 0;

  bool operator==(const Stop&) const = default;
};

struct Fiber : Thread {
  Stop stop;
  bool accepted = true;
  boost::context::fiber scheduler;
  boost::context::fiber itself;
};

void check_thread(const Thread& thread, bool accepted, const Grid& grid) {
  if (!accepted) fault("was given arguments that do not match its operands");
  if (grid.early_launch && !thread.awaited) fault("was launched early, and did not wait");
}

void wait_at(Thread* thread, Barrier barrier, int line) {
  auto* fiber = static_cast<Fiber*>(thread);
  fiber->stop = {barrier, line};
  fiber->scheduler = std::move(fiber->scheduler).resume();
}

/// The threads and the shared memory in which block after block runs.
class Block : NonCopyable {
 public:
  Block(Entry entry, const Grid& grid, std::span<const std::byte> arguments,
        std::vector<unsigned char*>& peers, int member)
      : grid_(grid),
        memory_(grid.shared_bytes + 2 * guard_bytes, poison),
        visible_(grid.cluster > 1 ? memory_.size() : 0, poison),
        fibers_(grid.threads) {
    if (grid.cluster > 1) peers[member] = &visible_[guard_bytes];
    for (int index = 0; index < grid.threads; ++index) {
      Fiber& fiber = fibers_[index];
      static_cast<Thread&>(fiber) = {index, 0, &memory_[guard_bytes], wait_at, peers.data(), false};
      fiber.itself = {std::allocator_arg, boost::context::fixedsize_stack(stack_bytes),
                      [&fiber, entry, arguments](boost::context::fiber&& scheduler) {
                        fiber.scheduler = std::move(scheduler);
                        while (fiber.block >= 0) {
                          fiber.accepted = entry(arguments.data(), arguments.size(), &fiber);
                          wait_at(&fiber, Barrier::end, 0);
                        }
                        return std::move(fiber.scheduler);
                      }};
    }
  }

  /// Lets the fibers that are between two kernels return. Any other is unwound.
  ~Block() override {
    for (Fiber& fiber : fibers_) {
      fiber.block = -1;
      if (fiber.stop.barrier == Barrier::end) std::move(fiber.itself).resume();
    }
  }

  void start(std::int64_t block) {
    for (Fiber& fiber : fibers_) {
      fiber.block = static_cast<int>(block);
      fiber.awaited = false;
    }
  }

  /// Runs until the block needs the others of its cluster, announces, or ends.
  Stop advance(bool mirrored) {
    do {
      if (!interrupted_) mirrored_ = mirrored;
      for (; turn_ < grid_.threads; ++turn_) {
        Fiber& fiber = fibers_[from_both_ends(turn_, grid_.threads, mirrored_)];
        fiber.itself = std::move(fiber.itself).resume();
        check_thread(fiber, fiber.accepted, grid_);
        interrupted_ = fiber.stop.barrier == Barrier::announcement;
        if (interrupted_) return fiber.stop;
      }
      turn_ = 0;
      if (std::ranges::count(fibers_, stop(), &Fiber::stop) != grid_.threads) {
        fault("has threads that wait at different barriers");
      }
    } while (stop().barrier == Barrier::block);
    if (stop().barrier == Barrier::end) wipe();
    return stop();
  }

  void publish() { std::copy_n(memory_.begin(), visible_.size(), visible_.begin()); }

 private:
  [[nodiscard]] Stop stop() const { return fibers_.front().stop; }

  void wipe() {
    std::fill_n(memory_.begin() + guard_bytes, grid_.shared_bytes, poison);
    if (std::count(memory_.begin(), memory_.begin() + guard_bytes, poison) != guard_bytes ||
        std::count(memory_.end() - guard_bytes, memory_.end(), poison) != guard_bytes) {
      fault("wrote outside its shared memory");
    }
    std::fill(visible_.begin(), visible_.end(), poison);
  }

  const Grid& grid_;
  std::vector<unsigned char> memory_;
  std::vector<unsigned char> visible_;
  std::vector<Fiber> fibers_;
  // An announcement interrupts a round of the threads.
  bool interrupted_ = false;
  bool mirrored_ = false;
  int turn_ = 0;
};

void run_cluster(std::deque<Block>& members, bool mirrored) {
  const auto advance = [&](int turn) {
    return members[from_both_ends(turn, std::ssize(members), mirrored)].advance(mirrored);
  };
  for (Barrier reached = Barrier::block; reached != Barrier::end;) {
    const Stop stop = advance(0);
    for (int turn = 1; turn < std::ssize(members); ++turn) {
      if (advance(turn) != stop) fault("has blocks that wait at different cluster barriers");
    }
    reached = stop.barrier;
    if (reached != Barrier::cluster) continue;
    for (Block& member : members) member.publish();
  }
}

/// Each block waits once at most.
void run_waiting_blocks(Entry entry, const Grid& grid, std::span<const std::byte> arguments) {
  std::vector<unsigned char*> no_peers;
  std::deque<Block> blocks;
  std::vector<Block*> free;
  while (free.size() < waiting_blocks) {
    free.push_back(&blocks.emplace_back(entry, grid, arguments, no_peers, 0));
  }
  std::deque<Block*> resident;  // The latest first.
  for (std::int64_t started = 0; started < grid.blocks || !resident.empty();) {
    Barrier reached = Barrier::turn;
    const auto gets_on = [&](Block* block) {
      reached = block->advance(started % 2 == 1).barrier;
      return reached != Barrier::turn;
    };
    auto block = resident.begin();
    if (started < grid.blocks && !free.empty()) {
      free.back()->start(from_both_ends(started++, grid.blocks, false));
      block = resident.insert(block, free.back());
      free.pop_back();
      gets_on(*block);
    } else {
      block = std::ranges::find_if(resident, gets_on);
      if (block == resident.end()) fault("has resident blocks that all wait");
    }
    if (reached != Barrier::end) continue;
    free.push_back(*block);
    resident.erase(block);
  }
}

/// With no shared memory there is nothing to wait for, and so no need of fibers.
void run_independent_threads(Entry entry, const Grid& grid, std::span<const std::byte> arguments) {
  for (std::int64_t turn = 0; turn < grid.blocks; ++turn) {
    for (int thread = 0; thread < grid.threads; ++thread) {
      Thread self{static_cast<int>(from_both_ends(thread, grid.threads, turn % 2 == 1)),
                  static_cast<int>(from_both_ends(turn, grid.blocks, false)),
                  nullptr,
                  [](Thread*, Barrier, int) { fault("has a barrier and no shared memory"); },
                  nullptr,
                  false};
      check_thread(self, entry(arguments.data(), arguments.size(), &self), grid);
    }
  }
}

}  // namespace

void run_blocks(Entry entry, const Grid& grid, std::span<const std::byte> arguments) {
  if (grid.blocks % grid.cluster != 0) fault("was launched with a part of a cluster");
  if (grid.shared_bytes == 0) return run_independent_threads(entry, grid, arguments);
  if (grid.waits) return run_waiting_blocks(entry, grid, arguments);
  std::vector<unsigned char*> peers(grid.cluster);
  std::deque<Block> members;
  for (int i = 0; i < grid.cluster; ++i) members.emplace_back(entry, grid, arguments, peers, i);
  const std::int64_t clusters = grid.blocks / grid.cluster;
  for (std::int64_t turn = 0; turn < clusters; ++turn) {
    const std::int64_t first = from_both_ends(turn, clusters, false) * grid.cluster;
    for (int i = 0; i < grid.cluster; ++i) members[i].start(first + i);
    run_cluster(members, turn % 2 == 1);
  }
}

}  // namespace fftune::host
