// Entry points: modules, which are code objects that the program loads itself.
#include <hip/api/library.h>
#include <hip/api/module.h>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/program.hpp"

using namespace rukh;
using namespace rukh::runtime;

hipError_t hipModuleLoad(hipModule_t* module, const char* path) {
  return api_call([&] {
    require(module && path && *path);
    *module = Program::load(std::make_unique<CodeObject>(CodeObject::File{path}), current_device());
  });
}

hipError_t hipModuleLoadData(hipModule_t* module, const void* image) {
  return api_call([&] {
    require(module && image);
    *module = Program::load(std::make_unique<CodeObject>(image), current_device());
  });
}

// As in ROCm, the options are not read: they are for a compiler that runs at load time.
hipError_t hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned int, hipJitOption*, void**) {
  return hipModuleLoadData(module, image);
}

hipError_t hipModuleLoadFatBinary(hipModule_t* module, const void* image) { return hipModuleLoadData(module, image); }

hipError_t hipModuleGetFunctionCount(unsigned int* count, hipModule_t module) {
  return api_call([&] { deref(count) = Modules::get(module, hipErrorInvalidHandle)->kernels().size(); });
}

hipError_t hipModuleUnload(hipModule_t module) {
  return api_call([&] {
    const auto program = Modules::remove(module);
    require(program != nullptr, module ? hipErrorNotFound : hipErrorInvalidHandle);
    program->unload();
  });
}

hipError_t hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name) {
  return api_call([&] {
    const auto program = Modules::get(module, hipErrorInvalidHandle);
    require(function && name && *name);
    *function = program->entry(name);
  });
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t* pointer, size_t* bytes, hipModule_t module, const char* name) {
  return api_call([&] {
    const auto program = Modules::get(module, hipErrorInvalidHandle);
    require((pointer || bytes) && name && *name);
    const Symbol symbol = program->locate(name, current_device(), hipErrorNotFound);
    if (pointer) *pointer = symbol.start;
    if (bytes) *bytes = symbol.bytes;
  });
}
