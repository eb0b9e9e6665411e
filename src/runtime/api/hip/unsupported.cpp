// Entry points of ROCm 7 that programs may link to, and that Rukh refuses: execution contexts, clusters and AMD's log.
#include <hip/api/additions.h>
#include <hip/api/execution_context.h>

#include "runtime/api/hip/call.hpp"

namespace {

hipError_t refuse(const char* name = __builtin_FUNCTION()) {
  return rukh::runtime::api_call([] { rukh::fail(hipErrorNotSupported); }, name);
}

}  // namespace

hipError_t hipDeviceGetDevResource(hipDevice_t, hipDevResource*, hipDevResourceType) { return refuse(); }
hipError_t hipStreamGetDevResource(hipStream_t, hipDevResource*, hipDevResourceType) { return refuse(); }
hipError_t hipDevSmResourceSplitByCount(hipDevResource*, unsigned int*, const hipDevResource*, hipDevResource*,
                                        unsigned int, unsigned int) {
  return refuse();
}
hipError_t hipDevSmResourceSplit(hipDevResource*, unsigned int, const hipDevResource*, hipDevResource*, unsigned int,
                                 hipDevSmResourceGroupParams*) {
  return refuse();
}
hipError_t hipDevResourceGenerateDesc(hipDevResourceDesc_t*, hipDevResource*, unsigned int) { return refuse(); }
hipError_t hipGreenCtxCreate(hipExecutionCtx_t*, hipDevResourceDesc_t, int, unsigned int) { return refuse(); }
hipError_t hipDeviceGetExecutionCtx(hipExecutionCtx_t*, int) { return refuse(); }
hipError_t hipExecutionCtxDestroy(hipExecutionCtx_t) { return refuse(); }
hipError_t hipExecutionCtxStreamCreate(hipStream_t*, hipExecutionCtx_t, unsigned int, int) { return refuse(); }
hipError_t hipExecutionCtxGetDevResource(hipExecutionCtx_t, hipDevResource*, hipDevResourceType) { return refuse(); }
hipError_t hipExecutionCtxGetDevice(int*, hipExecutionCtx_t) { return refuse(); }
hipError_t hipExecutionCtxGetId(hipExecutionCtx_t, unsigned long long*) { return refuse(); }
hipError_t hipExecutionCtxRecordEvent(hipExecutionCtx_t, hipEvent_t) { return refuse(); }
hipError_t hipExecutionCtxWaitEvent(hipExecutionCtx_t, hipEvent_t) { return refuse(); }
hipError_t hipExecutionCtxSynchronize(hipExecutionCtx_t) { return refuse(); }
hipError_t hipOccupancyMaxActiveClusters(int*, const void*, const hipLaunchConfig_t*) { return refuse(); }
hipError_t hipOccupancyMaxPotentialClusterSize(int*, const void*, const hipLaunchConfig_t*) { return refuse(); }
hipError_t hipExtEnableLogging() { return refuse(); }
hipError_t hipExtDisableLogging() { return refuse(); }
hipError_t hipExtSetLoggingParams(size_t, size_t, size_t) { return refuse(); }
