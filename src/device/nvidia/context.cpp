// Starting and entering a context, its stack limit, and its spare events.
#include "device/nvidia/context.hpp"

#include <bit>

namespace rukh::device::nvidia {

CUcontext Context::enter() {
  CUcontext handle = handle_.load(std::memory_order_acquire);
  if (!handle) {
    check(cuDevicePrimaryCtxRetain(&handle, device_));  // threads that race here get the same one
    handle_ = handle;
  }
  CUcontext current = nullptr;
  cuCtxGetCurrent(&current);
  if (current != handle) cuCtxSetCurrent(handle);  // a failure shows in the call that follows
  return handle;
}

void Context::synchronize() {
  if (!started()) return;
  enter();
  ++waiting_;
  busy_ = false;
  const Result result = cuCtxSynchronize();
  --waiting_;
  check_unless_exiting(result);
}

void Context::reserve_stack(std::size_t bytes) {
  if (bytes <= stack_bytes_) return;
  const std::lock_guard lock(stack_mutex_);
  if (bytes <= stack_bytes_) return;
  check(cuCtxSetLimit(Limit::stack, bytes));
  stack_bytes_ = bytes;
}

void Context::one_at_a_time(CUstream stream, const std::function<void()>& submit) {
  const std::lock_guard lock(turn_mutex_);
  if (last_turn_) check(cuStreamWaitEvent(stream, last_turn_, 0));
  submit();
  if (!last_turn_) last_turn_ = take_event(false);
  check(cuEventRecord(last_turn_, stream));
}

CUevent Context::take_event(bool timed) {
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

void Context::return_event(CUevent event, bool timed) {
  const std::lock_guard lock(events_mutex_);
  spare_events_[timed].push_back(event);
}

}  // namespace rukh::device::nvidia
