// The life of handles.
#include "libs/base/handle.hpp"

#include <hip/hip_runtime_api.h>

#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "libs/base/gpu.hpp"

namespace rukh::linalg {
namespace {

struct Registry {
  std::shared_mutex mutex;
  std::unordered_map<void*, std::unique_ptr<Handle>> handles;
};

/// Never destroyed, since a program's static destructors may still use their handles.
Registry& registry() {
  static auto* const instance = new Registry;
  return *instance;
}

int current_device() {
  int ordinal = 0;
  check(hipGetDevice(&ordinal));
  return ordinal;
}

}  // namespace

Handle::Handle() : ordinal(current_device()), arena(ordinal), gpu_(Gpu::open(ordinal)) {}

Handle::~Handle() = default;

void* Handle::adopt(std::unique_ptr<Handle> handle) {
  void* const name = handle.get();
  const std::unique_lock lock(registry().mutex);
  registry().handles.emplace(name, std::move(handle));
  return name;
}

void Handle::destroy(void* name) {
  std::unique_lock lock(registry().mutex);
  const auto node = registry().handles.extract(name);
  lock.unlock();  // freeing the workspace waits for the device
  require(!node.empty(), Status::invalid_handle);
}

Handle& Handle::resolve(void* name) {
  const std::shared_lock lock(registry().mutex);
  const auto found = registry().handles.find(name);
  require(found != registry().handles.end(), Status::invalid_handle);
  return *found->second;
}

Gpu* Handle::gpu() {
  if (gpu_) gpu_->set_stream(stream);
  return gpu_.get();
}

bool Handle::capturing() const {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  check(hipStreamIsCapturing(stream, &status));
  return status != hipStreamCaptureStatusNone;
}

void Handle::synchronize() const { check(hipStreamSynchronize(stream)); }

void* Handle::results(std::size_t bytes) {
  if (bytes > results_bytes_) {
    void* memory = nullptr;
    check(hipHostMalloc(&memory, round_up(bytes, 4096), hipHostMallocDefault));
    results_.reset(memory);
    results_bytes_ = round_up(bytes, 4096);
  }
  return results_.get();
}

}  // namespace rukh::linalg
