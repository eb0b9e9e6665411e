#include "runtime/device/nvidia/driver_context.hpp"

#include <algorithm>
#include <thread>

#include "runtime/device/error.hpp"

namespace rukh::device::nvidia {

using namespace std::chrono_literals;

namespace {

constexpr int kSpareStreams = 112;

/// The driver's wait for a context takes 20 ns for each of its streams.
constexpr std::size_t kManyStreams = 256;

}  // namespace

DriverContext::DriverContext(CUcontext handle) : handle_(handle) {
  enter();
  make_room_for_streams(kSpareStreams);
}

// The driver makes room for about 40 streams at a time, for which it also waits for all work. It keeps that room.
void DriverContext::make_room_for_streams(int count) {
  std::vector<CUstream> streams(count);
  for (CUstream& stream : streams) cuStreamCreateWithPriority(&stream, kStreamNonBlocking, 0);
  for (CUstream stream : streams) {
    if (stream) cuStreamDestroy(stream);
  }
  spare_streams_ = count;
}

void DriverContext::keep_room_for_streams() {
  if (spare_streams_ >= kSpareStreams / 2) return;
  if (const IdleLock idle_lock = try_lock_idle(0ms)) make_room_for_streams(2 * kSpareStreams);
}

void DriverContext::replace_streams(int taken, const IdleLock&) {
  spare_streams_ -= taken;
  if (spare_streams_ < kSpareStreams) make_room_for_streams(2 * kSpareStreams);
}

void DriverContext::enter() const {
  CUcontext current = nullptr;
  cuCtxGetCurrent(&current);
  if (current != handle_) cuCtxSetCurrent(handle_);  // a failure shows in the call that follows
}

CUstream DriverContext::make_stream(int priority) {
  enter();
  CUstream stream = nullptr;
  check(cuStreamCreateWithPriority(&stream, kStreamNonBlocking, priority));
  const std::lock_guard lock(streams_mutex_);
  or_undo([&] { unused_.insert(stream); }, [&] { cuStreamDestroy(stream); });
  --spare_streams_;
  return stream;
}

void DriverContext::destroy_stream(CUstream stream) {
  enter();
  {
    const std::lock_guard lock(streams_mutex_);
    spare_streams_ += static_cast<int>(used_.erase(stream) + unused_.erase(stream));
  }
  cuStreamDestroy(stream);
}

void DriverContext::note_work(CUstream stream) {
  const std::lock_guard lock(streams_mutex_);
  used_.insert(unused_.extract(stream));
}

bool DriverContext::has_many_streams() {
  const std::lock_guard lock(streams_mutex_);
  return used_.size() + unused_.size() > kManyStreams;
}

void DriverContext::for_each_busy_stream(const std::function<void(CUstream)>& visit) {
  enter();
  const std::lock_guard lock(streams_mutex_);
  for (auto stream = used_.begin(); stream != used_.end();) {
    if (finished(cuStreamQuery(*stream))) {
      unused_.insert(used_.extract(stream++));
    } else {
      visit(*stream++);
    }
  }
}

void DriverContext::retire(Retired retired) noexcept try {
  {
    const std::lock_guard lock(streams_mutex_);
    retired_.push_back(retired);
  }
  try_lock_idle(0ms);
} catch (...) {
  // Its memory stays taken, which is better than an abort.
  return;
}

void DriverContext::unload_retired() {
  const std::lock_guard lock(streams_mutex_);
  for (const Retired& retired : retired_) {
    const auto* module = std::get_if<CUmodule>(&retired);
    module ? cuModuleUnload(*module) : cuGraphExecDestroy(std::get<CUgraphExec>(retired));
  }
  retired_.clear();
}

bool DriverContext::is_idle() {
  const std::lock_guard lock(streams_mutex_);
  return std::ranges::all_of(used_, [](CUstream stream) { return finished(cuStreamQuery(stream)); });
}

// A thread that has been admitted may be waiting for a kernel, so even the gate is only tried.
DriverContext::IdleLock DriverContext::try_lock_idle(Patience patience) {
  enter();
  IdleLock idle_lock(gate_, std::defer_lock);
  for (const auto end = std::chrono::steady_clock::now() + patience;; std::this_thread::sleep_for(20us)) {
    if ((idle_lock || idle_lock.try_lock()) && is_idle()) {
      unload_retired();
      return idle_lock;
    }
    if (std::chrono::steady_clock::now() >= end) return {};
  }
}

DriverContext::IdleLock DriverContext::lock_idle() {
  constexpr Patience kRound = 250ms;
  constexpr int kSilentRounds = 40;
  for (int round = 0;; ++round) {
    if (IdleLock idle_lock = try_lock_idle(kRound)) return idle_lock;
    if (round == kSilentRounds) {
      report(
          "a kernel's first launch is waiting for all other work on the NVIDIA GPU to end. If that work waits for this "
          "launch, launch the kernel once beforehand, or set RUKH_DEVICE=cpu.");
    }
    std::this_thread::sleep_for(10ms);  // another thread may have the work that ends the wait
  }
}

Result DriverContext::reserve_stack(std::size_t bytes, const IdleLock&) {
  if (bytes <= stack_bytes_) return kSuccess;
  enter();
  const Result result = cuCtxSetLimit(Limit::stack, bytes);
  if (result == kSuccess) stack_bytes_ = bytes;
  return result;
}

// The driver's own null stream has no other work, and waits for none of Rukh's queues.
void store_at_once(void* address, const void* value, std::size_t bytes) {
  check(cuMemcpyAsync(address, value, bytes, nullptr));
  check(cuStreamSynchronize(nullptr));
}

}  // namespace rukh::device::nvidia
