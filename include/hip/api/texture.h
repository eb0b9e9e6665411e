// Making textures and surfaces.
#pragma once

#include <hip/api/array.h>
#include <hip/api/base.h>
#include <hip/api/surface_types.h>
#include <hip/api/texture_types.h>
#include <limits.h>

__RUKH_BEGIN_API

// Objects.
hipError_t hipCreateSurfaceObject(hipSurfaceObject_t* surface, const hipResourceDesc* resource);
hipError_t hipCreateTextureObject(hipTextureObject_t* texture, const hipResourceDesc* resource,
                                  const hipTextureDesc* sampler, const hipResourceViewDesc* view);
hipError_t hipDestroySurfaceObject(hipSurfaceObject_t surface);
hipError_t hipDestroyTextureObject(hipTextureObject_t texture);
hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc* resource, hipTextureObject_t texture);
hipError_t hipGetTextureObjectResourceViewDesc(hipResourceViewDesc* view, hipTextureObject_t texture);
hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc* sampler, hipTextureObject_t texture);
hipError_t hipTexObjectCreate(hipTextureObject_t* texture, const HIP_RESOURCE_DESC* resource,
                              const HIP_TEXTURE_DESC* sampler, const HIP_RESOURCE_VIEW_DESC* view);
hipError_t hipTexObjectDestroy(hipTextureObject_t texture);
hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC* resource, hipTextureObject_t texture);
hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC* view, hipTextureObject_t texture);
hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC* sampler, hipTextureObject_t texture);
hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t* width, const hipChannelFormatDesc* format, int device);

// References.
hipError_t hipGetTextureReference(const textureReference** reference, const void* symbol);
hipError_t hipModuleGetTexRef(textureReference** reference, hipModule_t module, const char* name);
hipError_t hipBindTexture(size_t* offset, const textureReference* reference, const void* pointer,
                          const hipChannelFormatDesc* format, size_t bytes __RUKH_DEFAULT(UINT_MAX));
hipError_t hipBindTexture2D(size_t* offset, const textureReference* reference, const void* pointer,
                            const hipChannelFormatDesc* format, size_t width, size_t height, size_t pitch);
hipError_t hipBindTextureToArray(const textureReference* reference, hipArray_const_t array,
                                 const hipChannelFormatDesc* format);
hipError_t hipBindTextureToMipmappedArray(const textureReference* reference, hipMipmappedArray_const_t mipmap,
                                          const hipChannelFormatDesc* format);
hipError_t hipUnbindTexture(const textureReference* reference);
hipError_t hipGetTextureAlignmentOffset(size_t* offset, const textureReference* reference);
hipError_t hipTexRefGetAddress(hipDeviceptr_t* pointer, const textureReference* reference);
hipError_t hipTexRefSetAddress(size_t* offset, textureReference* reference, hipDeviceptr_t pointer, size_t bytes);
hipError_t hipTexRefSetAddress2D(textureReference* reference, const HIP_ARRAY_DESCRIPTOR* descriptor,
                                 hipDeviceptr_t pointer, size_t pitch);
hipError_t hipTexRefGetAddressMode(hipTextureAddressMode* mode, const textureReference* reference, int dimension);
hipError_t hipTexRefSetAddressMode(textureReference* reference, int dimension, hipTextureAddressMode mode);
hipError_t hipTexRefGetBorderColor(float* color, const textureReference* reference);
hipError_t hipTexRefSetBorderColor(textureReference* reference, float* color);
hipError_t hipTexRefGetFormat(hipArray_Format* format, int* channels, const textureReference* reference);
hipError_t hipTexRefSetFormat(textureReference* reference, hipArray_Format format, int channels);
hipError_t hipTexRefGetMaxAnisotropy(int* anisotropy, const textureReference* reference);
hipError_t hipTexRefSetMaxAnisotropy(textureReference* reference, unsigned int anisotropy);
hipError_t hipTexRefGetMipmapLevelBias(float* bias, const textureReference* reference);
hipError_t hipTexRefSetMipmapLevelBias(textureReference* reference, float bias);
hipError_t hipTexRefGetMipmapLevelClamp(float* least, float* most, const textureReference* reference);
hipError_t hipTexRefSetMipmapLevelClamp(textureReference* reference, float least, float most);
hipError_t hipTexRefGetArray(hipArray_t* array, const textureReference* reference);
hipError_t hipTexRefGetFilterMode(hipTextureFilterMode* mode, const textureReference* reference);
hipError_t hipTexRefGetFlags(unsigned int* flags, const textureReference* reference);
hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t* mipmap, const textureReference* reference);
hipError_t hipTexRefGetMipmapFilterMode(hipTextureFilterMode* mode, const textureReference* reference);
hipError_t hipTexRefSetArray(textureReference* reference, hipArray_const_t array, unsigned int flags);
hipError_t hipTexRefSetFilterMode(textureReference* reference, hipTextureFilterMode mode);
hipError_t hipTexRefSetFlags(textureReference* reference, unsigned int flags);
hipError_t hipTexRefSetMipmapFilterMode(textureReference* reference, hipTextureFilterMode mode);
hipError_t hipTexRefSetMipmappedArray(textureReference* reference, hipMipmappedArray* mipmap, unsigned int flags);

__RUKH_END_API

#ifdef __cplusplus

// The same for a `texture`. Where no format is given, it is the array's, or else the texture's own.

template <class T, int Kind, hipTextureReadMode Mode>
inline hipError_t hipBindTexture(size_t* offset, const texture<T, Kind, Mode>& reference, const void* pointer,
                                 size_t bytes = UINT_MAX) {
  return hipBindTexture(offset, &reference, pointer, &reference.channelDesc, bytes);
}

template <class T, int Kind, hipTextureReadMode Mode>
inline hipError_t hipBindTexture(size_t* offset, const texture<T, Kind, Mode>& reference, const void* pointer,
                                 const hipChannelFormatDesc& format, size_t bytes = UINT_MAX) {
  return hipBindTexture(offset, &reference, pointer, &format, bytes);
}

template <class T, int Kind, hipTextureReadMode Mode>
inline hipError_t hipBindTexture2D(size_t* offset, const texture<T, Kind, Mode>& reference, const void* pointer,
                                   size_t width, size_t height, size_t pitch) {
  return hipBindTexture2D(offset, &reference, pointer, &reference.channelDesc, width, height, pitch);
}

template <class T, int Kind, hipTextureReadMode Mode>
inline hipError_t hipBindTexture2D(size_t* offset, const texture<T, Kind, Mode>& reference, const void* pointer,
                                   const hipChannelFormatDesc& format, size_t width, size_t height, size_t pitch) {
  return hipBindTexture2D(offset, &reference, pointer, &format, width, height, pitch);
}

template <class T, int Kind, hipTextureReadMode Mode>
inline hipError_t hipBindTextureToArray(const texture<T, Kind, Mode>& reference, hipArray_const_t array,
                                        const hipChannelFormatDesc& format) {
  return hipBindTextureToArray(&reference, array, &format);
}

template <class T, int Kind, hipTextureReadMode Mode>
inline hipError_t hipBindTextureToArray(const texture<T, Kind, Mode>& reference, hipArray_const_t array) {
  hipChannelFormatDesc format;
  const hipError_t status = hipGetChannelDesc(&format, array);
  return status == hipSuccess ? hipBindTextureToArray(&reference, array, &format) : status;
}

template <class T, int Kind, hipTextureReadMode Mode>
inline hipError_t hipBindTextureToMipmappedArray(const texture<T, Kind, Mode>& reference,
                                                 hipMipmappedArray_const_t mipmap, const hipChannelFormatDesc& format) {
  return hipBindTextureToMipmappedArray(&reference, mipmap, &format);
}

template <class T, int Kind, hipTextureReadMode Mode>
inline hipError_t hipBindTextureToMipmappedArray(const texture<T, Kind, Mode>& reference,
                                                 hipMipmappedArray_const_t mipmap) {
  hipArray_t level;
  const hipError_t status = hipGetMipmappedArrayLevel(&level, mipmap, 0);
  return status == hipSuccess ? hipBindTextureToMipmappedArray(&reference, mipmap, &mipmap->desc) : status;
}

template <class T, int Kind, hipTextureReadMode Mode>
inline hipError_t hipUnbindTexture(const texture<T, Kind, Mode>& reference) {
  return hipUnbindTexture(&reference);
}

#endif
