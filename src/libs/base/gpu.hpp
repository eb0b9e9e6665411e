// What a handle has on a GPU: the stream that its kernels go to, a side stream, and scratch memory.
#pragma once

#include <functional>
#include <memory>

#include "runtime/library.hpp"

struct ihipEvent_t;

namespace rukh::linalg {

class Gpu {
 public:
  static constexpr std::size_t kScratchBytes = std::size_t{16} << 20;
  static constexpr std::size_t kStagingBytes = std::size_t{16} << 20;

  /// Null if the device is the CPU. `ordinal` is the current device.
  static std::unique_ptr<Gpu> open(int ordinal);

  Gpu(int ordinal, const library::DeviceInfo& info);
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu();

  int ordinal() const { return ordinal_; }
  int multiprocessors() const { return multiprocessors_; }
  /// Whether the device, its driver and the setting RUKH_NVIDIA_KERNELS allow the kernels for Hopper.
  bool is_hopper() const { return is_hopper_; }

  ihipStream_t* stream() const { return stream_; }
  void set_stream(ihipStream_t* stream);

  /// kScratchBytes of device memory apart from the user's workspace, for partial sums. Any step may overwrite it.
  /// Ask for it in each call: that orders the call after its last use on another stream.
  void* scratch();
  /// kStagingBytes more, for `in_staged_groups` alone. Ask for it in each call too.
  void* staging() { return static_cast<std::byte*>(scratch()) + kScratchBytes; }

  /// What `work` queues goes to the side stream, which has a high priority: a routine runs its critical path there,
  /// beside its bulk work. That work may use no scratch memory, and may not call `aside` again.
  void aside(const std::function<void()>& work);
  bool is_aside() const { return side_stream_ != nullptr && stream_ == side_stream_; }
  /// Later work on either stream waits for the earlier work on both.
  void meet();

 private:
  /// It is made at its first use, since programs create many handles.
  ihipStream_t* side_stream();

  int ordinal_, multiprocessors_;
  bool is_hopper_;
  ihipStream_t *stream_ = nullptr, *side_stream_ = nullptr;
  ihipEvent_t *main_reached_ = nullptr, *side_reached_ = nullptr;

  void* scratch_ = nullptr;
  enum class LastUse : std::uint8_t { none, this_stream, before_handover } scratch_use_ = LastUse::none;
  ihipEvent_t* handover_ = nullptr;  ///< follows the last use of the scratch memory on an earlier stream
  bool handover_captured_ = false;
};

}  // namespace rukh::linalg
