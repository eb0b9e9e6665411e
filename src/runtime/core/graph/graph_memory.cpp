// Finds a block for a node, and keeps it in the map of allocations, where copy nodes can find it, as the graph's or as
// the program's.
#include "runtime/core/graph/graph_memory.hpp"

#include <algorithm>
#include <list>
#include <mutex>
#include <set>
#include <utility>

#include "runtime/core/deferred.hpp"
#include "runtime/core/graph/graph.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/library.hpp"

namespace rukh::runtime {
namespace {

/// A device's blocks that could be vacated. The mutex also guards their states.
struct Idle {
  std::mutex mutex;
  std::list<GraphMemory::Block*> blocks;
};

}  // namespace

/// Whoever queues work on it holds it until that work is complete.
struct GraphMemory::Block {
  /// It gets `wanted` bytes if there is room for them now, and otherwise `least`.
  Block(Device& device, hipGraph_t graph, std::size_t least, std::size_t wanted) : device(device), graph(graph) {
    if (wanted > least) guard([&] { start = device.backend().allocate(device::Space::device, capacity = wanted); });
    if (!start) start = allocate_untracked(device, device::Space::device, capacity = least);
    reserved.add(capacity);
    rest(nullptr);
  }
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block() {
    untrack(start);
    wake();
    guard([&] {
      if (vacant) return pager->release_vacant(start, capacity);
      reserved.subtract(capacity);
      device.backend().release(device::Space::device, start, capacity);
    });
  }

  /// Lets `trim` vacate it, once the marker is reached.
  void rest(std::shared_ptr<device::Marker> marker) {
    const std::lock_guard lock(idle.mutex);
    unused_after = std::move(marker);
    if (pager && !vacant) idle.blocks.splice(idle.blocks.end(), own_entry);
  }

  /// Keeps `trim` away.
  void wake() {
    const std::lock_guard lock(idle.mutex);
    if (own_entry.empty()) own_entry.splice(own_entry.end(), idle.blocks, entry);
  }

  void occupy() {
    wake();
    if (!vacant) return;
    const auto attempt = [&] { pager->occupy(capacity); };
    with_room(device, capacity, std::cref(attempt));
    vacant = false;
    reserved.add(capacity);
  }

  Device& device;
  hipGraph_t graph;
  device::Pager* const pager = device.backend().pager();
  Gauge& reserved = usage(device).reserved;
  Idle& idle = per_device<Idle>(device);
  std::list<Block*> own_entry{this};  ///< moves to the idle blocks and back, which cannot fail
  const std::list<Block*>::iterator entry = own_entry.begin();
  std::shared_ptr<device::Marker> unused_after;
  bool vacant = false;
  void* start = nullptr;
  std::size_t capacity = 0;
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
  // To the checker, each allocation is a place of its own.
  const std::size_t reach = library::observed() || !graph.frees_memory() ? 0 : 64 + bytes / 1024;
  for (std::size_t step = 0; step < reach && !block && !pending.empty(); ++step) {
    hipGraphNode_t node = pending.extract(pending.begin()).value();
    for (hipGraphNode_t earlier : graph.dependencies(node)) {
      if (seen.insert(earlier).second) pending.insert(earlier);
    }
    const Action& action = graph.node(node).action;
    if (action.type() != hipGraphNodeTypeMemFree) continue;
    const std::shared_ptr<Block>& freed = action.memory->block_;
    if (freed->tenant != action.memory.get() || freed->graph != graph.handle() || &freed->device != &device) continue;
    if (freed->capacity < bytes) {
      wanted = std::max(wanted, 2 * freed->capacity);
    } else if (freed->capacity / 4 <= bytes) {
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
  std::shared_ptr<GraphMemory> memory = allocation->graph_memory.lock();
  require(memory && allocation->start == start);
  return memory;
}

Usage& GraphMemory::usage(const Device& device) { return per_device<Usage, GraphMemory>(device); }

std::size_t GraphMemory::trim(const Device& device) {
  Idle& idle = per_device<Idle>(device);
  const std::lock_guard lock(idle.mutex);
  std::size_t coming = 0;
  for (auto next = idle.blocks.begin(); next != idle.blocks.end();) {
    Block& block = **next++;
    if (block.unused_after && !block.unused_after->reached()) {
      coming += block.capacity;
      continue;
    }
    block.pager->vacate(block.start, block.capacity);
    block.vacant = true;
    block.reserved.subtract(block.capacity);
    block.own_entry.splice(block.own_entry.end(), idle.blocks, block.entry);
  }
  return coming;
}

void* GraphMemory::start() const { return block_->start; }

void GraphMemory::publish(bool to_program) {
  Allocation allocation{Allocation::Kind::device, &block_->device, static_cast<std::byte*>(start()), block_->extent};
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
    block_->rest(block_->unused_after);
    handed_out_ = false;
  };
  or_undo(take, undo);
  usage(block_->device).used.add(bytes_);
}

void GraphMemory::take_back(Stream* last_user) {
  std::shared_ptr<device::Marker> marker = last_user && block_->pager ? last_user->mark(false) : nullptr;
  require(handed_out_.exchange(false));
  or_undo([&] { publish(false); }, [&] { handed_out_ = true; });
  usage(block_->device).used.subtract(bytes_);
  block_->rest(std::move(marker));
}

}  // namespace rukh::runtime
