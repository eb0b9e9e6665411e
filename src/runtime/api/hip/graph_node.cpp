// Entry points: the nodes of graphs. Each describes an action, and adds it, sets it in a graph or sets it in an
// executable graph; or it reads one back.
#include <hip/api/graph.h>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/graph/executable.hpp"
#include "runtime/core/properties.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

Action action_of(const hipKernelNodeParams* p) {
  return Action::of(hipGraphNodeTypeKernel, &hipGraphNodeParams::kernel, deref(p));
}
Action action_of(const hipMemcpy3DParms* p) {
  return Action::of(hipGraphNodeTypeMemcpy, &hipGraphNodeParams::memcpy, {0, {}, deref(p)});
}
Action action_of(const HIP_MEMCPY3D* p) { return Action::from(deref(p)); }
Action action_of(const hipMemsetParams* p) {
  return Action::of(hipGraphNodeTypeMemset, &hipGraphNodeParams::memset, deref(p));
}
Action action_of(const hipHostNodeParams* p) {
  return Action::of(hipGraphNodeTypeHost, &hipGraphNodeParams::host, deref(p));
}
Action action_of(hipGraph_t child) { return Action::of(hipGraphNodeTypeGraph, &hipGraphNodeParams::graph, {child}); }
Action recording(hipEvent_t event) {
  return Action::of(hipGraphNodeTypeEventRecord, &hipGraphNodeParams::eventRecord, {event});
}
Action awaiting(hipEvent_t event) {
  return Action::of(hipGraphNodeTypeWaitEvent, &hipGraphNodeParams::eventWait, {event});
}
Action freeing(void* pointer) { return Action::of(hipGraphNodeTypeMemFree, &hipGraphNodeParams::free, {pointer}); }

/// ROCm 6's HIP_MEMSET_NODE_PARAMS.
struct DriverMemset {
  hipDeviceptr_t dst;
  size_t pitch;
  unsigned value, element_bytes;
  size_t width, height;
};

Action driver_memset(const void* p) {
  if (front.has_one_memset_layout) {
    return Action::of(hipGraphNodeTypeMemset, &hipGraphNodeParams::memset,
                      deref(static_cast<const hipMemsetParams*>(p)));
  }
  const auto& [dst, pitch, value, element_bytes, width, height] = deref(static_cast<const DriverMemset*>(p));
  return Action::of(hipGraphNodeTypeMemset, &hipGraphNodeParams::memset,
                    {dst, element_bytes, height, pitch, value, width});
}

/// Unlike a stream's copy, a node's cannot call ordinary memory the device's.
Action copying(const Transfer& copy, hipMemcpyKind kind) {
  require(!copy.pageable || kind != hipMemcpyDeviceToDevice);
  Action action = Action::from(copy, kind);
  action.stated_kind = kind;
  return action;
}

Action copying(void* dst, const void* src, size_t bytes, hipMemcpyKind kind) {
  require(dst != src);
  return copying(plan_copy(dst, src, bytes, kind), kind);
}

Action copying_to(const void* symbol, const void* src, size_t bytes, size_t offset, hipMemcpyKind kind) {
  require(symbol != src || !symbol);
  return copying(plan_copy_to_symbol(symbol, src, bytes, offset, kind), kind);
}

Action copying_from(void* dst, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  require(symbol != dst || !symbol);
  return copying(plan_copy_from_symbol(dst, symbol, bytes, offset, kind), kind);
}

void add(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies, size_t count, Action action) {
  require(node && (dependencies || count == 0));
  *node = resolve(graph)->add(std::move(action), {dependencies, count});
}

/// The node lives as long as its graph, which the caller holds.
Node& typed(hipGraphNode_t handle, hipGraphNodeType type) {
  Node& node = *resolve(handle);
  require(node.action.type() == type);
  return node;
}

const hipGraphNodeParams& get(hipGraphNode_t node, hipGraphNodeType type) { return typed(node, type).action.params; }

void set(hipGraphNode_t node, Action action) {
  require(!action.is_memory_node(), hipErrorNotSupported);
  Action& old = typed(node, action.type()).action;
  old.replace_with(std::move(action));
}

void set(hipGraphExec_t exec, hipGraphNode_t node, Action action) { resolve(exec)->replace(node, std::move(action)); }

}  // namespace

hipError_t hipGraphAddNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                           size_t dependency_count, hipGraphNodeParams* params) {
  return api_call([&] {
    add(node, graph, dependencies, dependency_count, Action::from(deref(params)));
    if (params->type == hipGraphNodeTypeMemAlloc) params->alloc.dptr = get(*node, params->type).alloc.dptr;
  });
}

hipError_t hipGraphAddMemAllocNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                   size_t dependency_count, hipMemAllocNodeParams* params) {
  return api_call([&] {
    deref(params).dptr = nullptr;
    const Action action = Action::of(hipGraphNodeTypeMemAlloc, &hipGraphNodeParams::alloc, *params);
    add(node, graph, dependencies, dependency_count, action);
    params->dptr = get(*node, action.type()).alloc.dptr;
  });
}

hipError_t hipGraphAddEmptyNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                size_t dependency_count) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, Action(hipGraphNodeTypeEmpty)); });
}

hipError_t hipGraphNodeSetParams(hipGraphNode_t node, hipGraphNodeParams* params) {
  return api_call([&] { set(node, Action::from(deref(params))); });
}

hipError_t hipGraphExecNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node, hipGraphNodeParams* params) {
  return api_call([&] { set(exec, node, Action::from(deref(params))); });
}

hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                 size_t dependency_count, const hipKernelNodeParams* params) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, action_of(params)); });
}

hipError_t hipGraphKernelNodeSetParams(hipGraphNode_t node, const hipKernelNodeParams* params) {
  return api_call([&] { set(node, action_of(params)); });
}

hipError_t hipGraphExecKernelNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                           const hipKernelNodeParams* params) {
  return api_call([&] { set(exec, node, action_of(params)); });
}

hipError_t hipGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                 size_t dependency_count, const hipMemcpy3DParms* params) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, action_of(params)); });
}

hipError_t hipGraphMemcpyNodeSetParams(hipGraphNode_t node, const hipMemcpy3DParms* params) {
  return api_call([&] { set(node, action_of(params)); });
}

hipError_t hipGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node, hipMemcpy3DParms* params) {
  return api_call([&] { set(exec, node, action_of(params)); });
}

hipError_t hipGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                 size_t dependency_count, const hipMemsetParams* params) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, action_of(params)); });
}

hipError_t hipGraphMemsetNodeSetParams(hipGraphNode_t node, const hipMemsetParams* params) {
  return api_call([&] { set(node, action_of(params)); });
}

hipError_t hipGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node, const hipMemsetParams* params) {
  return api_call([&] { set(exec, node, action_of(params)); });
}

hipError_t hipGraphAddHostNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                               size_t dependency_count, const hipHostNodeParams* params) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, action_of(params)); });
}

hipError_t hipGraphHostNodeSetParams(hipGraphNode_t node, const hipHostNodeParams* params) {
  return api_call([&] { set(node, action_of(params)); });
}

hipError_t hipGraphExecHostNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node, const hipHostNodeParams* params) {
  return api_call([&] { set(exec, node, action_of(params)); });
}

hipError_t hipDrvGraphAddMemcpyNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                    size_t dependency_count, const HIP_MEMCPY3D* params, hipCtx_t) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, action_of(params)); });
}

hipError_t hipDrvGraphMemcpyNodeSetParams(hipGraphNode_t node, const HIP_MEMCPY3D* params) {
  return api_call([&] { set(node, action_of(params)); });
}

hipError_t hipDrvGraphExecMemcpyNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node, const HIP_MEMCPY3D* params,
                                              hipCtx_t) {
  return api_call([&] { set(exec, node, action_of(params)); });
}

hipError_t hipDrvGraphAddMemsetNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                    size_t dependency_count, const hipMemsetParams* params, hipCtx_t) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, driver_memset(params)); });
}

hipError_t hipDrvGraphExecMemsetNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node, const hipMemsetParams* params,
                                              hipCtx_t) {
  return api_call([&] { set(exec, node, driver_memset(params)); });
}

hipError_t hipGraphAddMemcpyNode1D(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                   size_t dependency_count, void* dst, const void* src, size_t bytes,
                                   hipMemcpyKind kind) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, copying(dst, src, bytes, kind)); });
}

hipError_t hipGraphMemcpyNodeSetParams1D(hipGraphNode_t node, void* dst, const void* src, size_t bytes,
                                         hipMemcpyKind kind) {
  return api_call([&] { set(node, copying(dst, src, bytes, kind)); });
}

hipError_t hipGraphExecMemcpyNodeSetParams1D(hipGraphExec_t exec, hipGraphNode_t node, void* dst, const void* src,
                                             size_t bytes, hipMemcpyKind kind) {
  return api_call([&] { set(exec, node, copying(dst, src, bytes, kind)); });
}

hipError_t hipGraphAddMemcpyNodeToSymbol(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                         size_t dependency_count, const void* symbol, const void* src, size_t bytes,
                                         size_t offset, hipMemcpyKind kind) {
  return api_call(
      [&] { add(node, graph, dependencies, dependency_count, copying_to(symbol, src, bytes, offset, kind)); });
}

hipError_t hipGraphMemcpyNodeSetParamsToSymbol(hipGraphNode_t node, const void* symbol, const void* src, size_t bytes,
                                               size_t offset, hipMemcpyKind kind) {
  return api_call([&] { set(node, copying_to(symbol, src, bytes, offset, kind)); });
}

hipError_t hipGraphExecMemcpyNodeSetParamsToSymbol(hipGraphExec_t exec, hipGraphNode_t node, const void* symbol,
                                                   const void* src, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return api_call([&] { set(exec, node, copying_to(symbol, src, bytes, offset, kind)); });
}

hipError_t hipGraphAddMemcpyNodeFromSymbol(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                           size_t dependency_count, void* dst, const void* symbol, size_t bytes,
                                           size_t offset, hipMemcpyKind kind) {
  return api_call(
      [&] { add(node, graph, dependencies, dependency_count, copying_from(dst, symbol, bytes, offset, kind)); });
}

hipError_t hipGraphMemcpyNodeSetParamsFromSymbol(hipGraphNode_t node, void* dst, const void* symbol, size_t bytes,
                                                 size_t offset, hipMemcpyKind kind) {
  return api_call([&] { set(node, copying_from(dst, symbol, bytes, offset, kind)); });
}

hipError_t hipGraphExecMemcpyNodeSetParamsFromSymbol(hipGraphExec_t exec, hipGraphNode_t node, void* dst,
                                                     const void* symbol, size_t bytes, size_t offset,
                                                     hipMemcpyKind kind) {
  return api_call([&] { set(exec, node, copying_from(dst, symbol, bytes, offset, kind)); });
}

hipError_t hipGraphAddEventRecordNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                      size_t dependency_count, hipEvent_t event) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, recording(event)); });
}

hipError_t hipGraphEventRecordNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return api_call([&] { set(node, recording(event)); });
}

hipError_t hipGraphExecEventRecordNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node, hipEvent_t event) {
  return api_call([&] { set(exec, node, recording(event)); });
}

hipError_t hipGraphAddEventWaitNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                    size_t dependency_count, hipEvent_t event) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, awaiting(event)); });
}

hipError_t hipGraphEventWaitNodeSetEvent(hipGraphNode_t node, hipEvent_t event) {
  return api_call([&] { set(node, awaiting(event)); });
}

hipError_t hipGraphExecEventWaitNodeSetEvent(hipGraphExec_t exec, hipGraphNode_t node, hipEvent_t event) {
  return api_call([&] { set(exec, node, awaiting(event)); });
}

hipError_t hipGraphAddChildGraphNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                     size_t dependency_count, hipGraph_t child) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, action_of(child)); });
}

hipError_t hipGraphExecChildGraphNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node, hipGraph_t graph) {
  return api_call([&] { set(exec, node, action_of(graph)); });
}

hipError_t hipGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                  size_t dependency_count, void* pointer) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, freeing(pointer)); });
}

hipError_t hipDrvGraphAddMemFreeNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                     size_t dependency_count, hipDeviceptr_t pointer) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, freeing(pointer)); });
}

hipError_t hipGraphAddBatchMemOpNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                     size_t dependency_count, const hipBatchMemOpNodeParams* params) {
  return api_call([&] { add(node, graph, dependencies, dependency_count, Action::from(deref(params))); });
}

hipError_t hipGraphBatchMemOpNodeSetParams(hipGraphNode_t node, hipBatchMemOpNodeParams* params) {
  return api_call([&] { set(node, Action::from(deref(params))); });
}

hipError_t hipGraphExecBatchMemOpNodeSetParams(hipGraphExec_t exec, hipGraphNode_t node,
                                               const hipBatchMemOpNodeParams* params) {
  return api_call([&] { set(exec, node, Action::from(deref(params))); });
}

hipError_t hipGraphBatchMemOpNodeGetParams(hipGraphNode_t node, hipBatchMemOpNodeParams* params) {
  return api_call([&] { deref(params) = typed(node, hipGraphNodeTypeBatchMemOp).action.batch->params; });
}

hipError_t hipGraphKernelNodeGetParams(hipGraphNode_t node, hipKernelNodeParams* params) {
  return api_call([&] { deref(params) = get(node, hipGraphNodeTypeKernel).kernel; });
}

hipError_t hipGraphMemcpyNodeGetParams(hipGraphNode_t node, hipMemcpy3DParms* params) {
  return api_call([&] { deref(params) = get(node, hipGraphNodeTypeMemcpy).memcpy.copyParams; });
}

hipError_t hipDrvGraphMemcpyNodeGetParams(hipGraphNode_t node, HIP_MEMCPY3D* params) {
  return api_call([&] { deref(params) = typed(node, hipGraphNodeTypeMemcpy).action.driver_copy(); });
}

hipError_t hipGraphMemsetNodeGetParams(hipGraphNode_t node, hipMemsetParams* params) {
  return api_call([&] { deref(params) = get(node, hipGraphNodeTypeMemset).memset; });
}

hipError_t hipGraphHostNodeGetParams(hipGraphNode_t node, hipHostNodeParams* params) {
  return api_call([&] { deref(params) = get(node, hipGraphNodeTypeHost).host; });
}

hipError_t hipGraphChildGraphNodeGetGraph(hipGraphNode_t node, hipGraph_t* graph) {
  return api_call([&] { deref(graph) = get(node, hipGraphNodeTypeGraph).graph.graph; });
}

hipError_t hipGraphEventRecordNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return api_call([&] { deref(event) = get(node, hipGraphNodeTypeEventRecord).eventRecord.event; });
}

hipError_t hipGraphEventWaitNodeGetEvent(hipGraphNode_t node, hipEvent_t* event) {
  return api_call([&] { deref(event) = get(node, hipGraphNodeTypeWaitEvent).eventWait.event; });
}

hipError_t hipGraphMemAllocNodeGetParams(hipGraphNode_t node, hipMemAllocNodeParams* params) {
  return api_call([&] { deref(params) = get(node, hipGraphNodeTypeMemAlloc).alloc; });
}

hipError_t hipGraphMemFreeNodeGetParams(hipGraphNode_t node, void* pointer) {
  return api_call([&] { deref(static_cast<void**>(pointer)) = get(node, hipGraphNodeTypeMemFree).free.dptr; });
}

hipError_t hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                          hipLaunchAttributeValue* value) {
  return api_call([&] {
    Node& kernel = typed(node, hipGraphNodeTypeKernel);
    switch (attribute) {
      case hipLaunchAttributeAccessPolicyWindow: deref(value).accessPolicyWindow = kernel.access_policy; break;
      case hipLaunchAttributeCooperative:
        deref(value).cooperative = deref(kernel.action.launch()).cooperative ? kernel.cooperative : 0;
        break;
      case hipLaunchAttributePriority: deref(value).priority = kernel.priority; break;
      default: fail(hipErrorInvalidValue);
    }
  });
}

hipError_t hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                          const hipLaunchAttributeValue* value) {
  return api_call([&] {
    Node& kernel = typed(node, hipGraphNodeTypeKernel);
    require(value != nullptr);
    switch (attribute) {
      case hipLaunchAttributeAccessPolicyWindow: {
        const hipAccessPolicyWindow& window = value->accessPolicyWindow;
        require(window.hitRatio >= 0 && window.hitRatio <= 1 && window.missProp != hipAccessPropertyPersisting);
        require(window.num_bytes <= kMostPolicyWindowBytes);
        kernel.access_policy = window;
        break;
      }
      case hipLaunchAttributeCooperative:
        deref(kernel.action.launch()).cooperative = value->cooperative != 0;
        kernel.cooperative = value->cooperative;
        break;
      case hipLaunchAttributePriority: kernel.priority = value->priority; break;
      default: fail(hipErrorInvalidValue);
    }
  });
}

hipError_t hipGraphKernelNodeCopyAttributes(hipGraphNode_t src, hipGraphNode_t dst) {
  return api_call([&] {
    Node& from = typed(src, hipGraphNodeTypeKernel);
    Node& to = typed(dst, hipGraphNodeTypeKernel);
    deref(to.action.launch()).cooperative = deref(from.action.launch()).cooperative;
    to.access_policy = from.access_policy;
    to.priority = from.priority;
    to.cooperative = from.cooperative;
  });
}
