#include "runtime/core/texture_reference.hpp"

#include <hip/api/module.h>

#include <algorithm>
#include <climits>
#include <map>
#include <string>
#include <utility>

#include "runtime/core/memory.hpp"
#include "runtime/core/program.hpp"
#include "runtime/core/stream.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime::texture_reference {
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
  Device& device = current_device();
  const Symbol symbol =
      extras.module
          ? Modules::get(extras.module, hipErrorInvalidHandle)->locate(extras.name.c_str(), device, hipErrorNotFound)
          : find_symbol(reference, device);
  require(symbol.bytes == sizeof *reference, hipErrorInvalidSymbol);
  return symbol.start;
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

}  // namespace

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

void bind_as(const textureReference* reference, const hipResourceDesc& resource, const hipChannelFormatDesc& format) {
  const hipResourceViewDesc view = view_as(format);
  bind(reference, &resource, &view);
}

void bind_whole(textureReference* reference, const hipResourceDesc& resource, const Array& array, unsigned flags) {
  require(flags == HIP_TRSA_OVERRIDE_FORMAT);
  deref(reference).format = array.descriptor().Format;
  reference->numChannels = static_cast<int>(array.descriptor().NumChannels);
  bind(reference, &resource);
}

void unbind(const textureReference* reference) {
  if (deref(reference).textureObject) bind(reference, nullptr);
}

std::array<float, 4> border_of(const textureReference* reference) { return References()[reference].border; }

void set_border(const textureReference* reference, std::span<const float, 4> color) {
  std::ranges::copy(color, References()[reference].border.begin());
}

textureReference* of_module(hipModule_t module, const char* name) {
  const References references;
  std::erase_if(references.all(), [](const auto& entry) {
    const Extras& extras = entry.second;
    const bool unloaded = extras.module && !Modules::find(extras.module);
    if (const auto texture = extras.texture.lock(); texture && unloaded) Textures::remove(texture->address());
    return unloaded;
  });
  for (const auto& [known, extras] : references.all()) {
    if (extras.module == module && extras.name == name) return extras.reference.get();
  }
  Extras extras{{}, {}, module, name, std::make_unique<textureReference>(texture<float>())};
  extras.reference->format = HIP_AD_FORMAT_FLOAT;
  extras.reference->numChannels = 1;
  device_side(extras.reference.get(), extras);
  textureReference* added = extras.reference.get();
  references[added] = std::move(extras);
  return added;
}

}  // namespace rukh::runtime::texture_reference
