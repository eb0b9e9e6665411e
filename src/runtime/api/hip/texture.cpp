// Entry points: texture objects, in the runtime's and in the driver's terms, and surface objects.
#include "runtime/core/texture.hpp"

#include <algorithm>

#include "runtime/api/hip/call.hpp"
#include "runtime/core/memory.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

std::shared_ptr<Texture> resolve(hipTextureObject_t texture) { return Textures::get(texture, hipErrorInvalidValue); }

/// The two families of enumerations have the same values.
template <class To, class From>
void assign(To& to, From from) {
  to = static_cast<To>(from);
}

/// Copies the members that both forms of a sampler have.
template <class To, class From>
To sampler_as(const From& from) {
  To to{};
  for (int axis = 0; axis < 3; ++axis) assign(to.addressMode[axis], from.addressMode[axis]);
  assign(to.filterMode, from.filterMode);
  assign(to.mipmapFilterMode, from.mipmapFilterMode);
  to.maxAnisotropy = from.maxAnisotropy;
  to.mipmapLevelBias = from.mipmapLevelBias;
  to.minMipmapLevelClamp = from.minMipmapLevelClamp;
  to.maxMipmapLevelClamp = from.maxMipmapLevelClamp;
  std::ranges::copy(from.borderColor, to.borderColor);
  return to;
}

template <class To, class From>
To view_as(const From& from) {
  To to{};
  assign(to.format, from.format);
  to.width = from.width;
  to.height = from.height;
  to.depth = from.depth;
  to.firstMipmapLevel = from.firstMipmapLevel;
  to.lastMipmapLevel = from.lastMipmapLevel;
  to.firstLayer = from.firstLayer;
  to.lastLayer = from.lastLayer;
  return to;
}

hipResourceDesc from_driver(const HIP_RESOURCE_DESC& from) {
  hipResourceDesc to{static_cast<hipResourceType>(from.resType), {}};
  if (to.resType == hipResourceTypeArray) to.res.array = {from.res.array.hArray};
  if (to.resType == hipResourceTypeMipmappedArray) to.res.mipmap = {from.res.mipmap.hMipmappedArray};
  if (to.resType == hipResourceTypeLinear) {
    const auto& [start, format, count, bytes] = from.res.linear;
    to.res.linear = {start, Element{format, count}.channels(), bytes};
  }
  if (to.resType == hipResourceTypePitch2D) {
    const auto& [start, format, count, width, height, pitch] = from.res.pitch2D;
    to.res.pitch2D = {start, Element{format, count}.channels(), width, height, pitch};
  }
  return to;
}

HIP_RESOURCE_DESC to_driver(const hipResourceDesc& from) {
  HIP_RESOURCE_DESC to{static_cast<HIPresourcetype>(from.resType), {}, 0};
  if (from.resType == hipResourceTypeArray) to.res.array = {from.res.array.array};
  if (from.resType == hipResourceTypeMipmappedArray) to.res.mipmap = {from.res.mipmap.mipmap};
  if (from.resType == hipResourceTypeLinear) {
    const auto& [start, channels, bytes] = from.res.linear;
    const auto [format, count] = Element::of(channels);
    to.res.linear = {start, format, count, bytes};
  }
  if (from.resType == hipResourceTypePitch2D) {
    const auto& [start, channels, width, height, pitch] = from.res.pitch2D;
    const auto [format, count] = Element::of(channels);
    to.res.pitch2D = {start, format, count, width, height, pitch};
  }
  return to;
}

void create(hipTextureObject_t* texture, const hipResourceDesc& resource, const hipTextureDesc& sampler,
            const hipResourceViewDesc* view) {
  const void* start = resource.resType == hipResourceTypeLinear    ? resource.res.linear.devPtr
                      : resource.resType == hipResourceTypePitch2D ? resource.res.pitch2D.devPtr
                                                                   : nullptr;
  require(texture && reinterpret_cast<std::uintptr_t>(start) % kPitchAlignment == 0);
  *texture = create_texture(resource, sampler, view);
}

}  // namespace

hipError_t hipCreateTextureObject(hipTextureObject_t* texture, const hipResourceDesc* resource,
                                  const hipTextureDesc* sampler, const hipResourceViewDesc* view) {
  return api_call([&] { create(texture, deref(resource), deref(sampler), view); });
}

hipError_t hipTexObjectCreate(hipTextureObject_t* texture, const HIP_RESOURCE_DESC* resource,
                              const HIP_TEXTURE_DESC* sampler, const HIP_RESOURCE_VIEW_DESC* view) {
  return api_call([&] {
    auto settings = sampler_as<hipTextureDesc>(deref(sampler));
    set_texture_flags(sampler->flags, settings.readMode, settings.normalizedCoords, settings.sRGB);
    const auto part = view ? view_as<hipResourceViewDesc>(*view) : hipResourceViewDesc{};
    create(texture, from_driver(deref(resource)), settings, view ? &part : nullptr);
  });
}

hipError_t hipDestroyTextureObject(hipTextureObject_t texture) {
  return api_call([&] { require(!texture || Textures::remove(texture)); });
}

hipError_t hipTexObjectDestroy(hipTextureObject_t texture) { return hipDestroyTextureObject(texture); }

hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc* resource, hipTextureObject_t texture) {
  return api_call([&] { deref(resource) = resolve(texture)->resource; });
}

hipError_t hipGetTextureObjectResourceViewDesc(hipResourceViewDesc* view, hipTextureObject_t texture) {
  return api_call([&] { deref(view) = resolve(texture)->view; });
}

hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc* sampler, hipTextureObject_t texture) {
  return api_call([&] { deref(sampler) = resolve(texture)->sampler; });
}

hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC* resource, hipTextureObject_t texture) {
  return api_call([&] { deref(resource) = to_driver(resolve(texture)->resource); });
}

hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC* view, hipTextureObject_t texture) {
  return api_call([&] { deref(view) = view_as<HIP_RESOURCE_VIEW_DESC>(resolve(texture)->view); });
}

hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC* sampler, hipTextureObject_t texture) {
  return api_call([&] {
    const hipTextureDesc settings = resolve(texture)->sampler;
    deref(sampler) = sampler_as<HIP_TEXTURE_DESC>(settings);
    sampler->flags = texture_flags(settings.readMode, settings.normalizedCoords, settings.sRGB);
  });
}

hipError_t hipDeviceGetTexture1DLinearMaxWidth(size_t* width, const hipChannelFormatDesc* format, int device) {
  return api_call([&] {
    require(width && Element::of(deref(format)).bytes() > 0);
    device_at(device);
    *width = kMostLinearTexels;
  });
}

hipError_t hipCreateSurfaceObject(hipSurfaceObject_t* surface, const hipResourceDesc* resource) {
  return api_call([&] {
    require(surface != nullptr);
    const auto created = std::make_shared<Surface>(deref(resource));
    *surface = Surfaces::add(created, created->address());
  });
}

hipError_t hipDestroySurfaceObject(hipSurfaceObject_t surface) {
  return api_call([&] { require(!surface || Surfaces::remove(surface)); });
}
