// One table for each type of handle.
#include "runtime/core/handles.hpp"

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <atomic>
#include <mutex>
#include <unordered_map>

#include "support/immortal.hpp"

namespace rukh::runtime {
namespace {

struct Table {
  std::mutex mutex;
  std::unordered_map<const void*, std::shared_ptr<void>> objects;
};

template <class Handle>
Table& table_of() {
  struct Own : Table {};
  return immortal<Own>();
}

}  // namespace

std::uintptr_t fresh_handle() {
  static std::atomic<std::uintptr_t> next = std::uintptr_t{0x524b} << 48;
  return next += 64;
}

template <class Handle>
Handle HandleTable<Handle>::add(Object object, void* address) {
  auto& [mutex, objects] = table_of<Handle>();
  void* handle = address ? address : reinterpret_cast<void*>(fresh_handle());
  const std::lock_guard lock(mutex);
  objects.emplace(handle, std::move(object));
  return static_cast<Handle>(handle);
}

template <class Handle>
std::shared_ptr<void> HandleTable<Handle>::find(const void* handle) {
  auto& [mutex, objects] = table_of<Handle>();
  const std::lock_guard lock(mutex);
  const auto found = objects.find(handle);
  return found == objects.end() ? nullptr : found->second;
}

template <class Handle>
std::shared_ptr<void> HandleTable<Handle>::remove(const void* handle) {
  auto& [mutex, objects] = table_of<Handle>();
  const std::lock_guard lock(mutex);
  auto node = objects.extract(handle);
  return node ? std::move(node.mapped()) : nullptr;
}

template <class Handle>
void HandleTable<Handle>::retire(const void* handle, hipError_t otherwise, const std::function<void(void*)>& finish) {
  auto& [mutex, objects] = table_of<Handle>();
  std::unique_lock lock(mutex);
  auto node = objects.extract(handle);
  lock.unlock();
  require(!node.empty(), otherwise);
  const auto put_back = [&] {
    const std::lock_guard again(mutex);
    objects.insert(std::move(node));
  };
  or_undo([&] { finish(node.mapped().get()); }, put_back);
}

template <class Handle>
std::vector<std::shared_ptr<void>> HandleTable<Handle>::remove_if(const std::function<bool(const void*)>& predicate) {
  auto& [mutex, objects] = table_of<Handle>();
  std::vector<Object> removed;
  const std::lock_guard lock(mutex);
  std::erase_if(objects, [&](const auto& entry) {
    if (!predicate(entry.second.get())) return false;
    removed.push_back(entry.second);
    return true;
  });
  return removed;
}

template struct HandleTable<hipArray_t>;
template struct HandleTable<hipEvent_t>;
template struct HandleTable<hipFunction_t>;
template struct HandleTable<hipGraph_t>;
template struct HandleTable<hipGraphExec_t>;
template struct HandleTable<hipGraphNode_t>;
template struct HandleTable<hipMemGenericAllocationHandle_t>;
template struct HandleTable<hipMemPool_t>;
template struct HandleTable<hipMipmappedArray_t>;
template struct HandleTable<hipModule_t>;
template struct HandleTable<hipStream_t>;
template struct HandleTable<hipSurfaceObject_t>;
template struct HandleTable<hipTextureObject_t>;
template struct HandleTable<hipUserObject_t>;
template struct HandleTable<hiprtcLinkState>;
template struct HandleTable<hiprtcProgram>;

}  // namespace rukh::runtime
