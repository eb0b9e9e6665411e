// Entry points: arrays and mipmapped arrays.
#include "runtime/core/array.hpp"

#include <hip/channel_descriptor.h>

#include "runtime/core/graph/capture.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

void create_array(hipArray_t* array, const HIP_ARRAY3D_DESCRIPTOR& descriptor) {
  require(array != nullptr);
  capture::forbid_unsafe_call();
  *array = Arrays::add(std::make_shared<Array>(current_device(), descriptor));
}

std::shared_ptr<Array> resolve(hipArray_const_t array) { return Arrays::get(array, hipErrorInvalidHandle); }

void create_mipmap(hipMipmappedArray_t* mipmap, const HIP_ARRAY3D_DESCRIPTOR& descriptor, unsigned levels) {
  require(mipmap != nullptr);
  capture::forbid_unsafe_call();
  const auto created = std::make_shared<Mipmap>(current_device(), descriptor, levels);
  *mipmap = Mipmaps::add(created, static_cast<hipMipmappedArray*>(created.get()));
}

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
  return api_call([&] { create_array(array, describe_array(deref(format), extent, flags)); });
}

hipError_t hipArrayCreate(hipArray_t* array, const HIP_ARRAY_DESCRIPTOR* descriptor) {
  return api_call([&] {
    const auto& [width, height, format, channels] = deref(descriptor);
    create_array(array, {width, height, 0, format, channels, hipArrayDefault});
  });
}

hipError_t hipArray3DCreate(hipArray_t* array, const HIP_ARRAY3D_DESCRIPTOR* descriptor) {
  return api_call([&] { create_array(array, deref(descriptor)); });
}

hipError_t hipFreeArray(hipArray_t array) {
  return api_call([&] {
    require(array != nullptr);
    const std::shared_ptr<Array> removed = Arrays::remove(array);
    require(removed != nullptr, hipErrorContextIsDestroyed);
    removed->device().synchronize();
  });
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
  return api_call([&] { create_mipmap(mipmap, describe_array(deref(format), extent, flags), levels); });
}

hipError_t hipMipmappedArrayCreate(hipMipmappedArray_t* mipmap, HIP_ARRAY3D_DESCRIPTOR* descriptor,
                                   unsigned int levels) {
  return api_call([&] { create_mipmap(mipmap, deref(descriptor), levels); });
}

hipError_t hipFreeMipmappedArray(hipMipmappedArray_t mipmap) {
  return api_call([&] {
    require(mipmap != nullptr);
    const std::shared_ptr<Mipmap> removed = Mipmaps::remove(mipmap);
    require(removed != nullptr, hipErrorContextIsDestroyed);
    removed->levels()[0]->device().synchronize();
  });
}

hipError_t hipMipmappedArrayDestroy(hipMipmappedArray_t mipmap) { return hipFreeMipmappedArray(mipmap); }

hipError_t hipGetMipmappedArrayLevel(hipArray_t* array, hipMipmappedArray_const_t mipmap, unsigned int level) {
  return api_call([&] { deref(array) = Mipmaps::get(mipmap, hipErrorInvalidHandle)->handle_of(level); });
}

hipError_t hipMipmappedArrayGetLevel(hipArray_t* array, hipMipmappedArray_t mipmap, unsigned int level) {
  return hipGetMipmappedArrayLevel(array, mipmap, level);
}
