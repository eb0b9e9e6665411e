// The C++ conveniences: typed pointers for the allocators, variables as symbols, and kernels in place of stubs.
#pragma once

#include <hip/api/launch.h>
#include <hip/api/memory.h>
#include <hip/api/per_thread.h>
#include <hip/api/pool.h>

#ifdef __cplusplus

#ifndef __HIP_DISABLE_CPP_FUNCTIONS__

template <class T>
inline hipError_t hipMalloc(T** pointer, size_t bytes) {
  return hipMalloc((void**)pointer, bytes);
}

template <class T>
inline hipError_t hipMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return hipMallocPitch((void**)pointer, pitch, width, height);
}

template <class T>
inline hipError_t hipHostMalloc(T** pointer, size_t bytes, unsigned int flags = hipHostMallocDefault) {
  return hipHostMalloc((void**)pointer, bytes, flags);
}

template <class T>
inline hipError_t hipHostAlloc(T** pointer, size_t bytes, unsigned int flags = hipHostAllocDefault) {
  return hipHostAlloc((void**)pointer, bytes, flags);
}

template <class T>
inline hipError_t hipMallocManaged(T** pointer, size_t bytes, unsigned int flags = hipMemAttachGlobal) {
  return hipMallocManaged((void**)pointer, bytes, flags);
}

#endif

template <class T>
inline hipError_t hipMallocAsync(T** pointer, size_t bytes, hipStream_t stream) {
  return hipMallocAsync((void**)pointer, bytes, stream);
}

template <class T>
inline hipError_t hipMallocAsync(T** pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return hipMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

template <class T>
inline hipError_t hipMallocFromPoolAsync(T** pointer, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return hipMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

template <class T>
inline hipError_t hipGetSymbolAddress(void** pointer, const T& symbol) {
  return hipGetSymbolAddress(pointer, (const void*)&symbol);
}

template <class T>
inline hipError_t hipGetSymbolSize(size_t* bytes, const T& symbol) {
  return hipGetSymbolSize(bytes, (const void*)&symbol);
}

template <class T>
inline hipError_t hipMemcpyToSymbol(const T& symbol, const void* src, size_t bytes, size_t offset = 0,
                                    hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return hipMemcpyToSymbol((const void*)&symbol, src, bytes, offset, kind);
}

template <class T>
inline hipError_t hipMemcpyToSymbolAsync(const T& symbol, const void* src, size_t bytes, size_t offset,
                                         hipMemcpyKind kind, hipStream_t stream = nullptr) {
  return hipMemcpyToSymbolAsync((const void*)&symbol, src, bytes, offset, kind, stream);
}

template <class T>
inline hipError_t hipMemcpyFromSymbol(void* dst, const T& symbol, size_t bytes, size_t offset = 0,
                                      hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return hipMemcpyFromSymbol(dst, (const void*)&symbol, bytes, offset, kind);
}

template <class T>
inline hipError_t hipMemcpyFromSymbolAsync(void* dst, const T& symbol, size_t bytes, size_t offset, hipMemcpyKind kind,
                                           hipStream_t stream = nullptr) {
  return hipMemcpyFromSymbolAsync(dst, (const void*)&symbol, bytes, offset, kind, stream);
}

namespace __rukh {

/// Keeps T out of deduction, so that arguments convert to the kernel's parameter types.
template <class T>
struct Parameter {
  using type = T;
};

}  // namespace __rukh

template <class... Parameters>
inline hipError_t hipLaunchKernelEx(const hipLaunchConfig_t* config, void (*kernel)(Parameters...),
                                    typename __rukh::Parameter<Parameters>::type... arguments) {
  void* addresses[] = {(void*)&arguments..., nullptr};
  return hipLaunchKernelExC(config, (const void*)kernel, addresses);
}

template <class Kernel>
inline hipError_t hipLaunchCooperativeKernel(Kernel kernel, dim3 grid, dim3 block, void** arguments,
                                             unsigned int shared_bytes, hipStream_t stream) {
  return hipLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, shared_bytes, stream);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel kernel, int block_size,
                                                               size_t shared_bytes) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, block_size, shared_bytes);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, Kernel kernel, int block_size,
                                                                        size_t shared_bytes, unsigned int flags) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel, block_size, shared_bytes,
                                                               flags);
}

template <class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSize(int* grid_size, int* block_size, Kernel kernel,
                                                    size_t shared_bytes = 0, int block_size_limit = 0) {
  return hipOccupancyMaxPotentialBlockSize(grid_size, block_size, (const void*)kernel, shared_bytes, block_size_limit);
}

/// No flag changes the result on Rukh's devices.
template <class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeWithFlags(int* grid_size, int* block_size, Kernel kernel,
                                                             size_t shared_bytes = 0, int block_size_limit = 0,
                                                             unsigned int /*flags*/ = hipOccupancyDefault) {
  return hipOccupancyMaxPotentialBlockSize(grid_size, block_size, (const void*)kernel, shared_bytes, block_size_limit);
}

/// For a kernel whose dynamic shared memory is `shared_bytes_for(block size)`: tries each whole number of waves.
template <class SharedBytes, class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* grid_size, int* block_size, Kernel kernel,
                                                                         SharedBytes shared_bytes_for,
                                                                         int block_size_limit = 0,
                                                                         unsigned int flags = hipOccupancyDefault) {
  if (!grid_size || !block_size || !kernel || flags > hipOccupancyDisableCachingOverride) return hipErrorInvalidValue;
  int device = 0, wave = 0, multiprocessors = 0;
  hipFuncAttributes attributes;
  hipError_t status = hipGetDevice(&device);
  if (status == hipSuccess) status = hipDeviceGetAttribute(&wave, hipDeviceAttributeWarpSize, device);
  if (status == hipSuccess)
    status = hipDeviceGetAttribute(&multiprocessors, hipDeviceAttributeMultiprocessorCount, device);
  if (status == hipSuccess) status = hipFuncGetAttributes(&attributes, (const void*)kernel);
  if (status != hipSuccess) return status;

  const int most = attributes.maxThreadsPerBlock;
  int best_threads = 0;
  *grid_size = *block_size = 0;
  for (int size = block_size_limit > 0 && block_size_limit < most ? block_size_limit : most; size > 0;
       size = (size - 1) / wave * wave) {
    int blocks = 0;
    status = hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void*)kernel, size, shared_bytes_for(size));
    if (status != hipSuccess) return status;
    if (blocks * size > best_threads) {
      best_threads = blocks * size;
      *grid_size = blocks * multiprocessors;
      *block_size = size;
    }
  }
  return hipSuccess;
}

template <class SharedBytes, class Kernel>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int* grid_size, int* block_size, Kernel kernel,
                                                                SharedBytes shared_bytes_for,
                                                                int block_size_limit = 0) {
  return hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(grid_size, block_size, kernel, shared_bytes_for,
                                                                block_size_limit);
}

#endif
