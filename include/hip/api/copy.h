// Copies and fills. A copy takes its direction from the addresses. Pitches, widths and x offsets are in bytes.
#pragma once

#include <hip/api/base.h>
#include <hip/api/memory_types.h>
#include <hip/api/pool.h>

typedef struct hipMemcpy3DPeerParms {
  hipArray_t srcArray;
  hipPos srcPos;
  hipPitchedPtr srcPtr;
  int srcDevice;
  hipArray_t dstArray;
  hipPos dstPos;
  hipPitchedPtr dstPtr;
  int dstDevice;
  hipExtent extent;
} hipMemcpy3DPeerParms;

typedef enum hipMemcpyFlags {
  hipMemcpyFlagDefault = 0,
  hipMemcpyFlagPreferOverlapWithCompute = 1,
} hipMemcpyFlags;

typedef enum hipMemcpySrcAccessOrder {
  hipMemcpySrcAccessOrderInvalid = 0,
  hipMemcpySrcAccessOrderStream = 1,
  hipMemcpySrcAccessOrderDuringApiCall = 2,
  hipMemcpySrcAccessOrderAny = 3,
  hipMemcpySrcAccessOrderMax = 0x7fffffff,
} hipMemcpySrcAccessOrder;

typedef struct hipMemcpyAttributes {
  hipMemcpySrcAccessOrder srcAccessOrder;
  hipMemLocation srcLocHint;
  hipMemLocation dstLocHint;
  unsigned int flags;
} hipMemcpyAttributes;

__RUKH_BEGIN_API

hipError_t hipMemcpy(void* dst, const void* src, size_t bytes, hipMemcpyKind kind);
hipError_t hipMemcpyAsync(void* dst, const void* src, size_t bytes, hipMemcpyKind kind,
                          hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyDtoD(hipDeviceptr_t dst, hipDeviceptr_t src, size_t bytes);
hipError_t hipMemcpyDtoDAsync(hipDeviceptr_t dst, hipDeviceptr_t src, size_t bytes,
                              hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyDtoH(void* dst, hipDeviceptr_t src, size_t bytes);
hipError_t hipMemcpyDtoHAsync(void* dst, hipDeviceptr_t src, size_t bytes, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyHtoD(hipDeviceptr_t dst, __RUKH_CONST_SINCE_7 void* src, size_t bytes);
hipError_t hipMemcpyHtoDAsync(hipDeviceptr_t dst, __RUKH_CONST_SINCE_7 void* src, size_t bytes,
                              hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyWithStream(void* dst, const void* src, size_t bytes, hipMemcpyKind kind, hipStream_t stream);
hipError_t hipMemcpyPeer(void* dst, int dst_device, const void* src, int src_device, size_t bytes);
hipError_t hipMemcpyPeerAsync(void* dst, int dst_device, const void* src, int src_device, size_t bytes,
                              hipStream_t stream __RUKH_DEFAULT(0));

// __device__, __constant__ and __managed__ variables.
hipError_t hipMemcpyToSymbol(const void* symbol, const void* src, size_t bytes, size_t offset __RUKH_DEFAULT(0),
                             hipMemcpyKind kind __RUKH_DEFAULT(hipMemcpyHostToDevice));
hipError_t hipMemcpyToSymbolAsync(const void* symbol, const void* src, size_t bytes, size_t offset, hipMemcpyKind kind,
                                  hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyFromSymbol(void* dst, const void* symbol, size_t bytes, size_t offset __RUKH_DEFAULT(0),
                               hipMemcpyKind kind __RUKH_DEFAULT(hipMemcpyDeviceToHost));
hipError_t hipMemcpyFromSymbolAsync(void* dst, const void* symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                    hipStream_t stream __RUKH_DEFAULT(0));

// Two and three dimensions.
hipError_t hipMemcpy2D(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                       hipMemcpyKind kind);
hipError_t hipMemcpy2DAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height,
                            hipMemcpyKind kind, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyParam2D(const hip_Memcpy2D* params);
hipError_t hipMemcpyParam2DAsync(const hip_Memcpy2D* params, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipDrvMemcpy2DUnaligned(const hip_Memcpy2D* params);
hipError_t hipDrvMemcpy3D(const HIP_MEMCPY3D* params);
hipError_t hipDrvMemcpy3DAsync(const HIP_MEMCPY3D* params, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpy3D(const hipMemcpy3DParms* params);
hipError_t hipMemcpy3DAsync(const hipMemcpy3DParms* params, hipStream_t stream __RUKH_DEFAULT(0));

// Arrays.
hipError_t hipMemcpy2DToArray(hipArray_t array, size_t x, size_t y, const void* src, size_t src_pitch, size_t width,
                              size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DToArrayAsync(hipArray_t array, size_t x, size_t y, const void* src, size_t src_pitch,
                                   size_t width, size_t height, hipMemcpyKind kind,
                                   hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpy2DFromArray(void* dst, size_t dst_pitch, hipArray_const_t array, size_t x, size_t y, size_t width,
                                size_t height, hipMemcpyKind kind);
hipError_t hipMemcpy2DFromArrayAsync(void* dst, size_t dst_pitch, hipArray_const_t array, size_t x, size_t y,
                                     size_t width, size_t height, hipMemcpyKind kind,
                                     hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpy2DArrayToArray(hipArray_t dst, size_t dst_x, size_t dst_y, hipArray_const_t src, size_t src_x,
                                   size_t src_y, size_t width, size_t height, hipMemcpyKind kind);
hipError_t hipMemcpyToArray(hipArray_t array, size_t x, size_t y, const void* src, size_t bytes, hipMemcpyKind kind);
hipError_t hipMemcpyFromArray(void* dst, hipArray_const_t array, size_t x, size_t y, size_t bytes, hipMemcpyKind kind);
hipError_t hipMemcpyAtoA(hipArray_t dst, size_t dst_offset, hipArray_t src, size_t src_offset, size_t bytes);
hipError_t hipMemcpyAtoD(hipDeviceptr_t dst, hipArray_t array, size_t offset, size_t bytes);
hipError_t hipMemcpyAtoH(void* dst, hipArray_t array, size_t offset, size_t bytes);
hipError_t hipMemcpyAtoHAsync(void* dst, hipArray_t array, size_t offset, size_t bytes,
                              hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemcpyDtoA(hipArray_t array, size_t offset, hipDeviceptr_t src, size_t bytes);
hipError_t hipMemcpyHtoA(hipArray_t array, size_t offset, const void* src, size_t bytes);
hipError_t hipMemcpyHtoAAsync(hipArray_t array, size_t offset, const void* src, size_t bytes,
                              hipStream_t stream __RUKH_DEFAULT(0));

// Fills.
hipError_t hipMemset(void* dst, int value, size_t bytes);
hipError_t hipMemsetAsync(void* dst, int value, size_t bytes, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemsetD16(hipDeviceptr_t dst, unsigned short value, size_t count);
hipError_t hipMemsetD16Async(hipDeviceptr_t dst, unsigned short value, size_t count,
                             hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemsetD32(hipDeviceptr_t dst, int value, size_t count);
hipError_t hipMemsetD32Async(hipDeviceptr_t dst, int value, size_t count, hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemsetD8(hipDeviceptr_t dst, unsigned char value, size_t count);
hipError_t hipMemsetD8Async(hipDeviceptr_t dst, unsigned char value, size_t count,
                            hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemset2D(void* dst, size_t pitch, int value, size_t width, size_t height);
hipError_t hipMemset2DAsync(void* dst, size_t pitch, int value, size_t width, size_t height,
                            hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemset3D(hipPitchedPtr pointer, int value, hipExtent extent);
hipError_t hipMemset3DAsync(hipPitchedPtr pointer, int value, hipExtent extent, hipStream_t stream __RUKH_DEFAULT(0));

hipError_t hipMemcpy3DPeer(hipMemcpy3DPeerParms* params);
hipError_t hipMemcpy3DPeerAsync(hipMemcpy3DPeerParms* params, hipStream_t stream __RUKH_DEFAULT(0));

/// `attributes[i]` holds for the copies from `firsts[i]` on. If a copy is refused, none is made.
hipError_t hipMemcpyBatchAsync(void** dsts, void** srcs, size_t* sizes, size_t count, hipMemcpyAttributes* attributes,
                               size_t* firsts, size_t attribute_count, size_t* refused,
                               hipStream_t stream __RUKH_DEFAULT(0));

// As in ROCm, and unlike CUDA, these count their width in bytes.
hipError_t hipMemsetD2D8(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width, size_t height);
hipError_t hipMemsetD2D8Async(hipDeviceptr_t dst, size_t pitch, unsigned char value, size_t width, size_t height,
                              hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemsetD2D16(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width, size_t height);
hipError_t hipMemsetD2D16Async(hipDeviceptr_t dst, size_t pitch, unsigned short value, size_t width, size_t height,
                               hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMemsetD2D32(hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width, size_t height);
hipError_t hipMemsetD2D32Async(hipDeviceptr_t dst, size_t pitch, unsigned int value, size_t width, size_t height,
                               hipStream_t stream __RUKH_DEFAULT(0));

__RUKH_END_API
