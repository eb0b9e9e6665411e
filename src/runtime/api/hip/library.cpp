// Entry points: libraries and their kernels, which are modules and functions under other handle types, and the linker,
// which is hipRTC's.
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <algorithm>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/program.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

hipModule_t module_of(hipLibrary_t library) { return reinterpret_cast<hipModule_t>(library); }
std::shared_ptr<Program> resolve(hipLibrary_t library) { return Modules::get(library, hipErrorInvalidHandle); }
KernelRef resolve(hipKernel_t kernel) { return Functions::get(kernel, hipErrorInvalidHandle); }

hiprtcLinkState rtc_link(hipLinkState_t link) {
  require(link != nullptr, hipErrorInvalidHandle);
  return reinterpret_cast<hiprtcLinkState>(link);
}

hipJitInputType supported(hipJitInputType type) {
  require(type != hipJitInputSpirv, hipErrorNotSupported);
  return type;
}

hipError_t status_of(hiprtcResult result) {
  switch (result) {
    case HIPRTC_SUCCESS: return hipSuccess;
    case HIPRTC_ERROR_OUT_OF_MEMORY: return hipErrorOutOfMemory;
    case HIPRTC_ERROR_INVALID_INPUT: return hipErrorInvalidValue;
    default: return hipErrorInvalidConfiguration;
  }
}

}  // namespace

// The options are hints, or are for a compiler that runs at load time.
hipError_t hipLibraryLoadData(hipLibrary_t* library, const void* image, hipJitOption*, void**, unsigned int,
                              hipLibraryOption*, void**, unsigned int) {
  return hipModuleLoadData(reinterpret_cast<hipModule_t*>(library), image);
}

hipError_t hipLibraryLoadFromFile(hipLibrary_t* library, const char* path, hipJitOption*, void**, unsigned int,
                                  hipLibraryOption*, void**, unsigned int) {
  return hipModuleLoad(reinterpret_cast<hipModule_t*>(library), path);
}

hipError_t hipLibraryUnload(hipLibrary_t library) { return hipModuleUnload(module_of(library)); }

hipError_t hipLibraryGetModule(hipModule_t* module, hipLibrary_t library) {
  return api_call([&] { deref(module) = resolve(library)->handle; });
}

hipError_t hipLibraryGetGlobal(void** pointer, size_t* bytes, hipLibrary_t library, const char* name) {
  return hipModuleGetGlobal(pointer, bytes, module_of(library), name);
}

hipError_t hipLibraryGetManaged(void** pointer, size_t* bytes, hipLibrary_t library, const char* name) {
  return api_call([&] {
    const auto program = resolve(library);
    require((pointer || bytes) && name && *name);
    require(program->has_managed(name), hipErrorNotFound);
    return hipLibraryGetGlobal(pointer, bytes, library, name);
  });
}

hipError_t hipLibraryGetKernel(hipKernel_t* kernel, hipLibrary_t library, const char* name) {
  return hipModuleGetFunction(reinterpret_cast<hipFunction_t*>(kernel), module_of(library), name);
}

hipError_t hipLibraryGetKernelCount(unsigned int* count, hipLibrary_t library) {
  return hipModuleGetFunctionCount(count, module_of(library));
}

hipError_t hipLibraryEnumerateKernels(hipKernel_t* kernels, unsigned int count, hipLibrary_t library) {
  return api_call([&] {
    const auto program = resolve(library);
    require(kernels != nullptr);
    const auto all = program->kernels();
    for (const image::Kernel& kernel : all.first(std::min<std::size_t>(count, all.size())))
      *kernels++ = reinterpret_cast<hipKernel_t>(program->entry(kernel.name));
  });
}

hipError_t hipKernelGetFunction(hipFunction_t* function, hipKernel_t kernel) {
  return api_call([&] { deref(function) = Program::handle_of(resolve(kernel)); });
}

hipError_t hipKernelGetLibrary(hipLibrary_t* library, hipKernel_t kernel) {
  return api_call([&] {
    hipModule_t module = resolve(kernel)->program().handle;
    require(module != nullptr, hipErrorInvalidHandle);
    deref(library) = reinterpret_cast<hipLibrary_t>(module);
  });
}

hipError_t hipKernelGetName(const char** name, hipKernel_t kernel) {
  return api_call([&] { deref(name) = resolve(kernel)->name(); });
}

hipError_t hipKernelGetParamInfo(hipKernel_t kernel, size_t index, size_t* offset, size_t* bytes) {
  return api_call([&] {
    const image::Kernel& layout = deref(resolve(kernel)->on(current_device()).image);
    require(index < layout.argument_count);
    deref(offset) = layout.arguments[index].offset;
    if (bytes) *bytes = layout.arguments[index].size;
  });
}

hipError_t hipLinkCreate(unsigned int count, hipJitOption* options, void** values, hipLinkState_t* link) {
  return api_call(
      [&] { return status_of(hiprtcLinkCreate(count, options, values, reinterpret_cast<hiprtcLinkState*>(link))); });
}

hipError_t hipLinkAddData(hipLinkState_t link, hipJitInputType type, void* data, size_t bytes, const char* name,
                          unsigned int, hipJitOption*, void**) {
  return api_call([&] {
    require(data && bytes > 0, hipErrorInvalidImage);
    return status_of(hiprtcLinkAddData(rtc_link(link), supported(type), data, bytes, name, 0, nullptr, nullptr));
  });
}

hipError_t hipLinkAddFile(hipLinkState_t link, hipJitInputType type, const char* path, unsigned int, hipJitOption*,
                          void**) {
  return api_call(
      [&] { return status_of(hiprtcLinkAddFile(rtc_link(link), supported(type), path, 0, nullptr, nullptr)); });
}

hipError_t hipLinkComplete(hipLinkState_t link, void** code, size_t* bytes) {
  return api_call([&] { return status_of(hiprtcLinkComplete(rtc_link(link), code, bytes)); });
}

hipError_t hipLinkDestroy(hipLinkState_t link) {
  return api_call([&] { return status_of(hiprtcLinkDestroy(rtc_link(link))); });
}
