// Entry points: whole graphs, their launch and capture, and user objects.
#include <hip/api/graph.h>

#include <algorithm>
#include <bit>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/deferred.hpp"
#include "runtime/core/graph/executable.hpp"
#include "runtime/core/graph/recording.hpp"
#include "runtime/core/reclaimable_block.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

using capture::NodeList;

constexpr unsigned long long kInstantiateFlags =
    hipGraphInstantiateFlagAutoFreeOnLaunch | hipGraphInstantiateFlagUseNodePriority;

NodeList list_of(const hipGraphNode_t* nodes, size_t count) {
  require(nodes || count == 0);
  return {nodes, count};
}

/// With no array, gives the number of nodes. Otherwise fills the array's `*count` places, the spare ones with null.
void copy_out(NodeList nodes, hipGraphNode_t* array, size_t* count) {
  const size_t room = array ? deref(count) : nodes.size();
  for (size_t i = 0; array && i < room; ++i) array[i] = i < nodes.size() ? nodes[i] : nullptr;
  deref(count) = std::min(room, nodes.size());
}

std::vector<Graph::Edge> edges_of(NodeList from, NodeList to) {
  std::vector<Graph::Edge> edges;
  std::ranges::transform(from, to, std::back_inserter(edges),
                         [](hipGraphNode_t first, hipGraphNode_t second) { return Graph::Edge{first, second}; });
  return edges;
}

std::atomic<std::uint64_t>& memory_figure(int device, hipGraphMemAttributeType attribute) {
  Usage& usage = ReclaimableBlock::usage(device_at(device));
  switch (attribute) {
    case hipGraphMemAttrUsedMemCurrent: return usage.used.current;
    case hipGraphMemAttrUsedMemHigh: return usage.used.highest;
    case hipGraphMemAttrReservedMemCurrent: return usage.reserved.current;
    case hipGraphMemAttrReservedMemHigh: return usage.reserved.highest;
    default: fail(hipErrorInvalidValue);
  }
}

}  // namespace

hipError_t hipGraphCreate(hipGraph_t* graph, unsigned int flags) {
  return api_call([&] {
    require(graph && flags == 0);
    *graph = Graph::create()->handle();
  });
}

hipError_t hipGraphDestroy(hipGraph_t graph) {
  return api_call([&] {
    require(graph != nullptr);
    const auto found = Graphs::get(graph, hipErrorIllegalState);
    require(!found->embedded && !capture::is_building(graph), hipErrorIllegalState);
    Graphs::remove(graph);
  });
}

hipError_t hipGraphClone(hipGraph_t* clone, hipGraph_t original) {
  return api_call([&] {
    require(clone != nullptr);
    *clone = resolve(original)->clone()->handle();
  });
}

hipError_t hipGraphNodeFindInClone(hipGraphNode_t* found, hipGraphNode_t original, hipGraph_t clone) {
  return api_call([&] { deref(found) = resolve(clone)->twin_of(original); });
}

hipError_t hipGraphDestroyNode(hipGraphNode_t node) {
  return api_call([&] {
    const auto found = resolve(node);
    require(!found->action.memory, hipErrorNotSupported);
    found->graph->remove(node);
  });
}

hipError_t hipGraphNodeGetType(hipGraphNode_t node, hipGraphNodeType* type) {
  return api_call([&] { deref(type) = resolve(node)->action.type(); });
}

hipError_t hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                   size_t count) {
  return api_call([&] { resolve(graph)->connect(edges_of(list_of(from, count), list_of(to, count))); });
}

hipError_t hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from, const hipGraphNode_t* to,
                                      size_t count) {
  return api_call([&] { resolve(graph)->disconnect(edges_of(list_of(from, count), list_of(to, count))); });
}

hipError_t hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to, size_t* count) {
  return api_call([&] {
    require(!from == !to);
    std::vector<hipGraphNode_t> sources;
    std::vector<hipGraphNode_t> targets;
    const auto found = resolve(graph);
    for (const auto& [source, target] : found->edges()) {
      sources.push_back(source);
      targets.push_back(target);
    }
    size_t room = deref(count);
    copy_out(sources, from, &room);
    copy_out(targets, to, count);
  });
}

hipError_t hipGraphGetNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return api_call([&] { copy_out(resolve(graph)->nodes(), nodes, count); });
}

hipError_t hipGraphGetRootNodes(hipGraph_t graph, hipGraphNode_t* nodes, size_t* count) {
  return api_call([&] {
    const auto found = resolve(graph);
    std::vector<hipGraphNode_t> roots = found->nodes();
    std::erase_if(roots, [&](hipGraphNode_t node) { return !found->dependencies(node).empty(); });
    copy_out(roots, nodes, count);
  });
}

hipError_t hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count) {
  return api_call([&] { copy_out(resolve(node)->graph->dependencies(node), nodes, count); });
}

hipError_t hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count) {
  return api_call([&] { copy_out(resolve(node)->graph->dependents(node), nodes, count); });
}

hipError_t hipGraphDebugDotPrint(hipGraph_t graph, const char* path, unsigned int) {
  return api_call([&] { resolve(graph)->print_dot(&deref(path)); });
}

hipError_t hipGraphInstantiate(hipGraphExec_t* exec, hipGraph_t graph, hipGraphNode_t* error_node, char* log,
                               size_t log_bytes) {
  if (error_node) *error_node = nullptr;
  if (log && log_bytes > 0) *log = '\0';
  return hipGraphInstantiateWithFlags(exec, graph, 0);
}

hipError_t hipGraphInstantiateWithFlags(hipGraphExec_t* exec, hipGraph_t graph, unsigned long long flags) {
  return api_call([&] {
    require(exec && (flags & ~kInstantiateFlags) == 0);
    *exec = instantiate(*resolve(graph), flags);
  });
}

hipError_t hipGraphInstantiateWithParams(hipGraphExec_t* exec, hipGraph_t graph, hipGraphInstantiateParams* params) {
  return api_call([&] {
    require(exec && params);
    params->errNode_out = nullptr;
    params->result_out = hipGraphInstantiateError;
    require(std::popcount(params->flags) <= 1);  // ROCm takes no combination here
    require((params->flags & ~(kInstantiateFlags | hipGraphInstantiateFlagUpload)) == 0);
    *exec = instantiate(*resolve(graph), params->flags);
    params->result_out = hipGraphInstantiateSuccess;
  });
}

hipError_t hipGraphLaunch(hipGraphExec_t exec, hipStream_t stream) {
  return api_call([&] { resolve(exec)->launch(*resolve(stream)); });
}

// Instantiation has already loaded every kernel, which is all that there is to upload.
hipError_t hipGraphUpload(hipGraphExec_t exec, hipStream_t stream) {
  return api_call([&] {
    resolve(exec);
    resolve(stream);
  });
}

hipError_t hipGraphExecDestroy(hipGraphExec_t exec) {
  return api_call([&] { require(Executables::remove(exec) != nullptr); });
}

hipError_t hipGraphExecGetFlags(hipGraphExec_t exec, unsigned long long* flags) {
  return api_call([&] { deref(flags) = resolve(exec)->flags(); });
}

hipError_t hipGraphExecUpdate(hipGraphExec_t exec, hipGraph_t graph, hipGraphNode_t* error_node,
                              hipGraphExecUpdateResult* result) {
  return api_call([&] {
    require(error_node && result);
    const Sequence::Mismatch mismatch = resolve(exec)->update(*resolve(graph));
    *error_node = mismatch.node;
    *result = mismatch.result;
    require(mismatch.result == hipGraphExecUpdateSuccess, hipErrorGraphExecUpdateFailure);
  });
}

hipError_t hipGraphNodeGetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned int* enabled) {
  return api_call([&] { deref(enabled) = resolve(exec)->enabled(node); });
}

hipError_t hipGraphNodeSetEnabled(hipGraphExec_t exec, hipGraphNode_t node, unsigned int enabled) {
  return api_call([&] { resolve(exec)->enable(node, enabled != 0); });
}

hipError_t hipStreamBeginCapture(hipStream_t stream, hipStreamCaptureMode mode) {
  return api_call([&] { begin_capture(*resolve(stream), mode, nullptr, {}); });
}

hipError_t hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph, const hipGraphNode_t* dependencies,
                                        const hipGraphEdgeData* edges, size_t dependency_count,
                                        hipStreamCaptureMode mode) {
  return api_call([&] {
    require(!edges, hipErrorNotSupported);
    begin_capture(*resolve(stream), mode, resolve(graph), list_of(dependencies, dependency_count));
  });
}

hipError_t hipStreamEndCapture(hipStream_t stream, hipGraph_t* graph) {
  return api_call([&] {
    deref(graph) = nullptr;
    *graph = capture::end(*resolve(stream));
  });
}

hipError_t hipStreamIsCapturing(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamGetCaptureInfo_v2(stream, status);
}

hipError_t hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id) {
  return hipStreamGetCaptureInfo_v2(stream, status, id);
}

hipError_t hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id,
                                      hipGraph_t* graph, const hipGraphNode_t** dependencies, size_t* count) {
  return api_call([&] {
    require(status != nullptr);
    const capture::Info info = capture::info(*resolve(stream));
    *status = info.status;
    if (info.status != hipStreamCaptureStatusActive) return;
    if (id) *id = info.id;
    if (graph) *graph = info.graph;
    if (dependencies) *dependencies = info.dependencies.data();
    if (count) *count = info.dependencies.size();
  });
}

hipError_t hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* dependencies, size_t count,
                                              unsigned int flags) {
  return api_call([&] {
    require(flags <= hipStreamSetCaptureDependencies);
    capture::update_dependencies(*resolve(stream), list_of(dependencies, count),
                                 flags == hipStreamSetCaptureDependencies);
  });
}

hipError_t hipThreadExchangeStreamCaptureMode(hipStreamCaptureMode* mode) {
  return api_call([&] {
    require(static_cast<unsigned>(deref(mode)) <= hipStreamCaptureModeRelaxed);
    std::swap(*mode, this_thread.capture_mode);
  });
}

hipError_t hipUserObjectCreate(hipUserObject_t* object, void* data, hipHostFn_t destroy, unsigned int count,
                               unsigned int flags) {
  return api_call([&] {
    require(object && flags == hipUserObjectNoDestructorSync);
    *object = create_user_object(destroy, data, count);
  });
}

hipError_t hipUserObjectRetain(hipUserObject_t object, unsigned int count) {
  return api_call([&] { change_references(object, count, 1); });
}

hipError_t hipUserObjectRelease(hipUserObject_t object, unsigned int count) {
  return api_call([&] { change_references(object, count, -1); });
}

hipError_t hipGraphRetainUserObject(hipGraph_t graph, hipUserObject_t object, unsigned int count, unsigned int flags) {
  return api_call([&] {
    const auto owner = resolve(graph);
    require(flags == 0 || flags == hipGraphUserObjectMove);
    owner->retain(object, count, flags == hipGraphUserObjectMove);
  });
}

hipError_t hipGraphReleaseUserObject(hipGraph_t graph, hipUserObject_t object, unsigned int count) {
  return api_call([&] { resolve(graph)->release(object, count); });
}

hipError_t hipDeviceGetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void* value) {
  return api_call([&] { deref(static_cast<std::uint64_t*>(value)) = memory_figure(device, attribute); });
}

hipError_t hipDeviceSetGraphMemAttribute(int device, hipGraphMemAttributeType attribute, void* value) {
  return api_call([&] {
    std::atomic<std::uint64_t>& figure = memory_figure(device, attribute);
    require(attribute == hipGraphMemAttrUsedMemHigh || attribute == hipGraphMemAttrReservedMemHigh);
    require(deref(static_cast<std::uint64_t*>(value)) == 0);
    figure = 0;
  });
}

// A node's memory goes back to the device with the last graph that names it, once its launches are complete.
hipError_t hipDeviceGraphMemTrim(int device) {
  return api_call([&] {
    const Device& chosen = device_at(device);
    finish_deferred();
    ReclaimableBlock::trim(chosen);
  });
}
