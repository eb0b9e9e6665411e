// Starting the primary and secondary contexts, waiting for the GPU, and spare events.
#include "runtime/device/nvidia/gpu.hpp"

#include <bit>
#include <thread>

#include "runtime/device/error.hpp"

namespace rukh::device::nvidia {
namespace {

using namespace std::chrono_literals;

/// Each takes half a GB of an H100's memory.
constexpr std::size_t kMostSecondaries = 4;

}  // namespace

Result Gpu::probe(bool keep) {
  CUcontext handle = nullptr;
  if (const Result result = cuDevicePrimaryCtxRetain(&handle, device_); result != kSuccess) return result;
  if (keep) start();
  cuDevicePrimaryCtxRelease(device_);
  return keep && words_.lacks_compiler() ? kNoCompiler : kSuccess;
}

DriverContext& Gpu::start() {
  const std::lock_guard lock(contexts_mutex_);
  if (primary_) return *primary_;
  CUcontext handle = nullptr;
  // In exclusive mode, another process may have the GPU only for as long as its probe takes.
  Result result = cuDevicePrimaryCtxRetain(&handle, device_);
  for (int tries = 0; result == kUnavailable && tries < 20; ++tries) {
    std::this_thread::sleep_for(100ms);
    result = cuDevicePrimaryCtxRetain(&handle, device_);
  }
  check(result);
  primary_.emplace(handle);
  words_.load();
  started_ = true;
  return *primary_;
}

Gpu::IdleContext Gpu::find_idle_context(bool to_stay) {
  using Clock = std::chrono::steady_clock;
  const Patience patience = to_stay ? 1s : Clock::now() < busy_until_.load() ? 5ms : 250ms;
  if (DriverContext::IdleLock idle_lock = primary().try_lock_idle(patience)) return {primary(), std::move(idle_lock)};
  busy_until_ = Clock::now() + 2s;

  std::unique_lock lock(contexts_mutex_);
  for (DriverContext& secondary : secondaries_) {
    if (DriverContext::IdleLock idle_lock = secondary.try_lock_idle(50ms)) return {secondary, std::move(idle_lock)};
  }
  if (CUcontext handle = nullptr;
      secondaries_.size() < kMostSecondaries && cuCtxCreate(&handle, 0, device_) == kSuccess) {
    DriverContext& secondary = secondaries_.emplace_back(handle);
    return {secondary, secondary.lock_idle()};
  }
  lock.unlock();
  return {primary(), primary().lock_idle()};
}

void Gpu::sleep_in_waits(bool sleeps) {
  if (sleeps_.exchange(sleeps) != sleeps) check(cuDevicePrimaryCtxSetFlags(device_, sleeps ? kBlockingWaits : 0));
}

void Gpu::synchronize(const std::function<void()>& wait) {
  enter();
  ++waiting_;
  busy_ = false;
  or_undo(std::cref(wait), [&] { --waiting_; });
  --waiting_;
}

void Gpu::one_at_a_time(CUstream stream, const std::function<void()>& submit) {
  const std::lock_guard lock(turn_mutex_);
  if (last_turn_) check(cuStreamWaitEvent(stream, last_turn_, 0));
  submit();
  if (!last_turn_) last_turn_ = take_event(false);
  check(cuEventRecord(last_turn_, stream));
}

CUevent Gpu::take_event(bool timed) {
  const std::lock_guard lock(events_mutex_);
  std::vector<CUevent>& spare = spare_events_[timed];
  CUevent event = nullptr;
  if (spare.empty()) {
    // Room for every event, since they come back from destructors.
    spare.reserve(std::bit_ceil(++events_made_));
    check(cuEventCreate(&event, timed ? 0 : kEventDisableTiming));
  } else {
    event = spare.back();
    spare.pop_back();
  }
  return event;
}

void Gpu::return_event(CUevent event, bool timed) {
  const std::lock_guard lock(events_mutex_);
  spare_events_[timed].push_back(event);
}

}  // namespace rukh::device::nvidia
