// AMD's extended launches, which record an event on each side of the kernel.
#pragma once
#define HIP_INCLUDE_HIP_HIP_EXT_H

#include <hip/hip_runtime_api.h>

__RUKH_BEGIN_API

// These take the size of the grid in threads, not in blocks.
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void** arguments, void** extra,
                                    hipEvent_t start __RUKH_DEFAULT(0), hipEvent_t stop __RUKH_DEFAULT(0),
                                    uint32_t flags __RUKH_DEFAULT(0));
hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threads_x, uint32_t threads_y, uint32_t threads_z,
                                    uint32_t block_x, uint32_t block_y, uint32_t block_z, size_t shared_bytes,
                                    hipStream_t stream, void** arguments, void** extra,
                                    hipEvent_t start __RUKH_DEFAULT(0), hipEvent_t stop __RUKH_DEFAULT(0));

__RUKH_END_API

#ifdef __cplusplus

namespace __rukh {
template <class... Parameters>
inline void launch_between(void (*kernel)(Parameters...), const dim3& grid, const dim3& block, uint32_t shared_bytes,
                           hipStream_t stream, hipEvent_t start, hipEvent_t stop, uint32_t flags,
                           typename Parameter<Parameters>::type... arguments) {
  void* addresses[] = {(void*)&arguments..., nullptr};
  (void)hipExtLaunchKernel((const void*)kernel, grid, block, addresses, shared_bytes, stream, start, stop, (int)flags);
}
}  // namespace __rukh

/// If `kernel` names a template or several overloads, the arguments' exact types choose one.
template <class... Arguments, class Kernel = void (*)(Arguments...)>
inline void hipExtLaunchKernelGGL(Kernel kernel, const dim3& grid, const dim3& block, uint32_t shared_bytes,
                                  hipStream_t stream, hipEvent_t start, hipEvent_t stop, uint32_t flags,
                                  Arguments... arguments) {
  __rukh::launch_between(kernel, grid, block, shared_bytes, stream, start, stop, flags, arguments...);
}

#endif
