/* The macros that name kernels and symbols, and launch a kernel without the <<<>>> syntax. */
#ifndef HIP_AMD_DETAIL_LAUNCH_H
#define HIP_AMD_DETAIL_LAUNCH_H

#define HIP_KERNEL_NAME(...) __VA_ARGS__
#ifndef HIP_SYMBOL
#define HIP_SYMBOL(symbol) symbol
#endif
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_DYNAMIC_SHARED_ATTRIBUTE

typedef int hipLaunchParm;

/* Two levels, so that the commas of a HIP_KERNEL_NAME are in parentheses by the time they appear. */
#define hipLaunchKernelGGL(kernel, ...) hipLaunchKernelGGLInternal((kernel), __VA_ARGS__)
#define hipLaunchKernelGGLInternal(kernel, grid, block, shared_bytes, stream, ...) \
  do {                                                                             \
    kernel<<<(grid), (block), (shared_bytes), (stream)>>>(__VA_ARGS__);            \
  } while (0)

#endif
