// Entry points for profilers and debuggers, and those that ROCm exports with no declaration. Only the first two start
// the runtime.
#include <hip/api/tools.h>
#include <hip/hip_version.h>

#include <bit>
#include <iterator>

#include "runtime/api/hip/call.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

/// By the numbers that ROCm's tracers use.
// clang-format off
constexpr const char* kApiNames[] = {
    "", "__hipPopCallConfiguration", "__hipPushCallConfiguration", "hipArray3DCreate", "hipArrayCreate",
    "hipArrayDestroy", "hipChooseDeviceR0000", "hipConfigureCall", "hipCtxCreate", "hipCtxDestroy",
    "hipCtxDisablePeerAccess", "hipCtxEnablePeerAccess", "hipCtxGetApiVersion", "hipCtxGetCacheConfig",
    "hipCtxGetCurrent", "hipCtxGetDevice", "hipCtxGetFlags", "hipCtxGetSharedMemConfig", "hipCtxPopCurrent",
    "hipCtxPushCurrent", "hipCtxSetCacheConfig", "hipCtxSetCurrent", "hipCtxSetSharedMemConfig", "hipCtxSynchronize",
    "hipDestroyExternalMemory", "hipDestroyExternalSemaphore", "hipDeviceCanAccessPeer", "hipDeviceComputeCapability",
    "hipDeviceDisablePeerAccess", "hipDeviceEnablePeerAccess", "hipDeviceGet", "hipDeviceGetAttribute",
    "hipDeviceGetByPCIBusId", "hipDeviceGetCacheConfig", "hipDeviceGetLimit", "hipDeviceGetName",
    "hipDeviceGetP2PAttribute", "hipDeviceGetPCIBusId", "hipDeviceGetSharedMemConfig",
    "hipDeviceGetStreamPriorityRange", "hipDevicePrimaryCtxGetState", "hipDevicePrimaryCtxRelease",
    "hipDevicePrimaryCtxReset", "hipDevicePrimaryCtxRetain", "hipDevicePrimaryCtxSetFlags", "hipDeviceReset",
    "hipDeviceSetCacheConfig", "hipDeviceSetSharedMemConfig", "hipDeviceSynchronize", "hipDeviceTotalMem", "",
    "hipDrvMemcpy2DUnaligned", "hipDrvMemcpy3D", "hipDrvMemcpy3DAsync", "hipEventCreate", "hipEventCreateWithFlags",
    "hipEventDestroy", "hipEventElapsedTime", "hipEventQuery", "hipEventRecord", "hipEventSynchronize",
    "hipExtGetLinkTypeAndHopCount", "hipExtLaunchKernel", "hipExtLaunchMultiKernelMultiDevice", "hipExtMallocWithFlags",
    "hipExtModuleLaunchKernel", "hipExtStreamCreateWithCUMask", "hipExtStreamGetCUMask",
    "hipExternalMemoryGetMappedBuffer", "hipFree", "hipFreeArray", "hipFreeHost", "hipFreeMipmappedArray",
    "hipFuncGetAttribute", "hipFuncGetAttributes", "hipFuncSetAttribute", "hipFuncSetCacheConfig",
    "hipFuncSetSharedMemConfig", "hipGetDevice", "hipGetDeviceCount", "hipGetDeviceFlags",
    "hipGetDevicePropertiesR0000", "", "hipGetErrorString", "hipGetLastError", "hipGetMipmappedArrayLevel",
    "hipGetSymbolAddress", "hipGetSymbolSize", "hipHccModuleLaunchKernel", "hipHostAlloc", "hipHostFree",
    "hipHostGetDevicePointer", "hipHostGetFlags", "hipHostMalloc", "hipHostRegister", "hipHostUnregister",
    "hipImportExternalMemory", "hipImportExternalSemaphore", "hipInit", "hipIpcCloseMemHandle", "hipIpcGetEventHandle",
    "hipIpcGetMemHandle", "hipIpcOpenEventHandle", "hipIpcOpenMemHandle", "hipLaunchByPtr",
    "hipLaunchCooperativeKernel", "hipLaunchCooperativeKernelMultiDevice", "hipLaunchKernel", "hipMalloc",
    "hipMalloc3D", "hipMalloc3DArray", "hipMallocArray", "hipMallocHost", "hipMallocManaged", "hipMallocMipmappedArray",
    "hipMallocPitch", "hipMemAdvise", "hipMemAllocHost", "hipMemAllocPitch", "hipMemGetAddressRange", "hipMemGetInfo",
    "hipMemPrefetchAsync", "hipMemPtrGetInfo", "hipMemRangeGetAttribute", "hipMemRangeGetAttributes", "hipMemcpy",
    "hipMemcpy2D", "hipMemcpy2DAsync", "hipMemcpy2DFromArray", "hipMemcpy2DFromArrayAsync", "hipMemcpy2DToArray",
    "hipMemcpy2DToArrayAsync", "hipMemcpy3D", "hipMemcpy3DAsync", "hipMemcpyAsync", "hipMemcpyAtoH", "hipMemcpyDtoD",
    "hipMemcpyDtoDAsync", "hipMemcpyDtoH", "hipMemcpyDtoHAsync", "hipMemcpyFromArray", "hipMemcpyFromSymbol",
    "hipMemcpyFromSymbolAsync", "hipMemcpyHtoA", "hipMemcpyHtoD", "hipMemcpyHtoDAsync", "hipMemcpyParam2D",
    "hipMemcpyParam2DAsync", "hipMemcpyPeer", "hipMemcpyPeerAsync", "hipMemcpyToArray", "hipMemcpyToSymbol",
    "hipMemcpyToSymbolAsync", "hipMemcpyWithStream", "hipMemset", "hipMemset2D", "hipMemset2DAsync", "hipMemset3D",
    "hipMemset3DAsync", "hipMemsetAsync", "hipMemsetD16", "hipMemsetD16Async", "hipMemsetD32", "hipMemsetD32Async",
    "hipMemsetD8", "hipMemsetD8Async", "hipModuleGetFunction", "hipModuleGetGlobal", "hipModuleGetTexRef",
    "hipModuleLaunchKernel", "hipModuleLoad", "hipModuleLoadData", "hipModuleLoadDataEx",
    "hipModuleOccupancyMaxActiveBlocksPerMultiprocessor", "hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
    "hipModuleOccupancyMaxPotentialBlockSize", "hipModuleOccupancyMaxPotentialBlockSizeWithFlags", "hipModuleUnload",
    "hipOccupancyMaxActiveBlocksPerMultiprocessor", "hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags",
    "hipOccupancyMaxPotentialBlockSize", "hipPeekAtLastError", "hipPointerGetAttributes", "hipProfilerStart",
    "hipProfilerStop", "", "hipSetDevice", "hipSetDeviceFlags", "hipSetupArgument", "hipSignalExternalSemaphoresAsync",
    "hipStreamAddCallback", "hipStreamAttachMemAsync", "hipStreamCreate", "hipStreamCreateWithFlags",
    "hipStreamCreateWithPriority", "hipStreamDestroy", "hipStreamGetFlags", "hipStreamGetPriority", "hipStreamQuery",
    "hipStreamSynchronize", "hipStreamWaitEvent", "hipStreamWaitValue32", "hipStreamWaitValue64",
    "hipStreamWriteValue32", "hipStreamWriteValue64", "hipWaitExternalSemaphoresAsync", "hipCreateSurfaceObject",
    "hipDestroySurfaceObject", "hipGraphAddKernelNode", "hipGraphAddMemcpyNode", "hipGraphAddMemsetNode",
    "hipGraphCreate", "hipGraphDestroy", "hipGraphExecDestroy", "hipGraphInstantiate", "hipGraphLaunch",
    "hipMipmappedArrayCreate", "hipMipmappedArrayDestroy", "hipMipmappedArrayGetLevel", "hipStreamBeginCapture",
    "hipStreamEndCapture", "hipTexRefGetAddress", "hipTexRefGetFlags", "hipTexRefGetFormat",
    "hipTexRefGetMaxAnisotropy", "hipTexRefGetMipMappedArray", "hipTexRefGetMipmapLevelBias",
    "hipTexRefGetMipmapLevelClamp", "hipTexRefSetAddress", "hipTexRefSetAddress2D", "hipTexRefSetBorderColor",
    "hipTexRefSetFormat", "hipTexRefSetMaxAnisotropy", "hipTexRefSetMipmapLevelClamp", "hipTexRefSetMipmappedArray",
    "hipGLGetDevices", "hipGraphAddDependencies", "hipGraphAddEmptyNode", "hipGraphExecKernelNodeSetParams",
    "hipGraphGetNodes", "hipGraphGetRootNodes", "hipGraphKernelNodeGetParams", "hipGraphKernelNodeSetParams",
    "hipGraphMemcpyNodeGetParams", "hipGraphMemcpyNodeSetParams", "hipGraphMemsetNodeGetParams",
    "hipGraphMemsetNodeSetParams", "hipGraphicsGLRegisterBuffer", "hipGraphicsMapResources",
    "hipGraphicsResourceGetMappedPointer", "hipGraphicsUnmapResources", "hipGraphicsUnregisterResource",
    "hipGraphAddChildGraphNode", "hipGraphAddEventRecordNode", "hipGraphAddEventWaitNode", "hipGraphAddHostNode",
    "hipGraphAddMemcpyNode1D", "hipGraphAddMemcpyNodeFromSymbol", "hipGraphAddMemcpyNodeToSymbol",
    "hipGraphChildGraphNodeGetGraph", "hipGraphClone", "hipGraphDestroyNode", "hipGraphEventRecordNodeGetEvent",
    "hipGraphEventRecordNodeSetEvent", "hipGraphEventWaitNodeGetEvent", "hipGraphEventWaitNodeSetEvent",
    "hipGraphExecChildGraphNodeSetParams", "hipGraphExecEventRecordNodeSetEvent", "hipGraphExecEventWaitNodeSetEvent",
    "hipGraphExecHostNodeSetParams", "hipGraphExecMemcpyNodeSetParams", "hipGraphExecMemcpyNodeSetParams1D",
    "hipGraphExecMemcpyNodeSetParamsFromSymbol", "hipGraphExecMemcpyNodeSetParamsToSymbol",
    "hipGraphExecMemsetNodeSetParams", "hipGraphExecUpdate", "hipGraphGetEdges", "hipGraphHostNodeGetParams",
    "hipGraphHostNodeSetParams", "hipGraphInstantiateWithFlags", "hipGraphMemcpyNodeSetParams1D",
    "hipGraphMemcpyNodeSetParamsFromSymbol", "hipGraphMemcpyNodeSetParamsToSymbol", "hipGraphNodeFindInClone",
    "hipGraphNodeGetDependencies", "hipGraphNodeGetDependentNodes", "hipGraphNodeGetType", "hipGraphRemoveDependencies",
    "hipStreamGetCaptureInfo", "hipStreamGetCaptureInfo_v2", "hipStreamIsCapturing",
    "hipStreamUpdateCaptureDependencies", "hipDrvPointerGetAttributes", "hipGraphicsGLRegisterImage",
    "hipGraphicsSubResourceGetMappedArray", "hipPointerGetAttribute", "", "hipThreadExchangeStreamCaptureMode",
    "hipDeviceGetUuid", "hipGetChannelDesc", "hipGraphKernelNodeGetAttribute", "hipGraphKernelNodeSetAttribute",
    "hipLaunchHostFunc", "hipDeviceGetDefaultMemPool", "hipDeviceGetMemPool", "hipDeviceSetMemPool", "hipFreeAsync",
    "hipMallocAsync", "hipMallocFromPoolAsync", "hipMemPoolCreate", "hipMemPoolDestroy", "hipMemPoolExportPointer",
    "hipMemPoolExportToShareableHandle", "hipMemPoolGetAccess", "hipMemPoolGetAttribute",
    "hipMemPoolImportFromShareableHandle", "hipMemPoolImportPointer", "hipMemPoolSetAccess", "hipMemPoolSetAttribute",
    "hipMemPoolTrimTo", "hipMemAddressFree", "hipMemAddressReserve", "hipMemCreate", "hipMemExportToShareableHandle",
    "hipMemGetAccess", "hipMemGetAllocationGranularity", "hipMemGetAllocationPropertiesFromHandle",
    "hipMemImportFromShareableHandle", "hipMemMap", "hipMemMapArrayAsync", "hipMemRelease",
    "hipMemRetainAllocationHandle", "hipMemSetAccess", "hipMemUnmap", "hipDeviceSetGraphMemAttribute",
    "hipDeviceGetGraphMemAttribute", "hipDeviceGraphMemTrim", "hipDeviceSetLimit", "hipTexRefSetArray",
    "hipTexRefSetFlags", "hipTexRefSetMipmapLevelBias", "hipDriverGetVersion", "hipGraphUpload", "hipRuntimeGetVersion",
    "hipUserObjectCreate", "hipUserObjectRelease", "hipUserObjectRetain", "hipGraphRetainUserObject",
    "hipGraphReleaseUserObject", "hipGraphDebugDotPrint", "hipGraphKernelNodeCopyAttributes", "hipGraphNodeGetEnabled",
    "hipGraphNodeSetEnabled", "hipPointerSetAttribute", "hipGraphAddMemAllocNode", "hipGraphAddMemFreeNode",
    "hipGraphMemAllocNodeGetParams", "hipGraphMemFreeNodeGetParams", "hipModuleLaunchCooperativeKernel",
    "hipModuleLaunchCooperativeKernelMultiDevice", "hipArray3DGetDescriptor", "hipArrayGetDescriptor",
    "hipArrayGetInfo", "hipStreamGetDevice", "hipExternalMemoryGetMappedMipmappedArray", "hipChooseDeviceR0600",
    "hipDrvGraphAddMemcpyNode", "hipDrvGraphAddMemsetNode", "hipDrvGraphMemcpyNodeGetParams",
    "hipDrvGraphMemcpyNodeSetParams", "hipGetDevicePropertiesR0600", "hipGraphAddExternalSemaphoresSignalNode",
    "hipGraphAddExternalSemaphoresWaitNode", "hipGraphExecExternalSemaphoresSignalNodeSetParams",
    "hipGraphExecExternalSemaphoresWaitNodeSetParams", "hipGraphExternalSemaphoresSignalNodeGetParams",
    "hipGraphExternalSemaphoresSignalNodeSetParams", "hipGraphExternalSemaphoresWaitNodeGetParams",
    "hipGraphExternalSemaphoresWaitNodeSetParams", "hipExtGetLastError", "hipGraphAddNode", "hipGetProcAddress",
    "hipGraphExecGetFlags", "hipGraphExecNodeSetParams", "hipGraphInstantiateWithParams", "hipGraphNodeSetParams",
    "hipDrvGraphAddMemFreeNode", "hipDrvGraphExecMemcpyNodeSetParams", "hipDrvGraphExecMemsetNodeSetParams",
    "hipTexRefGetArray", "hipTexRefGetBorderColor", "hipStreamBeginCaptureToGraph", "hipGetFuncBySymbol", "", "", "",
    "", "", "", "", "hipMemcpy2DArrayToArray", "hipMemcpyAtoA", "hipMemcpyAtoD", "hipMemcpyAtoHAsync", "hipMemcpyDtoA",
    "hipMemcpyHtoAAsync", "hipSetValidDevices",
};
// clang-format on

}  // namespace

hipError_t hipProfilerStart() {
  return api_call([] { set_profiling(true); });
}
hipError_t hipProfilerStop() {
  return api_call([] { set_profiling(false); });
}

const char* hipApiName(uint32_t id) { return id < std::size(kApiNames) && *kApiNames[id] ? kApiNames[id] : "unknown"; }

size_t amd_dbgapi_get_build_id() { return HIP_VERSION_BUILD_ID; }
const char* amd_dbgapi_get_build_name() { return HIP_VERSION_BUILD_NAME; }
const char* amd_dbgapi_get_git_hash() { return HIP_VERSION_GITHASH; }

__RUKH_BEGIN_API

/// `kind` is OpenCL's type of command.
const char* hipGetCmdName(unsigned kind) {
  switch (kind) {
    case 0x11f0: return "KernelExecution";
    case 0x11f3: return "CopyDeviceToHost";
    case 0x11f4: return "CopyHostToDevice";
    case 0x11f5: return "CopyDeviceToDevice";
    case 0x11fe: return "Marker";
    case 0x1207: return "FillBuffer";
    default: return "Unknown command kind";
  }
}

void hipRegisterTracerCallback(int (*callback)(uint32_t, uint32_t, void*)) {
  if (callback) report("AMD's tracers are not supported, and their callback will never be called.");
}

/// There is no precompiled header.
void __hipGetPCH(const char** header, unsigned* bytes) {
  if (header) *header = nullptr;
  if (bytes) *bytes = 0;
}

// Older compilers call these for host code that uses _Float16.
float __gnu_h2f_ieee(unsigned short half) { return std::bit_cast<_Float16>(half); }
unsigned short __gnu_f2h_ieee(float x) { return std::bit_cast<unsigned short>(static_cast<_Float16>(x)); }

__RUKH_END_API
