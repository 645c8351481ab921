#include "engine/api/c/handle_table.hpp"

#include <unordered_map>

#include "engine/api/c/status.hpp"

namespace fftune::c {
namespace {

struct HandleTable {
  std::mutex mutex;
  std::unordered_map<std::intptr_t, std::shared_ptr<Handle>> handles;
  int last = 0;

  auto find(std::intptr_t number) {
    const auto found = handles.find(number);
    if (found != handles.end()) return found;
    throw Refusal(Status::invalid_plan, "no such plan: it was destroyed, or never created");
  }
};

HandleTable& handle_table() {
  static auto* const table = new HandleTable;  // Never destroyed: static destructors use it.
  return *table;
}

}  // namespace

int add_handle(std::shared_ptr<Handle> handle) {
  HandleTable& table = handle_table();
  const std::lock_guard lock(table.mutex);
  do {
    table.last = table.last % std::numeric_limits<int>::max() + 1;
  } while (table.handles.contains(table.last));
  table.handles.emplace(table.last, std::move(handle));
  return table.last;
}

std::shared_ptr<Handle> find_handle(std::intptr_t number) {
  HandleTable& table = handle_table();
  const std::lock_guard lock(table.mutex);
  return table.find(number)->second;
}

void remove_handle(std::intptr_t number) {
  HandleTable& table = handle_table();
  std::shared_ptr<Handle>
      removed;  // Destroyed after the lock is released: that waits for a device.
  const std::lock_guard lock(table.mutex);
  removed = std::move(table.handles.extract(table.find(number)).mapped());
}

}  // namespace fftune::c
