// Finds a block for a node, and keeps it in the map of allocations, where copy nodes can find it, as the graph's or as
// the program's.
#include "runtime/core/graph/graph_memory.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "runtime/core/deferred.hpp"
#include "runtime/core/graph/graph.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/observer.hpp"

namespace rukh::runtime {

struct GraphMemory::Block : ReclaimableBlock {
  Block(Device& device, hipGraph_t graph, std::size_t least, std::size_t wanted)
      : ReclaimableBlock(device, least, wanted), graph(graph) {}

  hipGraph_t graph;
  std::size_t extent = 0;               ///< the most that any node has of it
  const GraphMemory* tenant = nullptr;  ///< the latest of those nodes
};

// The search goes back through the nodes that come before, the newest first, and further for more bytes. A block that
// is far too large is left for a node that needs it. A node that outgrows one gets room to grow further.
std::shared_ptr<GraphMemory> GraphMemory::create(const hipMemAllocNodeParams& params, const Graph& graph,
                                                 std::span<const hipGraphNode_t> dependencies) {
  Device& device = device_at(params.poolProps.location);
  const std::size_t bytes = params.bytesize;
  std::size_t wanted = bytes;
  std::shared_ptr<Block> block;
  std::set<hipGraphNode_t> seen(dependencies.begin(), dependencies.end());
  std::set<hipGraphNode_t, std::greater<>> pending(seen.begin(), seen.end());
  // To an observer that checks memory, each allocation is a place of its own.
  const std::size_t reach = memory_is_checked() || !graph.frees_memory() ? 0 : 64 + bytes / 1024;
  for (std::size_t step = 0; step < reach && !block && !pending.empty(); ++step) {
    hipGraphNode_t node = pending.extract(pending.begin()).value();
    for (hipGraphNode_t earlier : graph.dependencies(node)) {
      if (seen.insert(earlier).second) pending.insert(earlier);
    }
    const Action& action = graph.node(node).action;
    if (action.type() != hipGraphNodeTypeMemFree) continue;
    const std::shared_ptr<Block>& freed = action.memory->block_;
    if (freed->tenant != action.memory.get() || freed->graph != graph.handle() || &freed->device() != &device) continue;
    if (freed->capacity() < bytes) {
      wanted = std::max(wanted, 2 * freed->capacity());
    } else if (freed->capacity() / 4 <= bytes) {
      block = freed;
    }
  }

  const bool inherited = block != nullptr;
  if (!inherited) block = std::make_shared<Block>(device, graph.handle(), bytes, wanted);
  auto memory = std::make_shared<GraphMemory>(block, bytes, inherited);
  block->extent = std::max(block->extent, bytes);
  memory->publish(false);
  block->tenant = memory.get();
  return memory;
}

std::shared_ptr<GraphMemory> GraphMemory::find(const void* start) {
  const AllocationRef allocation = require_range(start, 0);
  auto memory = std::static_pointer_cast<GraphMemory>(allocation->graph_memory.lock());
  require(memory && allocation->start == start);
  return memory;
}

void* GraphMemory::start() const { return block_->start(); }

void GraphMemory::publish(bool to_program) {
  Allocation allocation{Allocation::Kind::device, &block_->device(), static_cast<std::byte*>(start()), block_->extent};
  allocation.graph_memory = weak_from_this();
  // It then outlives the graphs, until it is freed.
  if (to_program) {
    allocation.release = [self = shared_from_this()] { self->take_back(nullptr); };
    allocation.release_after = [self = shared_from_this()](Stream& last_user) {
      defer({last_user.mark(false)}, [self] {}, self->bytes_);
      self->take_back(&last_user);
    };
  }
  track(std::move(allocation));
}

void GraphMemory::hand_out() {
  if (handed_out_.exchange(true)) return;
  const auto take = [&] {
    block_->occupy();
    publish(true);
  };
  const auto undo = [&] {
    block_->rest_again();
    handed_out_ = false;
  };
  or_undo(take, undo);
  Block::usage(block_->device()).used.add(bytes_);
}

void GraphMemory::take_back(Stream* last_user) {
  std::shared_ptr<device::Marker> marker = last_user && block_->can_be_vacated() ? last_user->mark(false) : nullptr;
  require(handed_out_.exchange(false));
  or_undo([&] { publish(false); }, [&] { handed_out_ = true; });
  Block::usage(block_->device()).used.subtract(bytes_);
  block_->rest(std::move(marker));
}

}  // namespace rukh::runtime
