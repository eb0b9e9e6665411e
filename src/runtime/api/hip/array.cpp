// Entry points: arrays and mipmapped arrays.
#include "runtime/core/array.hpp"
#include <hip/api/additions.h>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/device/pages.hpp"

#include <hip/channel_descriptor.h>

using namespace rukh;
using namespace rukh::runtime;

namespace {

std::shared_ptr<Array> resolve(hipArray_const_t array) { return Arrays::get(array, hipErrorInvalidHandle); }

}  // namespace

hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

hipError_t hipMallocArray(hipArray_t* array, const hipChannelFormatDesc* format, size_t width, size_t height,
                          unsigned int flags) {
  return hipMalloc3DArray(array, format, {width, height, 0}, flags);
}

hipError_t hipMalloc3DArray(hipArray_t* array, const hipChannelFormatDesc* format, hipExtent extent,
                            unsigned int flags) {
  return api_call([&] {
    require(array != nullptr);
    *array = create_array(describe_array(deref(format), extent, flags));
  });
}

hipError_t hipArrayCreate(hipArray_t* array, const HIP_ARRAY_DESCRIPTOR* descriptor) {
  return api_call([&] {
    const auto& [width, height, format, channels] = deref(descriptor);
    require(array != nullptr);
    *array = create_array({width, height, 0, format, channels, hipArrayDefault});
  });
}

hipError_t hipArray3DCreate(hipArray_t* array, const HIP_ARRAY3D_DESCRIPTOR* descriptor) {
  return api_call([&] {
    require(array != nullptr);
    *array = create_array(deref(descriptor));
  });
}

hipError_t hipFreeArray(hipArray_t array) {
  return api_call([&] { destroy_array(array); });
}

hipError_t hipArrayDestroy(hipArray_t array) { return hipFreeArray(array); }

hipError_t hipArray3DGetDescriptor(HIP_ARRAY3D_DESCRIPTOR* descriptor, hipArray_t array) {
  return api_call([&] { deref(descriptor) = resolve(array)->descriptor(); });
}

hipError_t hipArrayGetDescriptor(HIP_ARRAY_DESCRIPTOR* descriptor, hipArray_t array) {
  return api_call([&] {
    const HIP_ARRAY3D_DESCRIPTOR full = resolve(array)->descriptor();
    deref(descriptor) = {full.Width, full.Height, full.Format, full.NumChannels};
  });
}

hipError_t hipArrayGetInfo(hipChannelFormatDesc* format, hipExtent* extent, unsigned int* flags, hipArray_t array) {
  return api_call([&] {
    const std::shared_ptr<Array> found = resolve(array);
    require(format || extent || flags);
    const HIP_ARRAY3D_DESCRIPTOR& full = found->descriptor();
    if (format) *format = found->channels();
    if (extent) *extent = {full.Width, full.Height, full.Depth};
    if (flags) *flags = full.Flags;
  });
}

hipError_t hipGetChannelDesc(hipChannelFormatDesc* format, hipArray_const_t array) {
  return api_call([&] { deref(format) = resolve(array)->channels(); });
}

hipError_t hipMallocMipmappedArray(hipMipmappedArray_t* mipmap, const hipChannelFormatDesc* format, hipExtent extent,
                                   unsigned int levels, unsigned int flags) {
  return api_call([&] {
    require(mipmap != nullptr);
    *mipmap = create_mipmap(describe_array(deref(format), extent, flags), levels);
  });
}

hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t* mipmap, HIP_ARRAY3D_DESCRIPTOR* descriptor,
                                   unsigned int levels) {
  return api_call([&] {
    require(mipmap != nullptr);
    *mipmap = create_mipmap(deref(descriptor), levels);
  });
}

hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmap) {
  return api_call([&] { destroy_mipmap(mipmap); });
}

hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t mipmap) { return hipFreeMipmappedArray(mipmap); }

hipError_t hipGetMipmappedArrayLevel(hipArray_t* array, hipMipmappedArray_const_t mipmap, unsigned int level) {
  return api_call([&] { deref(array) = Mipmaps::get(mipmap, hipErrorInvalidHandle)->handle_of(level); });
}

hipError_t hipMipmappedArrayGetLevel(hipArray_t* array, hipMipmappedArray_t mipmap, unsigned int level) {
  return hipGetMipmappedArrayLevel(array, mipmap, level);
}

hipError_t hipMipmappedArrayGetMemoryRequirements(hipArrayMemoryRequirements* requirements, hipMipmappedArray_t mipmap,
                                                  hipDevice_t device) {
  return api_call([&] {
    require(requirements != nullptr);
    const auto found = Mipmaps::get(mipmap, hipErrorInvalidHandle);
    device_at(device);
    *requirements = {.alignment = kPitchAlignment, .size = 0};
    for (const auto& level : found->levels())
      requirements->size += device::round_up(level->box().width * level->box().rows(), kPitchAlignment);
  });
}
