// The _spt twins, for which a null stream means hipStreamPerThread. With HIP_API_PER_THREAD_DEFAULT_STREAM, which
// -fgpu-default-stream=per-thread defines, the plain names call them.
#pragma once

#include <hip/api/copy.h>
#include <hip/api/event.h>
#include <hip/api/graph.h>
#include <hip/api/launch.h>
#include <hip/api/stream.h>

__RUKH_BEGIN_API

hipError_t hipEventRecord_spt(hipEvent_t event, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipGraphLaunch_spt(hipGraphExec_t exec, hipStream_t stream);
hipError_t hipLaunchCooperativeKernel_spt(const void* stub, dim3 grid, dim3 block, void** arguments,
                                          uint32_t shared_bytes, hipStream_t stream);
hipError_t hipLaunchHostFunc_spt(hipStream_t stream, hipHostFn_t function, void* data);
hipError_t hipLaunchKernel_spt(const void* stub, dim3 grid, dim3 block, void** arguments,
                               size_t shared_bytes __RUKH_DEFAULT(0), hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpy2DAsync_spt(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                                size_t height, hipMemcpyKind kind, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpy2DFromArrayAsync_spt(void* dst, size_t dst_pitch, hipArray_const_t array, size_t x, size_t y,
                                         size_t width, size_t height, hipMemcpyKind kind,
                                         hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpy2DFromArray_spt(void* dst, size_t dst_pitch, hipArray_const_t array, size_t x, size_t y,
                                    size_t width, size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DToArrayAsync_spt(hipArray_t array, size_t x, size_t y, const void* src, size_t src_pitch,
                                       size_t width, size_t height, hipMemcpyKind kind,
                                       hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpy2DToArray_spt(hipArray_t array, size_t x, size_t y, const void* src, size_t src_pitch, size_t width,
                                  size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2D_spt(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                           hipMemcpyKind kind);
hipError_t hipMemcpy3DAsync_spt(const hipMemcpy3DParms* params, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpy3D_spt(const hipMemcpy3DParms* params);
hipError_t hipMemcpyAsync_spt(void* dst, const void* src, size_t bytes, hipMemcpyKind kind,
                              hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyFromArray_spt(void* dst, hipArray_const_t array, size_t x, size_t y, size_t bytes,
                                  hipMemcpyKind kind);
hipError_t hipMemcpyFromSymbolAsync_spt(void* dst, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                        hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyFromSymbol_spt(void* dst, const void* symbol, size_t bytes, size_t offset __RUKH_DEFAULT(0),
                                   hipMemcpyKind kind __RUKH_DEFAULT(hipMemcpyDeviceToHost));
hipError_t hipMemcpyToSymbolAsync_spt(const void* symbol, const void* src, size_t bytes, size_t offset,
                                      hipMemcpyKind kind, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyToSymbol_spt(const void* symbol, const void* src, size_t bytes, size_t offset __RUKH_DEFAULT(0),
                                 hipMemcpyKind kind __RUKH_DEFAULT(hipMemcpyHostToDevice));
hipError_t hipMemcpy_spt(void* dst, const void* src, size_t bytes, hipMemcpyKind kind);
hipError_t hipMemset2DAsync_spt(void* dst, size_t pitch, int value, size_t width, size_t height,
                                hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemset2D_spt(void* dst, size_t pitch, int value, size_t width, size_t height);
hipError_t hipMemset3DAsync_spt(hipPitchedPtr pointer, int value, hipExtent extent,
                                hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemset3D_spt(hipPitchedPtr pointer, int value, hipExtent extent);
hipError_t hipMemsetAsync_spt(void* dst, int value, size_t bytes, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemset_spt(void* dst, int value, size_t bytes);
hipError_t hipStreamAddCallback_spt(hipStream_t stream, hipStreamCallback_t callback, void* data, unsigned int flags);
hipError_t hipStreamBeginCapture_spt(hipStream_t stream, hipStreamCaptureMode mode);
hipError_t hipStreamEndCapture_spt(hipStream_t stream, hipGraph_t* graph);
hipError_t hipStreamGetCaptureInfo_spt(hipStream_t stream, hipStreamCaptureStatus* status, unsigned long long* id);
hipError_t hipStreamGetCaptureInfo_v2_spt(hipStream_t stream, hipStreamCaptureStatus* status,
                                          unsigned long long* id __RUKH_DEFAULT(0), hipGraph_t* graph __RUKH_DEFAULT(0),
                                          const hipGraphNode_t** dependencies __RUKH_DEFAULT(0),
                                          size_t* count __RUKH_DEFAULT(0));
hipError_t hipStreamGetFlags_spt(hipStream_t stream, unsigned int* flags);
hipError_t hipStreamGetPriority_spt(hipStream_t stream, int* priority);
hipError_t hipStreamIsCapturing_spt(hipStream_t stream, hipStreamCaptureStatus* status);
hipError_t hipStreamQuery_spt(hipStream_t stream);
hipError_t hipStreamSynchronize_spt(hipStream_t stream);
hipError_t hipStreamWaitEvent_spt(hipStream_t stream, hipEvent_t event, unsigned int flags __RUKH_DEFAULT(0));

__RUKH_END_API

#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
#define hipEventRecord hipEventRecord_spt
#define hipGraphLaunch hipGraphLaunch_spt
#define hipLaunchCooperativeKernel hipLaunchCooperativeKernel_spt
#define hipLaunchHostFunc hipLaunchHostFunc_spt
#define hipLaunchKernel hipLaunchKernel_spt
#define hipMemcpy2DAsync hipMemcpy2DAsync_spt
#define hipMemcpy2DFromArrayAsync hipMemcpy2DFromArrayAsync_spt
#define hipMemcpy2DFromArray hipMemcpy2DFromArray_spt
#define hipMemcpy2DToArrayAsync hipMemcpy2DToArrayAsync_spt
#define hipMemcpy2DToArray hipMemcpy2DToArray_spt
#define hipMemcpy2D hipMemcpy2D_spt
#define hipMemcpy3DAsync hipMemcpy3DAsync_spt
#define hipMemcpy3D hipMemcpy3D_spt
#define hipMemcpyAsync hipMemcpyAsync_spt
#define hipMemcpyFromArray hipMemcpyFromArray_spt
#define hipMemcpyFromSymbolAsync hipMemcpyFromSymbolAsync_spt
#define hipMemcpyFromSymbol hipMemcpyFromSymbol_spt
#define hipMemcpyToSymbolAsync hipMemcpyToSymbolAsync_spt
#define hipMemcpyToSymbol hipMemcpyToSymbol_spt
#define hipMemcpy hipMemcpy_spt
#define hipMemset2DAsync hipMemset2DAsync_spt
#define hipMemset2D hipMemset2D_spt
#define hipMemset3DAsync hipMemset3DAsync_spt
#define hipMemset3D hipMemset3D_spt
#define hipMemsetAsync hipMemsetAsync_spt
#define hipMemset hipMemset_spt
#define hipStreamAddCallback hipStreamAddCallback_spt
#define hipStreamBeginCapture hipStreamBeginCapture_spt
#define hipStreamEndCapture hipStreamEndCapture_spt
#define hipStreamGetCaptureInfo hipStreamGetCaptureInfo_spt
#define hipStreamGetCaptureInfo_v2 hipStreamGetCaptureInfo_v2_spt
#define hipStreamGetFlags hipStreamGetFlags_spt
#define hipStreamGetPriority hipStreamGetPriority_spt
#define hipStreamIsCapturing hipStreamIsCapturing_spt
#define hipStreamQuery hipStreamQuery_spt
#define hipStreamSynchronize hipStreamSynchronize_spt
#define hipStreamWaitEvent hipStreamWaitEvent_spt
#endif
