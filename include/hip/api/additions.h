// The functions that only ROCm 7's root has, with their types. Execution contexts have a file of their own.
#pragma once

#include <hip/api/array.h>
#include <hip/api/copy.h>
#include <hip/api/device.h>
#include <hip/api/launch.h>
#include <hip/api/library.h>
#include <hip/api/pool.h>

typedef enum hipMemcpy3DOperandType {
  hipMemcpyOperandTypePointer = 1,
  hipMemcpyOperandTypeArray = 2,
  hipMemcpyOperandTypeMax = 0x7fffffff,
} hipMemcpy3DOperandType;

typedef struct hipOffset3D {
  size_t x;
  size_t y;
  size_t z;
} hipOffset3D;

typedef struct hipMemcpy3DOperand {
  hipMemcpy3DOperandType type;
  union {
    struct {
      void* ptr;
      size_t rowLength;    ///< in elements; 0 means the width of the copy
      size_t layerHeight;  ///< in rows; 0 means its height
      hipMemLocation locHint;
    } ptr;
    struct {
      hipArray_t array;
      hipOffset3D offset;
    } array;
  } op;
} hipMemcpy3DOperand;

/// An element is that of the array, or a byte if both sides are pointers.
typedef struct hipMemcpy3DBatchOp {
  hipMemcpy3DOperand src;
  hipMemcpy3DOperand dst;
  hipExtent extent;
  hipMemcpySrcAccessOrder srcAccessOrder;
  unsigned int flags;
} hipMemcpy3DBatchOp;

typedef struct hipArrayMemoryRequirements {
  size_t alignment;
  size_t size;
} hipArrayMemoryRequirements;

__RUKH_BEGIN_API

hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp* copies, size_t* refused, unsigned long long flags,
                                 hipStream_t stream __RUKH_DEFAULT(0));
hipError_t hipMipmappedArrayGetMemoryRequirements(hipArrayMemoryRequirements* requirements, hipMipmappedArray_t mipmap,
                                                  hipDevice_t device);

// Batches of managed ranges. Each location serves the ranges from its entry in `firsts` up to the next one's.
hipError_t hipMemPrefetchBatchAsync(void** pointers, size_t* sizes, size_t count, hipMemLocation* locations,
                                    size_t* firsts, size_t location_count, unsigned long long flags,
                                    hipStream_t stream);
hipError_t hipMemDiscardBatchAsync(void** pointers, size_t* sizes, size_t count, unsigned long long flags,
                                   hipStream_t stream);
hipError_t hipDrvMemDiscardBatchAsync(hipDeviceptr_t* pointers, size_t* sizes, size_t count, unsigned long long flags,
                                      hipStream_t stream);
hipError_t hipMemDiscardAndPrefetchBatchAsync(void** pointers, size_t* sizes, size_t count, hipMemLocation* locations,
                                              size_t* firsts, size_t location_count, unsigned long long flags,
                                              hipStream_t stream);
hipError_t hipDrvMemDiscardAndPrefetchBatchAsync(hipDeviceptr_t* pointers, size_t* sizes, size_t count,
                                                 hipMemLocation* locations, size_t* firsts, size_t location_count,
                                                 unsigned long long flags, hipStream_t stream);

hipError_t hipMemGetDefaultMemPool(hipMemPool_t* pool, hipMemLocation* location, hipMemAllocationType type);
hipError_t hipMemGetMemPool(hipMemPool_t* pool, hipMemLocation* location, hipMemAllocationType type);
hipError_t hipMemSetMemPool(hipMemLocation* location, hipMemAllocationType type, hipMemPool_t pool);

hipError_t hipKernelGetAttribute(int* value, hipFunction_attribute attribute, hipKernel_t kernel, hipDevice_t device);
hipError_t hipKernelSetAttribute(hipFunction_attribute attribute, int value, hipKernel_t kernel, hipDevice_t device);
hipError_t hipLibraryGetManaged(void** pointer, size_t* bytes, hipLibrary_t library, const char* name);

/// The most dynamic shared memory that each block may have, if a multiprocessor is to hold `blocks` of them.
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, const void* stub, int blocks, int block_size);

// These two find a function's _spt twin, if it has one and the flags do not ask for the legacy stream.
hipError_t hipGetProcAddress_spt(const char* symbol, void** function, int version, uint64_t flags,
                                 hipDriverProcAddressQueryResult* result);
hipError_t hipGetDriverEntryPoint_spt(const char* symbol, void** function, unsigned long long flags,
                                      hipDriverEntryPointQueryResult* result);

// These return hipErrorNotSupported.
hipError_t hipOccupancyMaxActiveClusters(int* clusters, const void* stub, const hipLaunchConfig_t* config);
hipError_t hipOccupancyMaxPotentialClusterSize(int* blocks, const void* stub, const hipLaunchConfig_t* config);
hipError_t hipExtEnableLogging(void);
hipError_t hipExtDisableLogging(void);
hipError_t hipExtSetLoggingParams(size_t level, size_t bytes, size_t mask);

__RUKH_END_API

#ifdef __cplusplus
template <class Kernel>
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t* shared_bytes, Kernel kernel, int blocks, int block_size) {
  return hipOccupancyAvailableDynamicSMemPerBlock(shared_bytes, reinterpret_cast<const void*>(kernel), blocks,
                                                  block_size);
}
#endif

#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
#define hipGetDriverEntryPoint hipGetDriverEntryPoint_spt
#define hipGetProcAddress hipGetProcAddress_spt
#endif
