// What later releases of ROCm add to modules: libraries, which are modules under other names, and a linker.
#pragma once

#include <hip/api/base.h>
#include <hip/api/module.h>

typedef struct ihipLibrary_t* hipLibrary_t;

/// A cast makes it a hipFunction_t.
typedef struct ihipKernel_t* hipKernel_t;

typedef enum hipLibraryOption_e {
  hipLibraryHostUniversalFunctionAndDataTable = 0,
  hipLibraryBinaryIsPreserved = 1,
} hipLibraryOption;

typedef struct ihipLinkState_t* hipLinkState_t;

__RUKH_BEGIN_API

hipError_t hipModuleLoadFatBinary(hipModule_t* module, const void* image);
hipError_t hipModuleGetFunctionCount(unsigned int* count, hipModule_t module);

hipError_t hipLibraryLoadData(hipLibrary_t* library, const void* image, hipJitOption* jit_options, void** jit_values,
                              unsigned int jit_count, hipLibraryOption* options, void** values, unsigned int count);
hipError_t hipLibraryLoadFromFile(hipLibrary_t* library, const char* path, hipJitOption* jit_options, void** jit_values,
                                  unsigned int jit_count, hipLibraryOption* options, void** values, unsigned int count);
hipError_t hipLibraryUnload(hipLibrary_t library);
hipError_t hipLibraryGetModule(hipModule_t* module, hipLibrary_t library);
hipError_t hipLibraryGetGlobal(void** pointer, size_t* bytes, hipLibrary_t library, const char* name);
hipError_t hipLibraryGetKernel(hipKernel_t* kernel, hipLibrary_t library, const char* name);
hipError_t hipLibraryGetKernelCount(unsigned int* count, hipLibrary_t library);
hipError_t hipLibraryEnumerateKernels(hipKernel_t* kernels, unsigned int count, hipLibrary_t library);

hipError_t hipKernelGetFunction(hipFunction_t* function, hipKernel_t kernel);
hipError_t hipKernelGetLibrary(hipLibrary_t* library, hipKernel_t kernel);
hipError_t hipKernelGetName(const char** name, hipKernel_t kernel);
hipError_t hipKernelGetParamInfo(hipKernel_t kernel, size_t index, size_t* offset, size_t* bytes);

/// hipRTC's linker. It takes bitcode, and no SPIR-V. The code lasts until the link is destroyed.
hipError_t hipLinkCreate(unsigned int count, hipJitOption* options, void** values, hipLinkState_t* link);
hipError_t hipLinkAddData(hipLinkState_t link, hipJitInputType type, void* data, size_t bytes, const char* name,
                          unsigned int count, hipJitOption* options, void** values);
hipError_t hipLinkAddFile(hipLinkState_t link, hipJitInputType type, const char* path, unsigned int count,
                          hipJitOption* options, void** values);
hipError_t hipLinkComplete(hipLinkState_t link, void** code, size_t* bytes);
hipError_t hipLinkDestroy(hipLinkState_t link);

__RUKH_END_API
