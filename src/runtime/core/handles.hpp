// The handles that a program holds. They are numbers that are never reused, so one that is stale, of another type or
// made up is always recognised, and the runtime dereferences none.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runtime/device/error.hpp"

namespace rukh::runtime {

/// An object that is never destroyed: a program may call HIP from its own destructors, at any point of its exit.
template <class T>
T& immortal() {
  alignas(T) static std::byte storage[sizeof(T)];
  static T& object = *new (storage) T;
  return object;
}

/// Looks like an aligned address, and is none: x86-64 has no mappings here.
inline std::uintptr_t fresh_handle() {
  static std::atomic<std::uintptr_t> next = std::uintptr_t{0x524b} << 48;
  return next += 64;
}

/// The live objects of one type.
template <class Handle, class Object>
class Handles {
 public:
  /// `address` is for the few types whose handle programs or kernels do dereference. It may be reused.
  static Handle add(std::shared_ptr<Object> object, void* address = nullptr) {
    auto& table = immortal<Table>();
    const auto handle = address ? static_cast<Handle>(address) : reinterpret_cast<Handle>(fresh_handle());
    const std::lock_guard lock(table.mutex);
    table.objects.emplace(handle, std::move(object));
    return handle;
  }

  /// Null if there is none.
  static std::shared_ptr<Object> find(const void* handle) {
    auto& table = immortal<Table>();
    const std::lock_guard lock(table.mutex);
    const auto found = table.objects.find(handle);
    return found == table.objects.end() ? nullptr : found->second;
  }

  static std::shared_ptr<Object> get(const void* handle, hipError_t otherwise) {
    std::shared_ptr<Object> object = find(handle);
    require(object != nullptr, otherwise);
    return object;
  }

  /// Null if there was none. Of several threads that remove one handle, exactly one gets the object.
  static std::shared_ptr<Object> remove(const void* handle) {
    auto& table = immortal<Table>();
    const std::lock_guard lock(table.mutex);
    auto node = table.objects.extract(handle);
    return node ? std::move(node.mapped()) : nullptr;
  }

  /// Passes the object to `finish`, while its handle is already stale. If that fails, the handle is valid again.
  template <class Finish>
  static void retire(const void* handle, hipError_t otherwise, Finish finish) {
    auto& table = immortal<Table>();
    std::unique_lock lock(table.mutex);
    auto node = table.objects.extract(handle);
    lock.unlock();
    require(!node.empty(), otherwise);
    const auto put_back = [&] {
      const std::lock_guard again(table.mutex);
      table.objects.insert(std::move(node));
    };
    or_undo([&] { finish(node.mapped()); }, put_back);
  }

  template <class Predicate>
  static std::vector<std::shared_ptr<Object>> remove_if(Predicate predicate) {
    auto& table = immortal<Table>();
    std::vector<std::shared_ptr<Object>> removed;
    const std::lock_guard lock(table.mutex);
    std::erase_if(table.objects, [&](const auto& entry) {
      if (!predicate(*entry.second)) return false;
      removed.push_back(entry.second);
      return true;
    });
    return removed;
  }

 private:
  struct Table {
    std::mutex mutex;
    std::unordered_map<const void*, std::shared_ptr<Object>> objects;
  };
};

}  // namespace rukh::runtime
