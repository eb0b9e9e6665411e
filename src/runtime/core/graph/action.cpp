// From each type of node's parameters to work, and from captured work back to parameters.
#include "runtime/core/graph/action.hpp"

#include "runtime/core/graph/graph.hpp"
#include "runtime/core/graph/graph_memory.hpp"
#include "runtime/core/launch.hpp"
#include "runtime/core/memory.hpp"

namespace rukh::runtime {
namespace {

Action kernel_action(const hipKernelNodeParams& given) {
  require(given.func != nullptr);
  const KernelRef by_handle = Functions::find(given.func);
  const KernelRef kernel = by_handle ? by_handle : find_kernel(given.func);
  const PreparedLaunch prepared(*kernel, current_device(), {given.gridDim, given.blockDim, given.sharedMemBytes},
                                {given.kernelParams, given.extra});
  Action action = Action::from(kernel, prepared.launch);
  action.params.kernel.func = given.func;
  return action;
}

Action fill_action(const hipMemsetParams& given) {
  const std::uint32_t element = given.elementSize;
  require((element == 1 || element == 2 || element == 4) && given.width > 0 && given.height > 0);
  const std::uint32_t value = given.value & (UINT32_MAX >> (32 - 8 * element));
  Action action(hipGraphNodeTypeMemset);
  action.work = plan_fill({static_cast<std::byte*>(given.dst), given.pitch},
                          {multiply(given.width, element), given.height}, value, element)
                    .work;
  action.params.memset = given;
  return action;
}

hipPitchedPtr pitched(const device::Pitched& place, const device::Box& box) {
  if (box.rows() == 1) return {place.start, box.width, box.width, 1};
  return {place.start, place.pitch, box.width, box.depth == 1 ? box.height : place.slice / place.pitch};
}

hipMemcpy3DParms parameters_of(const device::Copy& copy, hipMemcpyKind kind) {
  const auto& [dst, src, box] = copy;
  return {nullptr, {}, pitched(src, box), nullptr, {}, pitched(dst, box), {box.width, box.height, box.depth}, kind};
}

device::Work work_of(const hipStreamBatchMemOpParams& given) {
  const auto& word = given.waitValue;
  switch (given.operation) {
    case hipStreamMemOpWaitValue32: return plan_wait(word.address, 4, word.value, word.flags, UINT32_MAX);
    case hipStreamMemOpWaitValue64: return plan_wait(word.address, 8, word.value64, word.flags, UINT64_MAX);
    case hipStreamMemOpWriteValue32: return plan_write(word.address, 4, word.value);
    case hipStreamMemOpWriteValue64: return plan_write(word.address, 8, word.value64);
    default: fail(hipErrorInvalidValue);
  }
}

}  // namespace

Action Action::from(const hipGraphNodeParams& params) {
  if (params.type == hipGraphNodeTypeKernel) return kernel_action(params.kernel);
  if (params.type == hipGraphNodeTypeMemset) return fill_action(params.memset);
  Action action(params.type);
  action.params = params;
  action.may_wait = params.type == hipGraphNodeTypeHost || params.type == hipGraphNodeTypeWaitEvent;
  switch (params.type) {
    case hipGraphNodeTypeMemcpy: {
      Transfer copy = plan_copy(params.memcpy.copyParams);
      action.work = std::move(copy.work);
      action.pageable = copy.pageable;
      action.to_pageable = copy.to_pageable;
      action.stated_kind = params.memcpy.copyParams.kind;
      break;
    }
    case hipGraphNodeTypeHost:
      require(params.host.fn != nullptr);
      action.work = make_callback([host = params.host] { host.fn(host.userData); });
      break;
    case hipGraphNodeTypeGraph:
      action.child = resolve(params.graph.graph)->embed();
      action.params.graph.graph = action.child->handle();
      break;
    case hipGraphNodeTypeEventRecord: action.event = Events::get(params.eventRecord.event, hipErrorInvalidValue); break;
    case hipGraphNodeTypeWaitEvent: action.event = Events::get(params.eventWait.event, hipErrorInvalidValue); break;
    case hipGraphNodeTypeMemAlloc:
      require(params.alloc.bytesize > 0 && params.alloc.poolProps.allocType == hipMemAllocationTypePinned);
      require(params.alloc.accessDescs || params.alloc.accessDescCount == 0);
      break;
    case hipGraphNodeTypeMemFree: action.memory = GraphMemory::find(params.free.dptr); break;
    case hipGraphNodeTypeEmpty: break;
    case hipGraphNodeTypeExtSemaphoreSignal:
    case hipGraphNodeTypeExtSemaphoreWait: fail(hipErrorNotSupported);
    default: fail(hipErrorInvalidValue);
  }
  return action;
}

Action Action::from(const HIP_MEMCPY3D& copy) {
  Action action = from(plan_copy(copy), hipMemcpyDefault);
  action.given_driver_copy = std::make_shared<HIP_MEMCPY3D>(copy);
  return action;
}

Action Action::from(const hipBatchMemOpNodeParams& params) {
  require(params.paramArray && params.count > 0 && params.count <= 256 && params.flags == 0);
  auto batch = std::make_shared<Batch>(Batch{params, {params.paramArray, params.paramArray + params.count}, {}});
  batch->params.paramArray = batch->operations.data();
  for (const hipStreamBatchMemOpParams& operation : batch->operations) batch->work.push_back(work_of(operation));
  Action action(hipGraphNodeTypeBatchMemOp);
  action.batch = std::move(batch);
  action.may_wait = true;
  return action;
}

Action Action::from(const Transfer& copy, hipMemcpyKind kind) {
  require(copy.work.has_value());
  Action action(hipGraphNodeTypeMemcpy);
  action.work = copy.work;
  action.pageable = copy.pageable;
  action.to_pageable = copy.to_pageable;
  action.params.memcpy = {0, {}, parameters_of(std::get<device::Copy>(*copy.work), kind)};
  return action;
}

Action Action::from(const KernelRef& kernel, const device::Launch& launch) {
  auto call = std::make_shared<KernelCall>();
  call->kernel = kernel;
  call->packed.assign(launch.arguments.begin(), launch.arguments.end());
  Action action(hipGraphNodeTypeKernel);
  if (const image::Kernel* image = kernel->image()) {
    action.may_wait = image->flags & image::kMayWait;
    for (const image::Argument& argument : std::span(image->arguments, image->argument_count)) {
      call->addresses.push_back(call->packed.data() + argument.offset);
    }
  }
  action.work = launch;
  std::get<device::Launch>(*action.work).arguments = call->packed;
  void* function = kernel->stub() ? const_cast<void*>(kernel->stub()) : Program::handle_of(kernel);
  action.params.kernel = {launch.block, nullptr, function, launch.grid, call->addresses.data(), launch.shared_bytes};
  action.call = std::move(call);
  return action;
}

Action Action::from(device::Work work) {
  if (const auto* copy = std::get_if<device::Copy>(&work)) {
    return from(plan_copy(copy->dst, copy->src, copy->box, hipMemcpyDefault), hipMemcpyDefault);
  }
  Action action(std::holds_alternative<device::Callback>(work) ? hipGraphNodeTypeHost : hipGraphNodeTypeKernel);
  if (const auto* fill = std::get_if<device::Fill>(&work)) {
    action.params.type = hipGraphNodeTypeMemset;
    action.params.memset = {fill->dst.start, fill->element_bytes, fill->box.height,
                            fill->dst.pitch, fill->value,         fill->box.width / fill->element_bytes};
  }
  action.may_wait = action.type() == hipGraphNodeTypeHost || std::holds_alternative<device::WaitValue>(work);
  action.work = std::move(work);
  return action;
}

void Action::replace_with(Action newer) {
  if (launch() && newer.launch()) newer.launch()->cooperative = launch()->cooperative;
  *this = std::move(newer);
}

bool Action::can_become(const Action& newer) const {
  if (type() != hipGraphNodeTypeMemset) return !stated_kind || !newer.stated_kind || stated_kind == newer.stated_kind;
  const hipMemsetParams& was = params.memset;
  const hipMemsetParams& now = newer.params.memset;
  return was.height == 1 || (was.height == now.height && was.width * was.elementSize == now.width * now.elementSize);
}

HIP_MEMCPY3D Action::driver_copy() const {
  if (given_driver_copy) return *given_driver_copy;
  if (!work) return {};
  const hipMemcpy3DParms p = parameters_of(std::get<device::Copy>(*work), hipMemcpyDefault);
  return {0,
          0,
          0,
          0,
          hipMemoryTypeUnified,
          nullptr,
          p.srcPtr.ptr,
          nullptr,
          p.srcPtr.pitch,
          p.srcPtr.ysize,
          0,
          0,
          0,
          0,
          hipMemoryTypeUnified,
          nullptr,
          p.dstPtr.ptr,
          nullptr,
          p.dstPtr.pitch,
          p.dstPtr.ysize,
          p.extent.width,
          p.extent.height,
          p.extent.depth};
}

void Action::run(Stream& stream) const {
  if (call) {
    require(call->kernel->loaded(), hipErrorInvalidDeviceFunction);
    stream.launch(call->kernel, std::get<device::Launch>(*work));
  } else if (work) {
    // NVIDIA's driver may read ordinary memory at once, before the nodes that write it have run.
    if (pageable && !stream.device().is_cpu() && !stream.capturing()) stream.synchronize();
    stream.submit(device::Work(*work));
  } else if (batch) {
    for (const device::Work& one : batch->work) stream.submit(device::Work(one));
  } else if (bundled) {
    for (const KernelRef& kernel : bundled->kernels) require(kernel->loaded(), hipErrorInvalidDeviceFunction);
    stream.replay(*bundled->bundle);
  } else if (event) {
    type() == hipGraphNodeTypeEventRecord ? event->record(stream) : event->hold(stream);
  } else if (memory) {
    require(!stream.capturing(), hipErrorStreamCaptureUnsupported);
    type() == hipGraphNodeTypeMemAlloc ? memory->hand_out() : memory->take_back(&stream);
  }
}

}  // namespace rukh::runtime
