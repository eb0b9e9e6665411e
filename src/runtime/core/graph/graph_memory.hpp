// The memory of an allocation node. Its address must be known when the node is made, so it gets a block then, which is
// kept while any graph names it. That is the block of an earlier node, if the graph frees a suitable one before this
// node runs. Running the nodes decides whether the program holds the memory, and so may free it.
#pragma once

#include <hip/api/graph_types.h>

#include <atomic>
#include <memory>
#include <span>

#include "runtime/core/reclaimable_block.hpp"

namespace rukh::runtime {

class Graph;

class GraphMemory : public std::enable_shared_from_this<GraphMemory> {
 public:
  struct Block;

  /// For a new node of the graph, with these dependencies.
  static std::shared_ptr<GraphMemory> create(const hipMemAllocNodeParams& params, const Graph& graph,
                                             std::span<const hipGraphNode_t> dependencies);

  /// The latest at this address.
  static std::shared_ptr<GraphMemory> find(const void* start);

  GraphMemory(std::shared_ptr<Block> block, std::size_t bytes, bool inherited)
      : block_(std::move(block)), bytes_(bytes), inherited_(inherited) {}

  [[nodiscard]] void* start() const;
  [[nodiscard]] std::size_t bytes() const { return bytes_; }
  [[nodiscard]] bool inherited() const { return inherited_; }
  [[nodiscard]] bool handed_out() const { return handed_out_; }

  void hand_out();
  void take_back(Stream* last_user);  ///< null if all work on it is complete

 private:
  void publish(bool to_program);

  const std::shared_ptr<Block> block_;
  const std::size_t bytes_;
  const bool inherited_;
  std::atomic<bool> handed_out_ = false;
};

}  // namespace rukh::runtime
