#include "engine/backend/host/blocks.hpp"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <boost/context/fixedsize_stack.hpp>
#include <cstring>

namespace fftune::host {
namespace {

constexpr size_t stack_bytes = 256 << 10;
constexpr size_t guard_bytes = 1024;
constexpr unsigned char poison = 0xff;

struct Fiber : Thread {
  boost::context::fiber itself;
  boost::context::fiber scheduler;
};

void yield(Thread* thread) {
  auto* fiber = static_cast<Fiber*>(thread);
  fiber->scheduler = std::move(fiber->scheduler).resume();
}

}  // namespace

void run_blocks(Entry entry, std::int64_t blocks, int threads, int shared_bytes,
                const Arguments& arguments, int cluster) {
  const auto call = [&](Thread& self) {
    entry(arguments.input, arguments.output, arguments.tables, arguments.scale, arguments.count,
          arguments.ahead, arguments.sign, &self);
  };
  if (shared_bytes == 0) {
    for (Thread self{}; self.block < blocks; ++self.block) {
      for (self.thread = 0; self.thread < threads; ++self.thread) call(self);
    }
    return;
  }
  std::vector shared(cluster, std::vector(shared_bytes + guard_bytes, poison));
  std::vector<unsigned char*> peers;
  for (auto& memory : shared) peers.push_back(memory.data());
  std::vector<Fiber> fibers(threads * cluster);
  for (int index = 0; index < threads * cluster; ++index) {
    Fiber& fiber = fibers[index];
    const int block = index / threads;
    static_cast<Thread&>(fiber) = {index % threads, block, peers[block], yield, peers.data()};
    fiber.itself = {std::allocator_arg, boost::context::fixedsize_stack(stack_bytes),
                    [&](boost::context::fiber&& scheduler) {
                      fiber.scheduler = std::move(scheduler);
                      for (; fiber.block < blocks; fiber.block += cluster) {
                        if (fiber.thread == 0) std::memset(fiber.shared, poison, shared_bytes);
                        call(fiber);
                        yield(&fiber);
                      }
                      return std::move(fiber.scheduler);
                    }};
  }
  for (bool running = true; running;) {
    running = false;
    for (Fiber& fiber : fibers) {
      if (fiber.itself) fiber.itself = std::move(fiber.itself).resume();
      running = running || static_cast<bool>(fiber.itself);
    }
  }
  for (const auto& memory : shared) {
    if (std::count(memory.begin() + shared_bytes, memory.end(), poison) == guard_bytes) continue;
    throw Error(Errc::device, "a kernel wrote past the end of its shared memory");
  }
}

}  // namespace fftune::host
