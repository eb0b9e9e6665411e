// One of the driver's contexts on a GPU.
//
// The driver loads and unloads code, enlarges stacks, and makes room for graphs only in a context that has no work, and
// until then it holds up every other call. A kernel that waits for the host would then wait for ever. So this class
// knows the context's streams, and those things are done only once they have all been seen to be idle.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <span>
#include <variant>
#include <vector>

#include "runtime/device/nvidia/driver.hpp"

namespace rukh::device::nvidia {

using Patience = std::chrono::microseconds;

class DriverContext {
 public:
  /// While it is held, the context has no work and gets none.
  using IdleLock = std::unique_lock<std::shared_mutex>;

  /// The context is new.
  explicit DriverContext(CUcontext handle);

  [[nodiscard]] CUcontext handle() const { return handle_; }

  /// Makes the context current on the calling thread.
  void enter() const;

  /// `priority` is the driver's. These enter the context.
  CUstream make_stream(int priority);
  void destroy_stream(CUstream stream);

  /// So that `make_stream` does not wait for work: makes room for more streams if little is left and there is no work.
  void keep_room_for_streams();

  /// The same, once a graph has taken up to so many for itself.
  void replace_streams(int taken, const IdleLock&);

  /// The stream has been given something, under the admission that is still held. The others count as idle.
  void note_work(CUstream stream);

  /// So many that the driver is slow to wait for them all.
  [[nodiscard]] bool has_many_streams();

  void for_each_busy_stream(const std::function<void(CUstream)>& visit);

  /// Enters the context. The result is to be held while work is put in one of its streams.
  [[nodiscard]] std::shared_lock<std::shared_mutex> admit() {
    enter();
    return std::shared_lock(gate_);
  }

  /// Enters the context, keeps new work out, and waits for the old. Gives nothing if that takes too long.
  IdleLock try_lock_idle(Patience patience);

  /// Waits as long as it takes, and says so if that is long.
  IdleLock lock_idle();

  /// Destroys what is no longer in use: now, or when the context is next found idle.
  using Retired = std::variant<CUmodule, CUgraphExec>;
  void retire(Retired retired) noexcept;

  /// Each thread's stack. A KiB of it costs hundreds of MB, so it grows only for kernels that need it.
  [[nodiscard]] std::size_t stack_bytes() const { return stack_bytes_; }
  Result reserve_stack(std::size_t bytes, const IdleLock&);

 private:
  void make_room_for_streams(int count);
  bool is_idle();
  void unload_retired();

  CUcontext handle_;
  std::shared_mutex gate_;
  std::atomic<std::size_t> stack_bytes_ = 1024;  ///< the driver's default
  std::atomic<int> spare_streams_ = 0;           ///< the driver has room for at least so many more
  std::mutex streams_mutex_;
  // Each stream is in one of these, by whether it has been given something since it was last seen to be idle. Moving it
  // allocates nothing, and so cannot fail after its work is queued.
  std::set<CUstream> used_;
  std::set<CUstream> unused_;
  std::vector<Retired> retired_;  ///< under the same lock
};

/// Copies to the current context's memory, in no queue.
void store_at_once(void* address, const void* value, std::size_t bytes);

template <class T>
void store_at_once(void* address, T value) {
  const auto bytes = std::as_bytes(std::span(&value, 1));
  store_at_once(address, bytes.data(), bytes.size());
}

}  // namespace rukh::device::nvidia
