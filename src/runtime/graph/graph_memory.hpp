// The memory of an allocation node. Its address must be known when the node is made, so it is allocated then, and kept
// while any graph names it. Running the nodes only decides whether the program holds it, and so may free it.
#pragma once

#include <hip/api/graph_types.h>

#include <atomic>
#include <memory>
#include <vector>

#include "runtime/pool.hpp"

namespace rukh::runtime {

class GraphMemory : public std::enable_shared_from_this<GraphMemory> {
 public:
  static std::shared_ptr<GraphMemory> create(Device& device, const hipMemAllocNodeParams& params);
  static std::shared_ptr<GraphMemory> find(const void* start);

  /// What all of a device's allocation nodes hold.
  static Usage& usage(const Device& device);

  GraphMemory(Device& device, const hipMemAllocNodeParams& params);
  GraphMemory(const GraphMemory&) = delete;
  GraphMemory& operator=(const GraphMemory&) = delete;
  ~GraphMemory();

  [[nodiscard]] const hipMemAllocNodeParams& params() const { return params_; }
  [[nodiscard]] bool handed_out() const { return handed_out_; }

  void hand_out();
  void take_back();

 private:
  void publish(std::function<void()> release);

  Device& device_;
  hipMemAllocNodeParams params_;
  std::atomic<bool> handed_out_ = false;
};

}  // namespace rukh::runtime
