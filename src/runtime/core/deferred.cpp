// The list of what has been deferred, oldest first.
#include "runtime/core/deferred.hpp"

#include <algorithm>
#include <list>

#include "runtime/core/runtime.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime {
namespace {

struct Item {
  device::Markers markers;
  std::function<void()> finish;
  std::size_t bytes;
};

struct Items {
  std::mutex mutex;
  std::list<Item> list;
  std::atomic<bool> any = false;
  std::atomic<std::size_t> bytes = 0;
};

bool reached(const device::Markers& markers) { return std::ranges::all_of(markers, &device::Marker::reached); }

/// Unless `all`, it stops at the first item that is not ready.
void finish_ready(bool all) {
  auto& items = immortal<Items>();
  if (!items.any) return;
  std::list<Item> ready;
  std::unique_lock lock(items.mutex);
  for (auto next = items.list.begin(); next != items.list.end();) {
    const auto item = next++;
    if (reached(item->markers)) {
      ready.splice(ready.end(), items.list, item);
    } else if (!all) {
      break;
    }
  }
  items.any = !items.list.empty();
  lock.unlock();
  for (Item& item : ready) {
    guard(item.finish);  // the call that could have reported a failure is long over
    item.finish = nullptr;
    items.bytes -= item.bytes;
  }
}

}  // namespace

void defer(device::Markers markers, std::function<void()> finish, std::size_t bytes) {
  finish_ready(false);
  if (reached(markers)) return finish();
  auto& items = immortal<Items>();
  const std::lock_guard lock(items.mutex);
  items.list.emplace_back() = {std::move(markers), std::move(finish), bytes};
  items.bytes += bytes;
  items.any = true;
}

void finish_deferred() { finish_ready(true); }

std::size_t deferred_bytes() { return immortal<Items>().bytes; }

}  // namespace rukh::runtime
