// What a handle has on a GPU: the stream that its kernels go to, a side stream, and scratch memory.
#pragma once

#include <functional>
#include <memory>
#include <vector>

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

  /// Runs an algorithm, which asks `is_due` or `due` before all that it queues. From its first kernel that is not yet
  /// loaded on, the answer is no, and so the rest of the run only lists the kernels that are missing. Those are
  /// compiled together, and a second run queues what the first did not.
  void run(const std::function<void()>& algorithm);
  bool is_due();
  /// The kernel's handle, or null if it is not to be launched now.
  ihipModuleSymbol_t* due(const library::KernelCode& kernel);

  /// Queues the zeroing of device memory.
  void zero(void* memory, std::size_t bytes);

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

  std::vector<library::KernelCode> missing_;
  std::size_t asked_ = 0, queued_ = 0;  ///< the operations of this run, and how many of them have been queued

  void* scratch_ = nullptr;
  enum class LastUse : std::uint8_t { none, this_stream, before_handover } scratch_use_ = LastUse::none;
  ihipEvent_t* handover_ = nullptr;  ///< follows the last use of the scratch memory on an earlier stream
  bool handover_captured_ = false;
};

}  // namespace rukh::linalg
