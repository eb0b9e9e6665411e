// Entry points that Clang's generated constructors and destructors call, as an object is loaded and unloaded.
#include <cstdint>

#include "runtime/core/program.hpp"

using rukh::runtime::Program;

namespace {

struct FatBinary {
  std::uint32_t magic;
  std::uint32_t version;
  const void* payload;
  const void* spare;
};

constexpr std::uint32_t kFatBinaryMagic = 0x48495046;

using Registration = std::shared_ptr<Program>;

Registration* registration(void* handle) { return static_cast<Registration*>(handle); }

}  // namespace

__RUKH_BEGIN_API

void** __hipRegisterFatBinary(const void* data) {
  const auto* binary = static_cast<const FatBinary*>(data);
  if (!binary || binary->magic != kFatBinaryMagic || binary->version != 1 || !binary->payload) return nullptr;
  return reinterpret_cast<void**>(new Registration(std::make_shared<Program>(binary->payload)));
}

void __hipRegisterFunction(void** handle, const void* stub, char*, const char* name, unsigned, void*, void*, dim3*,
                           dim3*, int*) {
  if (handle) (*registration(handle))->add_kernel(stub, name);
}

void __hipRegisterVar(void** handle, void* shadow, char*, char* name, int, size_t, int, int) {
  if (handle) (*registration(handle))->add_variable(shadow, name);
}

void __hipRegisterTexture(void** handle, void* shadow, char*, char* name, int, int, int) {
  if (handle) (*registration(handle))->add_variable(shadow, name);
}

void __hipRegisterSurface(void** handle, void* shadow, char*, char* name, int, int) {
  if (handle) (*registration(handle))->add_variable(shadow, name);
}

void __hipRegisterManagedVar(void* handle, void** pointer, void* initial_value, const char* name, size_t bytes,
                             unsigned alignment) {
  if (handle) (*registration(handle))->add_managed_variable(pointer, initial_value, name, bytes, alignment);
}

void __hipUnregisterFatBinary(void** handle) {
  if (!handle) return;
  (*registration(handle))->unload();
  delete registration(handle);
}

/// At exit, before the destructors of an object's globals.
void __rukh_finish() { rukh::runtime::finish_all_work(); }

__RUKH_END_API
