// As much of HIP as the benchmark uses, in CUDA's terms.
#pragma once

#include <cuda_runtime.h>

#define hipDeviceSynchronize cudaDeviceSynchronize
#define hipError_t cudaError_t
#define hipFree cudaFree
#define hipGetErrorString cudaGetErrorString
#define hipLaunchKernel cudaLaunchKernel
#define hipMalloc cudaMalloc
#define hipMemcpy cudaMemcpy
#define hipMemcpyDefault cudaMemcpyDefault
#define hipSuccess cudaSuccess

// A constant in HIP. CUDA's variable would keep nvcc from unrolling loops over it.
#define warpSize 32
#define __shfl_xor(value, mask) __shfl_xor_sync(0xffffffff, value, mask)
