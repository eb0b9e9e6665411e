// Keeps a node's memory in the map of allocations, where copy nodes can find it, as the graph's or as the program's.
#include "runtime/graph/graph_memory.hpp"

#include "runtime/memory.hpp"

namespace rukh::runtime {

std::shared_ptr<GraphMemory> GraphMemory::create(Device& device, const hipMemAllocNodeParams& params) {
  require(params.accessDescs || params.accessDescCount == 0);
  auto memory = std::make_shared<GraphMemory>(device, params);
  memory->publish(nullptr);
  return memory;
}

std::shared_ptr<GraphMemory> GraphMemory::find(const void* start) {
  const AllocationRef allocation = require_range(start, 0);
  std::shared_ptr<GraphMemory> memory = allocation->graph_memory.lock();
  require(memory && allocation->start == start);
  return memory;
}

Usage& GraphMemory::usage(const Device& device) { return per_device<Usage, GraphMemory>(device); }

GraphMemory::GraphMemory(Device& device, const hipMemAllocNodeParams& params) : device_(device), params_(params) {
  Gauge& reserved = usage(device).reserved;
  params_.dptr = device.backend().allocate(device::Space::device, params.bytesize);
  reserved.add(params.bytesize);
}

GraphMemory::~GraphMemory() {
  const bool idle = guard([&] { device_.synchronize(); }) == hipSuccess;
  untrack(params_.dptr);
  usage(device_).reserved.subtract(params_.bytesize);
  if (idle) guard([&] { device_.backend().release(device::Space::device, params_.dptr, params_.bytesize); });
}

void GraphMemory::publish(std::function<void()> release) {
  Allocation allocation{Allocation::Kind::device, &device_, static_cast<std::byte*>(params_.dptr), params_.bytesize};
  if (release) allocation.release_after = [release](Stream&) { release(); };
  allocation.release = std::move(release);
  allocation.graph_memory = weak_from_this();
  track(std::move(allocation));
}

void GraphMemory::hand_out() {
  if (handed_out_.exchange(true)) return;
  // It now outlives the graphs, until it is freed.
  or_undo([&] { publish([self = shared_from_this()] { self->take_back(); }); }, [&] { handed_out_ = false; });
  usage(device_).used.add(params_.bytesize);
}

void GraphMemory::take_back() {
  require(handed_out_.exchange(false));
  or_undo([&] { publish(nullptr); }, [&] { handed_out_ = true; });
  usage(device_).used.subtract(params_.bytesize);
}

}  // namespace rukh::runtime
