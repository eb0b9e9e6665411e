// Entry points: texture references.
#include <hip/api/module.h>

#include <algorithm>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/texture_reference.hpp"

using namespace rukh;
using namespace rukh::runtime;
using namespace rukh::runtime::texture_reference;

namespace {

template <class Body>
hipError_t texture_call(const Body& body, const char* name = __builtin_FUNCTION()) noexcept {
  const auto checked_body = [&] {
    require_textures();
    body();
  };
  return api_call(checked_body, name);
}

hipResourceDesc resource_of(hipArray_const_t array) {
  return {hipResourceTypeArray, {.array = {const_cast<hipArray_t>(array)}}};
}

hipResourceDesc resource_of(hipMipmappedArray_const_t mipmap) {
  return {hipResourceTypeMipmappedArray, {.mipmap = {const_cast<hipMipmappedArray_t>(mipmap)}}};
}

hipResourceDesc bound_to(const textureReference* reference) {
  return Textures::get(deref(reference).textureObject, hipErrorInvalidValue)->resource;
}

unsigned axis(int dimension) {
  require(dimension >= 0 && dimension < 3);
  return dimension;
}

hipTextureFilterMode checked(hipTextureFilterMode mode) {
  require(static_cast<unsigned>(mode) <= hipFilterModeLinear);
  return mode;
}

}  // namespace

hipError_t hipGetTextureReference(const textureReference** reference, const void* symbol) {
  return texture_call([&] { deref(reference) = static_cast<const textureReference*>(symbol); });
}

hipError_t hipModuleGetTexRef(textureReference** reference, hipModule_t module, const char* name) {
  return texture_call([&] {
    require(Modules::find(module) != nullptr, hipErrorInvalidHandle);
    require(reference && name && *name);
    *reference = of_module(module, name);
  });
}

hipError_t hipBindTexture(size_t* offset, const textureReference* reference, const void* pointer,
                          const hipChannelFormatDesc* format, size_t bytes) {
  return texture_call([&] { bind_linear(offset, reference, pointer, deref(format), bytes); });
}

hipError_t hipBindTexture2D(size_t* offset, const textureReference* reference, const void* pointer,
                            const hipChannelFormatDesc* format, size_t width, size_t height, size_t pitch) {
  return texture_call([&] {
    if (rocm().refuses_as_cuda) require(reference && pointer && format, hipErrorNotFound);
    bind_pitched(offset, reference, pointer, deref(format), width, height, pitch);
  });
}

hipError_t hipBindTextureToArray(const textureReference* reference, hipArray_const_t array,
                                 const hipChannelFormatDesc* format) {
  return texture_call([&] {
    if (rocm().refuses_as_cuda) require(reference && array && format, hipErrorInvalidChannelDescriptor);
    bind_as(reference, resource_of(array), deref(format));
  });
}

hipError_t hipBindTextureToMipmappedArray(const textureReference* reference, hipMipmappedArray_const_t mipmap,
                                          const hipChannelFormatDesc* format) {
  return texture_call([&] { bind_as(reference, resource_of(mipmap), deref(format)); });
}

hipError_t hipUnbindTexture(const textureReference* reference) {
  return texture_call([&] { unbind(reference); });
}

hipError_t hipGetTextureAlignmentOffset(size_t* offset, const textureReference* reference) {
  return texture_call([&] {
    require(offset && reference, rocm().refuses_as_cuda ? hipErrorInvalidTexture : hipErrorInvalidValue);
    *offset = 0;
  });
}

hipError_t hipTexRefSetAddress(size_t* offset, textureReference* reference, hipDeviceptr_t pointer, size_t bytes) {
  return texture_call([&] {
    const Element element{deref(reference).format, static_cast<unsigned>(reference->numChannels)};
    bind_linear(offset, reference, pointer, element.channels(), bytes);
  });
}

hipError_t hipTexRefSetAddress2D(textureReference* reference, const HIP_ARRAY_DESCRIPTOR* descriptor,
                                 hipDeviceptr_t pointer, size_t pitch) {
  return texture_call([&] {
    const auto& [width, height, format, count] = deref(descriptor);
    bind_pitched(nullptr, reference, pointer, Element{format, count}.channels(), width, height, pitch);
  });
}

hipError_t hipTexRefSetArray(textureReference* reference, hipArray_const_t array, unsigned int flags) {
  return texture_call(
      [&] { bind_whole(reference, resource_of(array), *Arrays::get(array, hipErrorInvalidValue), flags); });
}

hipError_t hipTexRefSetMipmappedArray(textureReference* reference, hipMipmappedArray* mipmap, unsigned int flags) {
  return texture_call([&] {
    bind_whole(reference, resource_of(mipmap), *Mipmaps::get(mipmap, hipErrorInvalidValue)->levels()[0], flags);
  });
}

hipError_t hipTexRefGetAddress(hipDeviceptr_t* pointer, const textureReference* reference) {
  return texture_call([&] {
    const auto [type, memory] = bound_to(reference);
    require(type == hipResourceTypeLinear || type == hipResourceTypePitch2D);
    deref(pointer) = type == hipResourceTypeLinear ? memory.linear.devPtr : memory.pitch2D.devPtr;
  });
}

hipError_t hipTexRefGetArray(hipArray_t* array, const textureReference* reference) {
  return texture_call([&] {
    const auto [type, memory] = bound_to(reference);
    require(type == hipResourceTypeArray);
    deref(array) = memory.array.array;
  });
}

hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t* mipmap, const textureReference* reference) {
  return texture_call([&] {
    const auto [type, memory] = bound_to(reference);
    require(type == hipResourceTypeMipmappedArray);
    deref(mipmap) = memory.mipmap.mipmap;
  });
}

hipError_t hipTexRefSetAddressMode(textureReference* reference, int dimension, hipTextureAddressMode mode) {
  return texture_call([&] {
    require(static_cast<unsigned>(mode) <= hipAddressModeBorder);
    deref(reference).addressMode[axis(dimension)] = mode;
  });
}

hipError_t hipTexRefGetAddressMode(hipTextureAddressMode* mode, const textureReference* reference, int dimension) {
  return texture_call([&] { deref(mode) = deref(reference).addressMode[axis(dimension)]; });
}

hipError_t hipTexRefSetBorderColor(textureReference* reference, float* color) {
  return texture_call([&] { set_border(reference, std::span<const float, 4>(&deref(color), 4)); });
}

hipError_t hipTexRefGetBorderColor(float* color, const textureReference* reference) {
  return texture_call([&] { std::ranges::copy(border_of(reference), &deref(color)); });
}

hipError_t hipTexRefSetFormat(textureReference* reference, hipArray_Format format, int channels) {
  return texture_call([&] {
    deref(reference).channelDesc = Element{format, static_cast<unsigned>(channels)}.channels();
    reference->format = format;
    reference->numChannels = channels;
  });
}

hipError_t hipTexRefGetFormat(hipArray_Format* format, int* channels, const textureReference* reference) {
  return texture_call([&] {
    require(format && channels && reference);
    *format = reference->format;
    *channels = reference->numChannels;
  });
}

hipError_t hipTexRefSetFlags(textureReference* reference, unsigned int flags) {
  return texture_call([&] {
    auto& r = deref(reference);
    set_texture_flags(flags, r.readMode, r.normalized, r.sRGB);
  });
}

hipError_t hipTexRefGetFlags(unsigned int* flags, const textureReference* reference) {
  return texture_call([&] {
    const auto& r = deref(reference);
    deref(flags) = texture_flags(r.readMode, r.normalized, r.sRGB);
  });
}

hipError_t hipTexRefSetFilterMode(textureReference* reference, hipTextureFilterMode mode) {
  return texture_call([&] { deref(reference).filterMode = checked(mode); });
}

hipError_t hipTexRefGetFilterMode(hipTextureFilterMode* mode, const textureReference* reference) {
  return texture_call([&] { deref(mode) = deref(reference).filterMode; });
}

hipError_t hipTexRefSetMipmapFilterMode(textureReference* reference, hipTextureFilterMode mode) {
  return texture_call([&] { deref(reference).mipmapFilterMode = checked(mode); });
}

hipError_t hipTexRefGetMipmapFilterMode(hipTextureFilterMode* mode, const textureReference* reference) {
  return texture_call([&] { deref(mode) = deref(reference).mipmapFilterMode; });
}

hipError_t hipTexRefSetMaxAnisotropy(textureReference* reference, unsigned int anisotropy) {
  return texture_call([&] { deref(reference).maxAnisotropy = anisotropy; });
}

hipError_t hipTexRefGetMaxAnisotropy(int* anisotropy, const textureReference* reference) {
  return texture_call([&] { deref(anisotropy) = static_cast<int>(deref(reference).maxAnisotropy); });
}

hipError_t hipTexRefSetMipmapLevelBias(textureReference* reference, float bias) {
  return texture_call([&] { deref(reference).mipmapLevelBias = bias; });
}

hipError_t hipTexRefGetMipmapLevelBias(float* bias, const textureReference* reference) {
  return texture_call([&] { deref(bias) = deref(reference).mipmapLevelBias; });
}

hipError_t hipTexRefSetMipmapLevelClamp(textureReference* reference, float least, float most) {
  return texture_call([&] {
    deref(reference).minMipmapLevelClamp = least;
    reference->maxMipmapLevelClamp = most;
  });
}

hipError_t hipTexRefGetMipmapLevelClamp(float* least, float* most, const textureReference* reference) {
  return texture_call([&] {
    require(least && most && reference);
    *least = reference->minMipmapLevelClamp;
    *most = reference->maxMipmapLevelClamp;
  });
}
