// Entry points: texture references. A reference exists on the host, where the program sets it, and as a variable of
// its kernels. Binding makes a texture object from the settings as they then are, and copies the host's to the device.
#include <hip/api/module.h>

#include <algorithm>
#include <array>
#include <map>
#include <string>
#include <utility>

#include "runtime/core/memory.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/stream.hpp"
#include "runtime/core/texture.hpp"

using namespace rukh;
using namespace rukh::runtime;

namespace {

/// What a textureReference has no room for.
struct Extras {
  std::array<float, 4> border{};
  std::weak_ptr<Texture> texture;  ///< tells the bound object from a later one at the same address

  // Only for a module's reference, whose host side lives here.
  hipModule_t module = nullptr;
  std::string name;
  std::unique_ptr<textureReference> reference;
};

/// The extras of all references, locked.
class References {
 public:
  Extras& operator[](const textureReference* reference) const { return all()[&deref(reference)]; }
  [[nodiscard]] std::map<const textureReference*, Extras>& all() const { return state_.extras; }

 private:
  struct State {
    std::mutex mutex;
    std::map<const textureReference*, Extras> extras;
  };

  State& state_ = immortal<State>();
  std::lock_guard<std::mutex> lock_{state_.mutex};
};

void* device_side(const textureReference* reference, const Extras& extras) {
  void* start = nullptr;
  std::size_t bytes = 0;
  if (extras.module) {
    const hipError_t status = hipModuleGetGlobal(&start, &bytes, extras.module, extras.name.c_str());
    require(status == hipSuccess, status);
  } else {
    const Symbol symbol = find_symbol(reference, current_device());
    start = symbol.start;
    bytes = symbol.bytes;
  }
  require(bytes == sizeof *reference, hipErrorInvalidSymbol);
  return start;
}

hipTextureDesc sampler_of(const textureReference& r, const std::array<float, 4>& border) {
  return {{r.addressMode[0], r.addressMode[1], r.addressMode[2]},
          r.filterMode,
          r.readMode,
          r.sRGB,
          {border[0], border[1], border[2], border[3]},
          r.normalized,
          r.maxAnisotropy,
          r.mipmapFilterMode,
          r.mipmapLevelBias,
          r.minMipmapLevelClamp,
          r.maxMipmapLevelClamp};
}

/// To nothing, if `resource` is null. Kernels that were launched earlier finish with the earlier binding, if there is
/// one.
void bind(const textureReference* reference, const hipResourceDesc* resource,
          const hipResourceViewDesc* view = nullptr) {
  const References references;
  Extras& extras = references[reference];
  void* variable = device_side(reference, extras);
  hipTextureObject_t texture =
      resource ? create_texture(*resource, sampler_of(*reference, extras.border), view) : nullptr;
  extras.texture.expired() ? current_device().streams().null()->drain() : current_device().synchronize();
  const_cast<textureReference*>(reference)->textureObject = texture;
  write_at_once(current_device(), variable, reference, sizeof *reference);
  if (const auto earlier = std::exchange(extras.texture, Textures::find(texture)).lock())
    Textures::remove(earlier->address());
}

/// Software needs no alignment, so the offset that a program must add to its indices is always 0.
void bind_memory(size_t* offset, const textureReference* reference, const void* start,
                 const hipResourceDesc& resource) {
  require(offset || reinterpret_cast<std::uintptr_t>(start) % kPitchAlignment == 0);
  bind(reference, &resource);
  if (offset) *offset = 0;
}

/// Programs leave the size at its default to mean all that there is.
void bind_linear(size_t* offset, const textureReference* reference, const void* start,
                 const hipChannelFormatDesc& format, size_t bytes) {
  if (bytes == UINT_MAX)
    bytes = std::min(require_range(start, 0)->bytes_from(start), kMostLinearTexels * Element::of(format).bytes());
  bind_memory(offset, reference, start, {hipResourceTypeLinear, {.linear = {const_cast<void*>(start), format, bytes}}});
}

void bind_pitched(size_t* offset, const textureReference* reference, const void* start,
                  const hipChannelFormatDesc& format, size_t width, size_t height, size_t pitch) {
  bind_memory(offset, reference, start,
              {hipResourceTypePitch2D, {.pitch2D = {const_cast<void*>(start), format, width, height, pitch}}});
}

hipResourceDesc resource_of(hipArray_const_t array) {
  return {hipResourceTypeArray, {.array = {const_cast<hipArray_t>(array)}}};
}

hipResourceDesc resource_of(hipMipmappedArray_const_t mipmap) {
  return {hipResourceTypeMipmappedArray, {.mipmap = {const_cast<hipMipmappedArray_t>(mipmap)}}};
}

void bind_as(const textureReference* reference, const hipResourceDesc& resource, const hipChannelFormatDesc& format) {
  const hipResourceViewDesc view = view_as(format);
  bind(reference, &resource, &view);
}

/// The reference takes the array's format.
void bind_whole(textureReference* reference, const hipResourceDesc& resource, const Array& array, unsigned flags) {
  require(flags == HIP_TRSA_OVERRIDE_FORMAT);
  deref(reference).format = array.descriptor().Format;
  reference->numChannels = static_cast<int>(array.descriptor().NumChannels);
  bind(reference, &resource);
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
  return api_call([&] { deref(reference) = static_cast<const textureReference*>(symbol); });
}

hipError_t hipModuleGetTexRef(textureReference** reference, hipModule_t module, const char* name) {
  return api_call([&] {
    require(Modules::find(module) != nullptr, hipErrorInvalidHandle);
    require(reference && name && *name);
    const References references;
    std::erase_if(references.all(), [](const auto& entry) {
      const Extras& extras = entry.second;
      const bool unloaded = extras.module && !Modules::find(extras.module);
      if (const auto texture = extras.texture.lock(); texture && unloaded) Textures::remove(texture->address());
      return unloaded;
    });
    for (const auto& [known, extras] : references.all()) {
      if (extras.module == module && extras.name == name) return void(*reference = extras.reference.get());
    }
    Extras extras{{}, {}, module, name, std::make_unique<textureReference>(texture<float>())};
    extras.reference->format = HIP_AD_FORMAT_FLOAT;
    extras.reference->numChannels = 1;
    device_side(extras.reference.get(), extras);
    *reference = extras.reference.get();
    references[*reference] = std::move(extras);
  });
}

hipError_t hipBindTexture(size_t* offset, const textureReference* reference, const void* pointer,
                          const hipChannelFormatDesc* format, size_t bytes) {
  return api_call([&] { bind_linear(offset, reference, pointer, deref(format), bytes); });
}

hipError_t hipBindTexture2D(size_t* offset, const textureReference* reference, const void* pointer,
                            const hipChannelFormatDesc* format, size_t width, size_t height, size_t pitch) {
  return api_call([&] { bind_pitched(offset, reference, pointer, deref(format), width, height, pitch); });
}

hipError_t hipBindTextureToArray(const textureReference* reference, hipArray_const_t array,
                                 const hipChannelFormatDesc* format) {
  return api_call([&] { bind_as(reference, resource_of(array), deref(format)); });
}

hipError_t hipBindTextureToMipmappedArray(const textureReference* reference, hipMipmappedArray_const_t mipmap,
                                          const hipChannelFormatDesc* format) {
  return api_call([&] { bind_as(reference, resource_of(mipmap), deref(format)); });
}

hipError_t hipUnbindTexture(const textureReference* reference) {
  return api_call([&] {
    if (deref(reference).textureObject) bind(reference, nullptr);
  });
}

hipError_t hipGetTextureAlignmentOffset(size_t* offset, const textureReference* reference) {
  return api_call([&] {
    require(offset && reference);
    *offset = 0;
  });
}

hipError_t hipTexRefSetAddress(size_t* offset, textureReference* reference, hipDeviceptr_t pointer, size_t bytes) {
  return api_call([&] {
    const Element element{deref(reference).format, static_cast<unsigned>(reference->numChannels)};
    bind_linear(offset, reference, pointer, element.channels(), bytes);
  });
}

hipError_t hipTexRefSetAddress2D(textureReference* reference, const HIP_ARRAY_DESCRIPTOR* descriptor,
                                 hipDeviceptr_t pointer, size_t pitch) {
  return api_call([&] {
    const auto& [width, height, format, count] = deref(descriptor);
    bind_pitched(nullptr, reference, pointer, Element{format, count}.channels(), width, height, pitch);
  });
}

hipError_t hipTexRefSetArray(textureReference* reference, hipArray_const_t array, unsigned int flags) {
  return api_call([&] { bind_whole(reference, resource_of(array), *Arrays::get(array, hipErrorInvalidValue), flags); });
}

hipError_t hipTexRefSetMipmappedArray(textureReference* reference, hipMipmappedArray* mipmap, unsigned int flags) {
  return api_call([&] {
    bind_whole(reference, resource_of(mipmap), *Mipmaps::get(mipmap, hipErrorInvalidValue)->levels()[0], flags);
  });
}

hipError_t hipTexRefGetAddress(hipDeviceptr_t* pointer, const textureReference* reference) {
  return api_call([&] {
    const auto [type, memory] = bound_to(reference);
    require(type == hipResourceTypeLinear || type == hipResourceTypePitch2D);
    deref(pointer) = type == hipResourceTypeLinear ? memory.linear.devPtr : memory.pitch2D.devPtr;
  });
}

hipError_t hipTexRefGetArray(hipArray_t* array, const textureReference* reference) {
  return api_call([&] {
    const auto [type, memory] = bound_to(reference);
    require(type == hipResourceTypeArray);
    deref(array) = memory.array.array;
  });
}

hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t* mipmap, const textureReference* reference) {
  return api_call([&] {
    const auto [type, memory] = bound_to(reference);
    require(type == hipResourceTypeMipmappedArray);
    deref(mipmap) = memory.mipmap.mipmap;
  });
}

hipError_t hipTexRefSetAddressMode(textureReference* reference, int dimension, hipTextureAddressMode mode) {
  return api_call([&] {
    require(static_cast<unsigned>(mode) <= hipAddressModeBorder);
    deref(reference).addressMode[axis(dimension)] = mode;
  });
}

hipError_t hipTexRefGetAddressMode(hipTextureAddressMode* mode, const textureReference* reference, int dimension) {
  return api_call([&] { deref(mode) = deref(reference).addressMode[axis(dimension)]; });
}

hipError_t hipTexRefSetBorderColor(textureReference* reference, float* color) {
  return api_call([&] { std::copy_n(&deref(color), 4, References()[reference].border.begin()); });
}

hipError_t hipTexRefGetBorderColor(float* color, const textureReference* reference) {
  return api_call([&] { std::ranges::copy(References()[reference].border, &deref(color)); });
}

hipError_t hipTexRefSetFormat(textureReference* reference, hipArray_Format format, int channels) {
  return api_call([&] {
    deref(reference).channelDesc = Element{format, static_cast<unsigned>(channels)}.channels();
    reference->format = format;
    reference->numChannels = channels;
  });
}

hipError_t hipTexRefGetFormat(hipArray_Format* format, int* channels, const textureReference* reference) {
  return api_call([&] {
    require(format && channels && reference);
    *format = reference->format;
    *channels = reference->numChannels;
  });
}

hipError_t hipTexRefSetFlags(textureReference* reference, unsigned int flags) {
  return api_call([&] {
    auto& r = deref(reference);
    set_texture_flags(flags, r.readMode, r.normalized, r.sRGB);
  });
}

hipError_t hipTexRefGetFlags(unsigned int* flags, const textureReference* reference) {
  return api_call([&] {
    const auto& r = deref(reference);
    deref(flags) = texture_flags(r.readMode, r.normalized, r.sRGB);
  });
}

hipError_t hipTexRefSetFilterMode(textureReference* reference, hipTextureFilterMode mode) {
  return api_call([&] { deref(reference).filterMode = checked(mode); });
}

hipError_t hipTexRefGetFilterMode(hipTextureFilterMode* mode, const textureReference* reference) {
  return api_call([&] { deref(mode) = deref(reference).filterMode; });
}

hipError_t hipTexRefSetMipmapFilterMode(textureReference* reference, hipTextureFilterMode mode) {
  return api_call([&] { deref(reference).mipmapFilterMode = checked(mode); });
}

hipError_t hipTexRefGetMipmapFilterMode(hipTextureFilterMode* mode, const textureReference* reference) {
  return api_call([&] { deref(mode) = deref(reference).mipmapFilterMode; });
}

hipError_t hipTexRefSetMaxAnisotropy(textureReference* reference, unsigned int anisotropy) {
  return api_call([&] { deref(reference).maxAnisotropy = anisotropy; });
}

hipError_t hipTexRefGetMaxAnisotropy(int* anisotropy, const textureReference* reference) {
  return api_call([&] { deref(anisotropy) = static_cast<int>(deref(reference).maxAnisotropy); });
}

hipError_t hipTexRefSetMipmapLevelBias(textureReference* reference, float bias) {
  return api_call([&] { deref(reference).mipmapLevelBias = bias; });
}

hipError_t hipTexRefGetMipmapLevelBias(float* bias, const textureReference* reference) {
  return api_call([&] { deref(bias) = deref(reference).mipmapLevelBias; });
}

hipError_t hipTexRefSetMipmapLevelClamp(textureReference* reference, float least, float most) {
  return api_call([&] {
    deref(reference).minMipmapLevelClamp = least;
    reference->maxMipmapLevelClamp = most;
  });
}

hipError_t hipTexRefGetMipmapLevelClamp(float* least, float* most, const textureReference* reference) {
  return api_call([&] {
    require(least && most && reference);
    *least = reference->minMipmapLevelClamp;
    *most = reference->maxMipmapLevelClamp;
  });
}
