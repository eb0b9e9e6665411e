// A bundle of work as one of the driver's graphs, which the GPU runs with no call from the host for each node.
#pragma once

#include "runtime/device/device.hpp"
#include "runtime/device/nvidia/driver_context.hpp"

namespace rukh::device::nvidia {

class DriverGraph final : public Bundle {
 public:
  static bool can_hold(const Work& work);

  /// Throws hipErrorNotReady if the context is busy, or if a kernel cannot run in it yet.
  DriverGraph(DriverContext& context, std::span<const Node> nodes);
  DriverGraph(const DriverGraph&) = delete;
  DriverGraph& operator=(const DriverGraph&) = delete;
  ~DriverGraph() override { context_.retire(executable_); }

  [[nodiscard]] CUgraphExec executable() const { return executable_; }

 private:
  DriverContext& context_;
  CUgraphExec executable_ = nullptr;
};

}  // namespace rukh::device::nvidia
