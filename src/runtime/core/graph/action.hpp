// What a node of a graph does: the parameters that the program can read back, and the checked work made from them.
#pragma once

#include <hip/api/graph_types.h>

#include <memory>
#include <optional>
#include <set>

#include "runtime/core/program.hpp"
#include "runtime/core/stream.hpp"
#include "runtime/core/transfer.hpp"

namespace rukh::runtime {

class Graph;
class GraphMemory;

/// A value. Copies share what the pointers hold, none of which an action changes.
struct Action {
  /// A kernel and its own copy of its arguments.
  struct KernelCall {
    KernelRef kernel;
    std::vector<std::byte> packed;
    std::vector<void*> addresses;
  };

  /// Waits for values and writes of them, with its own copy of their parameters.
  struct Batch {
    hipBatchMemOpNodeParams params;
    std::vector<hipStreamBatchMemOpParams> operations;
    std::vector<device::Work> work;
  };

  /// The work of several nodes, in an executable graph.
  struct Bundled {
    std::unique_ptr<device::Bundle> bundle;
    std::set<KernelRef> kernels;
  };

  explicit Action(hipGraphNodeType type) { params.type = type; }

  /// Checks the parameters. A child graph is cloned. An allocation node gets its memory only in a graph.
  static Action from(const hipGraphNodeParams& params);
  static Action from(const HIP_MEMCPY3D& copy);
  static Action from(const hipBatchMemOpNodeParams& params);
  static Action from(const Transfer& copy, hipMemcpyKind kind);

  /// The same, from the one member of the parameters that this type of node uses.
  template <class Member>
  static Action of(hipGraphNodeType type, Member hipGraphNodeParams::* member,
                   const std::type_identity_t<Member>& value) {
    hipGraphNodeParams params{};
    params.type = type;
    params.*member = value;
    return from(params);
  }

  /// For capture. Work that HIP has no type of node for, such as a library's task, passes as a kernel with no function.
  static Action from(const KernelRef& kernel, const device::Launch& launch);
  static Action from(device::Work work);

  [[nodiscard]] hipGraphNodeType type() const { return params.type; }

  [[nodiscard]] bool is_memory_node() const {
    return type() == hipGraphNodeTypeMemAlloc || type() == hipGraphNodeTypeMemFree;
  }

  /// Null unless it launches a kernel.
  device::Launch* launch() { return work ? std::get_if<device::Launch>(&*work) : nullptr; }

  /// Takes new parameters. Whether a launch is cooperative is not among them, and stays.
  void replace_with(Action newer);

  /// Whether ROCm lets an executable graph take this change of parameters.
  [[nodiscard]] bool can_become(const Action& newer) const;

  /// A copy's parameters in the driver's form.
  [[nodiscard]] HIP_MEMCPY3D driver_copy() const;

  /// Queues anything but a child graph. It does not wait for a copy to ordinary memory.
  void run(Stream& stream) const;

  hipGraphNodeParams params{};
  std::optional<device::Work> work;
  bool may_wait = false;  ///< for something that it does not depend on, such as another branch
  bool pageable = false;
  bool to_pageable = false;
  std::optional<hipMemcpyKind> stated_kind;  ///< of a copy, if the program's parameters have one
  std::shared_ptr<const KernelCall> call;
  std::shared_ptr<const HIP_MEMCPY3D> given_driver_copy;
  std::shared_ptr<const Batch> batch;
  std::shared_ptr<const Bundled> bundled;
  std::shared_ptr<Graph> child;
  std::shared_ptr<Event> event;
  std::shared_ptr<GraphMemory> memory;
};

}  // namespace rukh::runtime
