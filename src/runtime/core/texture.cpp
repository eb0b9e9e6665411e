// From HIP's descriptions of a resource, a sampler and a view to the one that kernels read.
#include "runtime/core/texture.hpp"

#include <hip/amd_detail/texture_layout.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "runtime/core/memory.hpp"
#include "runtime/core/program.hpp"

namespace rukh::runtime {
namespace {

/// hipResourceViewFormat has these in turn, each with 1, 2 and 4 channels.
constexpr std::array kViewFormats{
    HIP_AD_FORMAT_UNSIGNED_INT8,  HIP_AD_FORMAT_SIGNED_INT8,  HIP_AD_FORMAT_UNSIGNED_INT16, HIP_AD_FORMAT_SIGNED_INT16,
    HIP_AD_FORMAT_UNSIGNED_INT32, HIP_AD_FORMAT_SIGNED_INT32, HIP_AD_FORMAT_HALF,           HIP_AD_FORMAT_FLOAT};

struct Description {
  __hip_texture texture;
  std::array<float, 256> from_srgb;  ///< only if the texture points to it
};

hipChannelFormatDesc channels_of(hipResourceViewFormat format) {
  const unsigned index = format - 1;
  require(index < hipResViewFormatUnsignedBlockCompressed7);
  require(index < hipResViewFormatFloat4, hipErrorNotSupported);
  return Element{kViewFormats[index / 3], 1U << index % 3}.channels();
}

__hip_image image_of(const Array& array) {
  const device::Pitched place = array.locate({}, array.box());
  return {reinterpret_cast<char*>(place.start),
          place.pitch,
          place.slice,
          {int(array.descriptor().Width), int(array.box().height), int(array.box().depth)},
          int(array.element_bytes())};
}

__hip_image image_in_memory(void* start, std::size_t texel_bytes, std::size_t width, std::size_t height,
                            std::size_t pitch) {
  require(width > 0 && height > 0 && pitch >= width * texel_bytes && pitch <= INT32_MAX + 1UL);
  require(reinterpret_cast<std::uintptr_t>(start) % texel_bytes == 0 && pitch % texel_bytes == 0);
  require(require_range(start, (height - 1) * pitch + width * texel_bytes)->readable);
  return {static_cast<char*>(start), pitch, 0, {int(width), int(height), 1}, int(texel_bytes)};
}

/// A view's range of levels or of layers, as a first and a count. ROCm ignores these, so 0 to 0 means all.
std::pair<unsigned, unsigned> range_of(unsigned first, unsigned last, std::size_t count) {
  require(first <= last && last < count);
  return {first, last == 0 ? count : last - first + 1};
}

std::vector<std::shared_ptr<Array>> levels_of(const hipResourceDesc& resource, const hipResourceViewDesc& view) {
  if (resource.resType == hipResourceTypeArray) return {Arrays::get(resource.res.array.array, hipErrorInvalidValue)};
  const std::shared_ptr<Mipmap> mipmap = Mipmaps::get(resource.res.mipmap.mipmap, hipErrorInvalidValue);
  const auto [first, count] = range_of(view.firstMipmapLevel, view.lastMipmapLevel, mipmap->levels().size());
  return {mipmap->levels().begin() + first, mipmap->levels().begin() + first + count};
}

__hip_image layers_of(const Array& array, const hipResourceViewDesc& view) {
  __hip_image image = image_of(array);
  const unsigned flags = array.descriptor().Flags;
  if (!(flags & hipArrayLayered)) return image;
  const int faces = flags & hipArrayCubemap ? 6 : 1;
  const auto [first, count] = range_of(view.firstLayer, view.lastLayer, image.size[2] / faces);
  image.data += first * faces * image.slice_bytes;
  image.size[2] = int(count) * faces;
  return image;
}

void set_format(__hip_texture& t, const hipChannelFormatDesc& format, hipTextureReadMode mode) {
  require(static_cast<unsigned>(mode) <= hipReadModeNormalizedFloat);
  const Element element = Element::of(format);
  require(int(element.bytes()) == t.levels[0].texel_bytes);
  t.channels = int(element.count);
  t.channel_bytes = format.x / 8;
  t.kind = format.f;
  t.conversion = t.channel_bytes == 4                    ? __hip_texture::kAsStored
                 : format.f == hipChannelFormatKindFloat ? __hip_texture::kFromHalf
                 : mode == hipReadModeNormalizedFloat    ? __hip_texture::kNormalise
                                                         : __hip_texture::kAsStored;
}

void set_sampler(__hip_texture& t, const hipTextureDesc& sampler, bool cube) {
  t.normalised_coordinates = sampler.normalizedCoords || cube;
  for (int axis = 0; axis < 3; ++axis) {
    // Programs leave the modes of unused axes unset, so a mode that is none is no error.
    const hipTextureAddressMode mode = sampler.addressMode[axis];
    const bool repeats = sampler.normalizedCoords && (mode == hipAddressModeWrap || mode == hipAddressModeMirror);
    t.address_mode[axis] = !cube && (repeats || mode == hipAddressModeBorder) ? mode : hipAddressModeClamp;
  }
  std::memcpy(t.border, sampler.borderColor, sizeof t.border);

  require(static_cast<unsigned>(sampler.filterMode) <= hipFilterModeLinear);
  if (t.kind != hipChannelFormatKindFloat && t.conversion == __hip_texture::kAsStored) return;
  t.filter = sampler.filterMode;
  if (sampler.mipmapFilterMode == hipFilterModeLinear) t.level_filter = hipFilterModeLinear;
}

void set_levels(__hip_texture& t, const hipTextureDesc& sampler, std::size_t count) {
  const auto last = static_cast<float>(count - 1);
  const auto within = [](float level, float most) { return level > 0 ? std::min(level, most) : 0; };
  t.level_bias = std::isfinite(sampler.mipmapLevelBias) ? sampler.mipmapLevelBias : 0;
  // ROCm ignores the limits, so its programs leave the upper one at 0.
  t.greatest_level = sampler.maxMipmapLevelClamp > 0 ? within(sampler.maxMipmapLevelClamp, last) : last;
  t.least_level = within(sampler.minMipmapLevelClamp, t.greatest_level);
}

/// IEC 61966-2-1.
float from_srgb(double value) { return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4); }

}  // namespace

DeviceObject::~DeviceObject() {
  if (!address_) return;
  guard([&] {
    device_.synchronize();
    untrack(address_);
    device_.backend().release(device::Space::device, address_, bytes_);
  });
}

void DeviceObject::allocate(std::size_t bytes) {
  address_ = static_cast<std::byte*>(allocate_untracked(device_, device::Space::device, bytes));
  bytes_ = bytes;
  track({Allocation::Kind::internal, &device_, address_, bytes});
}

Texture::Texture(const hipResourceDesc& resource, const hipTextureDesc& sampler, const hipResourceViewDesc* view)
    : DeviceObject(current_device()), resource(resource), sampler(sampler), view(view ? *view : hipResourceViewDesc{}) {
  require_textures();
  Description description{};
  __hip_texture& t = description.texture;
  if (resource.resType == hipResourceTypeLinear) {
    const auto& [start, format, bytes] = resource.res.linear;
    const std::size_t texel_bytes = Element::of(format).bytes();
    require(!view && bytes / texel_bytes <= kMostLinearTexels);
    t.levels[0] = image_in_memory(start, texel_bytes, bytes / texel_bytes, 1, bytes - bytes % texel_bytes);
    set_format(t, format, sampler.readMode);
    std::ranges::fill(t.address_mode, hipAddressModeBorder);
  } else if (resource.resType == hipResourceTypePitch2D) {
    const auto& [start, format, width, height, pitch] = resource.res.pitch2D;
    require(!view && width <= kMostArraySide && height <= kMostArraySide && pitch % kPitchAlignment == 0);
    t.levels[0] = image_in_memory(start, Element::of(format).bytes(), width, height, pitch);
    set_format(t, format, sampler.readMode);
    set_sampler(t, sampler, false);
  } else {
    require(resource.resType == hipResourceTypeArray ||
            (resource.resType == hipResourceTypeMipmappedArray && sampler.normalizedCoords));
    arrays_ = levels_of(resource, this->view);
    std::ranges::transform(arrays_, t.levels, [&](const auto& level) { return layers_of(*level, this->view); });
    set_format(t, this->view.format ? channels_of(this->view.format) : arrays_[0]->channels(), sampler.readMode);
    set_sampler(t, sampler, arrays_[0]->descriptor().Flags & hipArrayCubemap);
    set_levels(t, sampler, arrays_.size());
  }

  const bool srgb = sampler.sRGB && t.conversion == __hip_texture::kNormalise && t.channel_bytes == 1 &&
                    t.kind == hipChannelFormatKindUnsigned;
  const std::size_t bytes = srgb ? sizeof description : sizeof t;
  allocate(bytes);
  if (srgb) {
    t.from_srgb = reinterpret_cast<float*>(address() + offsetof(Description, from_srgb));
    for (int i = 0; i < 256; ++i) description.from_srgb[i] = from_srgb(i / 255.0);
  }
  write_at_once(device(), address(), &description, bytes);
}

Surface::Surface(const hipResourceDesc& resource) : DeviceObject(current_device()) {
  require_textures();
  require(resource.resType == hipResourceTypeArray);
  arrays_ = levels_of(resource, {});
  const unsigned flags = arrays_[0]->descriptor().Flags;
  require(flags == hipArrayDefault || flags & hipArraySurfaceLoadStore);
  const __hip_surface surface{image_of(*arrays_[0])};
  allocate(sizeof surface);
  write_at_once(device(), address(), &surface, sizeof surface);
}

hipTextureObject_t create_texture(const hipResourceDesc& resource, const hipTextureDesc& sampler,
                                  const hipResourceViewDesc* view) {
  const auto texture = std::make_shared<Texture>(resource, sampler, view);
  return Textures::add(texture, texture->address());
}

hipResourceViewDesc view_as(const hipChannelFormatDesc& format) {
  const Element element = Element::of(format);
  const auto row = std::ranges::find(kViewFormats, element.format) - kViewFormats.begin();
  hipResourceViewDesc view{};
  view.format = static_cast<hipResourceViewFormat>(1 + 3 * row + element.count / 2);
  return view;
}

void destroy_textures(Device& device) {
  const auto owned = [&](const DeviceObject& object) { return &object.device() == &device; };
  Textures::remove_if(owned);
  Surfaces::remove_if(owned);
}

}  // namespace rukh::runtime
