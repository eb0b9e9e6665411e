// A queue on an NVIDIA GPU: a stream of the driver's that is ordered with no other.
#pragma once

#include "device/device.hpp"
#include "device/nvidia/context.hpp"

namespace rukh::device::nvidia {

class StreamQueue final : public Queue {
 public:
  StreamQueue(Context& context, int priority);
  ~StreamQueue() override;

  [[nodiscard]] CUstream stream() const { return stream_; }

  void submit(Work&& work) override;
  std::shared_ptr<Marker> mark(bool timed) override;
  void follow(Marker& marker) override;
  bool idle() override;
  void synchronize() override;

 private:
  Context& context_;
  CUstream stream_ = nullptr;
};

}  // namespace rukh::device::nvidia
