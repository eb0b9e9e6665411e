// The runtime as a whole: its start, its devices, and the guard around each call of it.
#pragma once

#include <hip/api/device.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <set>
#include <span>

#include "abi/rocm.hpp"
#include "runtime/core/thread_state.hpp"
#include "runtime/device/device.hpp"
#include "runtime/device/error.hpp"

namespace rukh::runtime {

class StreamSet;

/// A device as HIP sees it.
class Device {
 public:
  Device(int ordinal, std::unique_ptr<device::Device> backend);
  ~Device();

  [[nodiscard]] int ordinal() const { return ordinal_; }
  [[nodiscard]] device::Device& backend() const { return *backend_; }
  [[nodiscard]] const device::Description& description() const { return backend_->description(); }
  [[nodiscard]] bool is_cpu() const { return description().kind == device::Kind::cpu; }
  [[nodiscard]] StreamSet& streams() const { return *streams_; }

  /// Waits for every stream. Pools then release what they no longer need.
  void synchronize();

  /// Destroys the program's streams, textures, arrays and allocations, and restores the settings.
  void reset();

  /// How threads wait: one of the hipDeviceSchedule values.
  [[nodiscard]] unsigned flags() const { return flags_; }
  void set_flags(unsigned flags);

  [[nodiscard]] bool can_reach(const Device& peer) const;
  void reach(Device& peer, bool enable);

  /// As the program is told, which is less HIP_HIDDEN_FREE_MEM.
  [[nodiscard]] std::size_t free_bytes() const;

  // hipLimitStackSize and hipLimitMallocHeapSize.
  [[nodiscard]] std::uint32_t stack_limit() const { return stack_limit_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::size_t heap_limit() const { return heap_limit_; }
  void set_stack_limit(std::size_t bytes);
  void set_heap_limit(std::size_t bytes);

 private:
  static constexpr std::uint32_t kDefaultStackLimit = 1024;
  static constexpr std::size_t kMostStackBytes = 131056;

  std::atomic<std::uint32_t> stack_limit_ = kDefaultStackLimit;
  std::atomic<std::size_t> heap_limit_;
  int ordinal_;
  std::unique_ptr<device::Device> backend_;
  std::unique_ptr<StreamSet> streams_;
  std::atomic<unsigned> flags_ = hipDeviceScheduleSpin;
  std::mutex peers_mutex_;
  std::set<Device*> peers_;
};

/// The version of ROCm whose behaviour the process has: that of the first libamdhip64 to be loaded.
extern constinit const Rocm* first_front;
inline const Rocm& rocm() { return *first_front; }

/// The first call chooses the devices. Throws if there are none, and in a child forked after that call.
void start();

/// Whether `start` has succeeded, in this very process.
bool running();

/// What a kernel has failed with, in a process that survived it, or else hipSuccess. Every later call returns this.
hipError_t kernel_fault();

// These need a running runtime.
std::span<const std::unique_ptr<Device>> devices();
Device& device_at(int ordinal);
Device& current_device();

/// One T for each device, which lasts as long as the process. For the core alone: a front would get a copy.
template <class T>
T& per_device(const Device& device) {
  static T* const kAll = new T[devices().size()];
  return kAll[device.ordinal()];
}

/// For hipProfilerStart and hipProfilerStop.
void set_profiling(bool on);

/// Starts the runtime, runs `body`, and turns what it throws into a status. With a name, it is one of HIP's calls:
/// it is traced and logged, and it is not run after a kernel's fault.
hipError_t guard(hipError_t (*body)(const void*), const void* data, const char* name) noexcept;

/// `body` returns nothing, or a status that is no failure of the call (hipErrorNotReady).
template <class Body>
hipError_t guard(const Body& body, const char* name = nullptr) noexcept {
  const auto call = [](const void* data) {
    const Body& run = *static_cast<const Body*>(data);
    if constexpr (std::is_void_v<decltype(run())>) {
      run();
      return hipSuccess;
    } else {
      return run();
    }
  };
  return guard(+call, &body, name);
}

/// What a caller's pointer points to, if it is not null.
template <class T>
T& deref(T* pointer) {
  require(pointer != nullptr);
  return *pointer;
}

}  // namespace rukh::runtime
