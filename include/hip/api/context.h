// Contexts. Each device has exactly one, so these are another way to name and choose devices.
#pragma once

#include <hip/api/base.h>
#include <hip/api/device.h>

__RUKH_BEGIN_API

#if HIP_VERSION_MAJOR >= 7
hipError_t hipCtxGetApiVersion(hipCtx_t context, unsigned int* version);
#else
hipError_t hipCtxGetApiVersion(hipCtx_t context, int* version);
#endif
hipError_t hipCtxCreate(hipCtx_t* context, unsigned int flags, hipDevice_t device);
hipError_t hipCtxDestroy(hipCtx_t context);
hipError_t hipCtxDisablePeerAccess(hipCtx_t context);
hipError_t hipCtxEnablePeerAccess(hipCtx_t context, unsigned int flags);
hipError_t hipCtxGetCacheConfig(hipFuncCache_t* config);
hipError_t hipCtxGetCurrent(hipCtx_t* context);
hipError_t hipCtxGetDevice(hipDevice_t* device);
hipError_t hipCtxGetFlags(unsigned int* flags);
hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig* config);
hipError_t hipCtxPopCurrent(hipCtx_t* context);
hipError_t hipCtxPushCurrent(hipCtx_t context);
hipError_t hipCtxSetCacheConfig(hipFuncCache_t config);
hipError_t hipCtxSetCurrent(hipCtx_t context);
hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig config);
hipError_t hipCtxSynchronize(void);

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned int* flags, int* active);
hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device);
hipError_t hipDevicePrimaryCtxReset(hipDevice_t device);
hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* context, hipDevice_t device);
hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned int flags);

__RUKH_END_API
