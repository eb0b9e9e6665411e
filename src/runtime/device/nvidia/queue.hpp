// A queue on an NVIDIA GPU: a stream of the driver's that is ordered with no other.
#pragma once

#include <map>

#include "runtime/device/device.hpp"
#include "runtime/device/error.hpp"
#include "runtime/device/nvidia/callbacks.hpp"
#include "runtime/device/nvidia/module.hpp"

namespace rukh::device::nvidia {

/// The driver takes so much ordinary memory into a stream without waiting for it.
inline constexpr std::size_t kMostStagedBytes = 64 << 10;

class StreamQueue final : public Queue {
 public:
  StreamQueue(Gpu& gpu, int priority);
  ~StreamQueue() override;

  [[nodiscard]] CUstream stream() const { return stream_; }

  void submit(Work&& work) override;
  void replay(const Bundle& bundle) override;
  std::shared_ptr<Marker> mark(bool timed) override;
  void follow(Marker& marker) override;
  bool idle() override;
  void synchronize() override;

 private:
  /// The queue's stream in a secondary context, and an event there.
  struct Branch {
    CUstream stream = nullptr;
    CUevent done = nullptr;
  };

  void put(Launch& launch);
  void put(const Copy& copy);
  void put(const Fill& fill);
  void put(Callback& callback) { callbacks_.submit(std::move(callback), gpu_, stream_); }
  void put(const Task&) { fail(hipErrorNotSupported); }
  void put(const WriteValue& write) { gpu_.words().write(write, stream_); }
  void put(const WaitValue& wait) { gpu_.words().wait(wait, stream_); }

  /// Calls `put`, which gives the stream something.
  template <class Put>
  void admit(Put put);

  void start(const Kernel& kernel, const Kernel::Entry& entry, Launch& launch);
  void* upload(std::span<const std::byte> arguments);

  Gpu& gpu_;
  CUstream stream_;
  Callbacks callbacks_;
  std::mutex branches_mutex_;
  std::map<DriverContext*, Branch> branches_;
  std::mutex arguments_mutex_;
  std::vector<Scratch::Loan> arguments_;  ///< the largest last; launches may still use the others
};

Markers mark_all_queues(Gpu& gpu);
void wait_for_all_queues(Gpu& gpu);

}  // namespace rukh::device::nvidia
