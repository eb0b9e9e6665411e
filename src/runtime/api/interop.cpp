// Entry points: OpenGL and Vulkan interop, which Rukh does not have. External memory and semaphores come only from
// there.
#include <hip/hip_gl_interop.h>

#include "runtime/runtime.hpp"

namespace {

hipError_t unsupported() {
  return rukh::runtime::api_call([] { rukh::fail(hipErrorNotSupported); });
}

}  // namespace

hipError_t hipDestroyExternalMemory(hipExternalMemory_t) { return unsupported(); }
hipError_t hipDestroyExternalSemaphore(hipExternalSemaphore_t) { return unsupported(); }
hipError_t hipImportExternalMemory(hipExternalMemory_t*, const hipExternalMemoryHandleDesc*) { return unsupported(); }
hipError_t hipImportExternalSemaphore(hipExternalSemaphore_t*, const hipExternalSemaphoreHandleDesc*) {
  return unsupported();
}
hipError_t hipExternalMemoryGetMappedBuffer(void**, hipExternalMemory_t, const hipExternalMemoryBufferDesc*) {
  return unsupported();
}
hipError_t hipExternalMemoryGetMappedMipmappedArray(hipMipmappedArray_t*, hipExternalMemory_t,
                                                    const hipExternalMemoryMipmappedArrayDesc*) {
  return unsupported();
}
hipError_t hipSignalExternalSemaphoresAsync(const hipExternalSemaphore_t*, const hipExternalSemaphoreSignalParams*,
                                            unsigned int, hipStream_t) {
  return unsupported();
}
hipError_t hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t*, const hipExternalSemaphoreWaitParams*,
                                          unsigned int, hipStream_t) {
  return unsupported();
}
hipError_t hipGraphicsMapResources(int, hipGraphicsResource_t*, hipStream_t) { return unsupported(); }
hipError_t hipGraphicsUnmapResources(int, hipGraphicsResource_t*, hipStream_t) { return unsupported(); }
hipError_t hipGraphicsResourceGetMappedPointer(void**, size_t*, hipGraphicsResource_t) { return unsupported(); }
hipError_t hipGraphicsSubResourceGetMappedArray(hipArray_t*, hipGraphicsResource_t, unsigned int, unsigned int) {
  return unsupported();
}
hipError_t hipGraphicsUnregisterResource(hipGraphicsResource_t) { return unsupported(); }
hipError_t hipGLGetDevices(unsigned int*, int*, unsigned int, hipGLDeviceList) { return unsupported(); }
hipError_t hipGraphicsGLRegisterBuffer(hipGraphicsResource**, GLuint, unsigned int) { return unsupported(); }
hipError_t hipGraphicsGLRegisterImage(hipGraphicsResource**, GLuint, GLenum, unsigned int) { return unsupported(); }
hipError_t hipGraphAddExternalSemaphoresSignalNode(hipGraphNode_t*, hipGraph_t, const hipGraphNode_t*, size_t,
                                                   const hipExternalSemaphoreSignalNodeParams*) {
  return unsupported();
}
hipError_t hipGraphAddExternalSemaphoresWaitNode(hipGraphNode_t*, hipGraph_t, const hipGraphNode_t*, size_t,
                                                 const hipExternalSemaphoreWaitNodeParams*) {
  return unsupported();
}
hipError_t hipGraphExternalSemaphoresSignalNodeGetParams(hipGraphNode_t, hipExternalSemaphoreSignalNodeParams*) {
  return unsupported();
}
hipError_t hipGraphExternalSemaphoresSignalNodeSetParams(hipGraphNode_t, const hipExternalSemaphoreSignalNodeParams*) {
  return unsupported();
}
hipError_t hipGraphExternalSemaphoresWaitNodeGetParams(hipGraphNode_t, hipExternalSemaphoreWaitNodeParams*) {
  return unsupported();
}
hipError_t hipGraphExternalSemaphoresWaitNodeSetParams(hipGraphNode_t, const hipExternalSemaphoreWaitNodeParams*) {
  return unsupported();
}
hipError_t hipGraphExecExternalSemaphoresSignalNodeSetParams(hipGraphExec_t, hipGraphNode_t,
                                                             const hipExternalSemaphoreSignalNodeParams*) {
  return unsupported();
}
hipError_t hipGraphExecExternalSemaphoresWaitNodeSetParams(hipGraphExec_t, hipGraphNode_t,
                                                           const hipExternalSemaphoreWaitNodeParams*) {
  return unsupported();
}
