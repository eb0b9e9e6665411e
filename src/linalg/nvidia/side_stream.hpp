// A second stream, of high priority, on which a routine runs its critical path beside its bulk work.
#pragma once

struct ihipEvent_t;
struct ihipStream_t;

namespace rukh::linalg::gpu {

/// It is made at its first use, since programs create many handles.
class SideStream {
 public:
  SideStream() = default;
  SideStream(const SideStream&) = delete;
  SideStream& operator=(const SideStream&) = delete;
  ~SideStream();

  ihipStream_t* get();

  /// Later work on either this stream or `main` waits for the earlier work on both.
  void meet(ihipStream_t* main);

 private:
  ihipStream_t* stream_ = nullptr;
  ihipEvent_t* main_reached_ = nullptr;
  ihipEvent_t* side_reached_ = nullptr;
};

}  // namespace rukh::linalg::gpu
