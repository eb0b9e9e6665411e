// The side stream, and the events that tie it to the user's.
#include "linalg/nvidia/side_stream.hpp"

#include <hip/hip_runtime_api.h>

#include <initializer_list>

#include "linalg/primitives.hpp"

namespace rukh::linalg::gpu {

SideStream::~SideStream() {
  for (hipEvent_t event : {main_reached_, side_reached_})
    if (event != nullptr) (void)hipEventDestroy(event);
  if (stream_ != nullptr) (void)hipStreamDestroy(stream_);
}

ihipStream_t* SideStream::get() {
  if (stream_ != nullptr) return stream_;
  for (hipEvent_t* event : {&main_reached_, &side_reached_})
    if (*event == nullptr) check(hipEventCreateWithFlags(event, hipEventDisableTiming));
  int least = 0, greatest = 0;
  check(hipDeviceGetStreamPriorityRange(&least, &greatest));
  check(hipStreamCreateWithPriority(&stream_, hipStreamNonBlocking, greatest));
  return stream_;
}

void SideStream::meet(ihipStream_t* main) {
  hipStream_t side = get();
  check(hipEventRecord(main_reached_, main));
  check(hipStreamWaitEvent(side, main_reached_, 0));
  check(hipEventRecord(side_reached_, side));
  check(hipStreamWaitEvent(main, side_reached_, 0));
}

}  // namespace rukh::linalg::gpu
