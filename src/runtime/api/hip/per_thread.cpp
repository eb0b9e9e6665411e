// Entry points: the _spt twins, which call the plain functions with the thread's own stream in place of the null one.
#include <hip/api/per_thread.h>

#include "runtime/core/thread_state.hpp"

using rukh::runtime::this_thread;

namespace {

hipStream_t own(hipStream_t stream) { return stream ? stream : hipStreamPerThread; }

template <class Function, class... Arguments>
hipError_t in_own_stream(Function function, Arguments... arguments) {
  this_thread.default_stream = hipStreamPerThread;
  const hipError_t status = function(arguments...);
  this_thread.default_stream = nullptr;
  return status;
}

}  // namespace

hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream) { return hipEventRecord(event, own(stream)); }

hipError_t hipGraphLaunch_spt(hipGraphExec_t exec, hipStream_t stream) { return hipGraphLaunch(exec, own(stream)); }

hipError_t hipLaunchCooperativeKernel_spt(const void* stub, dim3 grid, dim3 block, void** arguments,
                                          uint32_t shared_bytes, hipStream_t stream) {
  return hipLaunchCooperativeKernel(stub, grid, block, arguments, shared_bytes, own(stream));
}

hipError_t hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t function, void* data) {
  return hipLaunchHostFunc(own(stream), function, data);
}

hipError_t hipLaunchKernel_spt(const void* stub, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               hipStream_t stream) {
  return hipLaunchKernel(stub, grid, block, arguments, shared_bytes, own(stream));
}

hipError_t hipMemcpy2DAsync_spt(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                                size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, kind, own(stream));
}

hipError_t hipMemcpy2DFromArrayAsync_spt(void* dst, size_t dst_pitch, hipArray_const_t array, size_t x, size_t y,
                                         size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DFromArrayAsync(dst, dst_pitch, array, x, y, width, height, kind, own(stream));
}

hipError_t hipMemcpy2DFromArray_spt(void* dst, size_t dst_pitch, hipArray_const_t array, size_t x, size_t y,
                                    size_t width, size_t height, hipMemcpyKind kind) {
  return in_own_stream(hipMemcpy2DFromArray, dst, dst_pitch, array, x, y, width, height, kind);
}

hipError_t hipMemcpy2DToArrayAsync_spt(hipArray_t array, size_t x, size_t y, const void* src, size_t src_pitch,
                                       size_t width, size_t height, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpy2DToArrayAsync(array, x, y, src, src_pitch, width, height, kind, own(stream));
}

hipError_t hipMemcpy2DToArray_spt(hipArray_t array, size_t x, size_t y, const void* src, size_t src_pitch, size_t width,
                                  size_t height, hipMemcpyKind kind) {
  return in_own_stream(hipMemcpy2DToArray, array, x, y, src, src_pitch, width, height, kind);
}

hipError_t hipMemcpy2D_spt(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                           hipMemcpyKind kind) {
  return in_own_stream(hipMemcpy2D, dst, dst_pitch, src, src_pitch, width, height, kind);
}

hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms* params, hipStream_t stream) {
  return hipMemcpy3DAsync(params, own(stream));
}

hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms* params) { return in_own_stream(hipMemcpy3D, params); }

hipError_t hipMemcpyAsync_spt(void* dst, const void* src, size_t bytes, hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpyAsync(dst, src, bytes, kind, own(stream));
}

hipError_t hipMemcpyFromArray_spt(void* dst, hipArray_const_t array, size_t x, size_t y, size_t bytes,
                                  hipMemcpyKind kind) {
  return in_own_stream(hipMemcpyFromArray, dst, array, x, y, bytes, kind);
}

hipError_t hipMemcpyFromSymbolAsync_spt(void* dst, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                        hipStream_t stream) {
  return hipMemcpyFromSymbolAsync(dst, symbol, bytes, offset, kind, own(stream));
}

hipError_t hipMemcpyFromSymbol_spt(void* dst, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return in_own_stream(hipMemcpyFromSymbol, dst, symbol, bytes, offset, kind);
}

hipError_t hipMemcpyToSymbolAsync_spt(const void* symbol, const void* src, size_t bytes, size_t offset,
                                      hipMemcpyKind kind, hipStream_t stream) {
  return hipMemcpyToSymbolAsync(symbol, src, bytes, offset, kind, own(stream));
}

hipError_t hipMemcpyToSymbol_spt(const void* symbol, const void* src, size_t bytes, size_t offset, hipMemcpyKind kind) {
  return in_own_stream(hipMemcpyToSymbol, symbol, src, bytes, offset, kind);
}

hipError_t hipMemcpy_spt(void* dst, const void* src, size_t bytes, hipMemcpyKind kind) {
  return in_own_stream(hipMemcpy, dst, src, bytes, kind);
}

hipError_t hipMemset2DAsync_spt(void* dst, size_t pitch, int value, size_t width, size_t height, hipStream_t stream) {
  return hipMemset2DAsync(dst, pitch, value, width, height, own(stream));
}

hipError_t hipMemset2D_spt(void* dst, size_t pitch, int value, size_t width, size_t height) {
  return in_own_stream(hipMemset2D, dst, pitch, value, width, height);
}

hipError_t hipMemset3DAsync_spt(hipPitchedPtr pointer, int value, hipExtent extent, hipStream_t stream) {
  return hipMemset3DAsync(pointer, value, extent, own(stream));
}

hipError_t hipMemset3D_spt(hipPitchedPtr pointer, int value, hipExtent extent) {
  return in_own_stream(hipMemset3D, pointer, value, extent);
}

hipError_t hipMemsetAsync_spt(void* dst, int value, size_t bytes, hipStream_t stream) {
  return hipMemsetAsync(dst, value, bytes, own(stream));
}

hipError_t hipMemset_spt(void* dst, int value, size_t bytes) { return in_own_stream(hipMemset, dst, value, bytes); }

hipError_t hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned int flags) {
  return hipStreamAddCallback(own(stream), callback, data, flags);
}

hipError_t hipStreamBeginCapture_spt(hipStream_t stream, hipStreamCaptureMode mode) {
  return hipStreamBeginCapture(own(stream), mode);
}

hipError_t hipStreamEndCapture_spt(hipStream_t stream, hipGraph_t* graph) {
  return hipStreamEndCapture(own(stream), graph);
}

hipError_t hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id) {
  return hipStreamGetCaptureInfo(own(stream), status, id);
}

hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id,
                                          hipGraph_t* graph, const hipGraphNode_t** dependencies, size_t* count) {
  return hipStreamGetCaptureInfo_v2(own(stream), status, id, graph, dependencies, count);
}

hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned int* flags) {
  return hipStreamGetFlags(own(stream), flags);
}

hipError_t hipStreamGetPriority_spt(hipStream_t stream, int* priority) {
  return hipStreamGetPriority(own(stream), priority);
}

hipError_t hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus* status) {
  return hipStreamIsCapturing(own(stream), status);
}

hipError_t hipStreamQuery_spt(hipStream_t stream) { return hipStreamQuery(own(stream)); }

hipError_t hipStreamSynchronize_spt(hipStream_t stream) { return hipStreamSynchronize(own(stream)); }

hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned int flags) {
  return hipStreamWaitEvent(own(stream), event, flags);
}
