// The handles that a program holds. They are numbers that are never reused, so one that is stale, of another type or
// made up is always recognised, and the runtime dereferences none.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/device/error.hpp"

namespace rukh::runtime {

/// Looks like an aligned address, and is none: x86-64 has no mappings here.
std::uintptr_t fresh_handle();

/// The live objects behind one type of handle. Use it through Handles, which knows their type. handles.cpp defines it
/// for each type of handle, so that every front sees the same tables.
template <class Handle>
struct HandleTable {
  using Object = std::shared_ptr<void>;

  static Handle add(Object object, void* address);
  static Object find(const void* handle);
  static Object remove(const void* handle);
  static void retire(const void* handle, hipError_t otherwise, const std::function<void(void*)>& finish);
  static std::vector<Object> remove_if(const std::function<bool(const void*)>& predicate);
};

/// The live objects of one type.
template <class Handle, class Object>
class Handles {
  using Table = HandleTable<Handle>;

 public:
  using Ref = std::shared_ptr<Object>;

  /// `address` is for the few types whose handle programs or kernels do dereference. It may be reused.
  static Handle add(Ref object, void* address = nullptr) { return Table::add(std::move(object), address); }

  /// Null if there is none.
  static Ref find(const void* handle) { return std::static_pointer_cast<Object>(Table::find(handle)); }

  static Ref get(const void* handle, hipError_t otherwise) {
    Ref object = find(handle);
    require(object != nullptr, otherwise);
    return object;
  }

  /// Null if there was none. Of several threads that remove one handle, exactly one gets the object.
  static Ref remove(const void* handle) { return std::static_pointer_cast<Object>(Table::remove(handle)); }

  /// Passes the object to `finish`, while its handle is already stale. If that fails, the handle is valid again.
  static void retire(const void* handle, hipError_t otherwise, void (*finish)(Object&)) {
    Table::retire(handle, otherwise, [=](void* object) { finish(*static_cast<Object*>(object)); });
  }

  /// Removes the objects that meet the predicate, and then passes each to `finish`, if there is one.
  template <class Predicate>
  static void remove_if(const Predicate& predicate, void (*finish)(Object&) = nullptr) {
    const auto meets = [&](const void* object) { return predicate(*static_cast<const Object*>(object)); };
    for (const auto& object : Table::remove_if(meets)) {
      if (finish) finish(*static_cast<Object*>(object.get()));
    }
  }
};

}  // namespace rukh::runtime
