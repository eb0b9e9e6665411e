// Entry points: OpenGL and Vulkan interop, which Rukh does not have. External memory and semaphores come only from
// there.
#include <hip/hip_gl_interop.h>

#include "runtime/api/hip/call.hpp"

namespace {

/// A null among `needed` is an invalid value, as in ROCm.
hipError_t unsupported(const auto*... needed) {
  return rukh::runtime::api_call([=] { rukh::fail((needed && ...) ? hipErrorNotSupported : hipErrorInvalidValue); });
}

}  // namespace

hipError_t hipDestroyExternalMemory(hipExternalMemory_t memory) { return unsupported(memory); }
hipError_t hipDestroyExternalSemaphore(hipExternalSemaphore_t semaphore) { return unsupported(semaphore); }
hipError_t hipImportExternalMemory(hipExternalMemory_t* memory, const hipExternalMemoryHandleDesc* handle) {
  return unsupported(memory, handle);
}
hipError_t hipImportExternalSemaphore(hipExternalSemaphore_t* semaphore, const hipExternalSemaphoreHandleDesc* handle) {
  return unsupported(semaphore, handle);
}
hipError_t hipExternalMemoryGetMappedBuffer(void** pointer, hipExternalMemory_t memory,
                                            const hipExternalMemoryBufferDesc* buffer) {
  return unsupported(pointer, memory, buffer);
}
hipError_t hipExternalMemoryGetMappedMipmappedArray(hipMipmappedArray_t* mipmap, hipExternalMemory_t memory,
                                                    const hipExternalMemoryMipmappedArrayDesc* shape) {
  return unsupported(mipmap, memory, shape);
}
hipError_t hipSignalExternalSemaphoresAsync(const hipExternalSemaphore_t* semaphores,
                                            const hipExternalSemaphoreSignalParams* signals, unsigned int,
                                            hipStream_t) {
  return unsupported(semaphores, signals);
}
hipError_t hipWaitExternalSemaphoresAsync(const hipExternalSemaphore_t* semaphores,
                                          const hipExternalSemaphoreWaitParams* waits, unsigned int, hipStream_t) {
  return unsupported(semaphores, waits);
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
