// The formats and the shapes that an array may have.
#include "runtime/core/array.hpp"

#include <algorithm>
#include <array>

#include "runtime/core/capture.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/program.hpp"

namespace rukh::runtime {
namespace {

struct Format {
  hipArray_Format format;
  hipChannelFormatKind kind;
  int bits;
};

constexpr std::array<Format, 8> kFormats{{
    {HIP_AD_FORMAT_UNSIGNED_INT8, hipChannelFormatKindUnsigned, 8},
    {HIP_AD_FORMAT_UNSIGNED_INT16, hipChannelFormatKindUnsigned, 16},
    {HIP_AD_FORMAT_UNSIGNED_INT32, hipChannelFormatKindUnsigned, 32},
    {HIP_AD_FORMAT_SIGNED_INT8, hipChannelFormatKindSigned, 8},
    {HIP_AD_FORMAT_SIGNED_INT16, hipChannelFormatKindSigned, 16},
    {HIP_AD_FORMAT_SIGNED_INT32, hipChannelFormatKindSigned, 32},
    {HIP_AD_FORMAT_HALF, hipChannelFormatKindFloat, 16},
    {HIP_AD_FORMAT_FLOAT, hipChannelFormatKindFloat, 32},
}};

/// A height of 0 means one dimension, and a depth of 0 two. The depth of a layered array counts its layers.
device::Box checked_box(const HIP_ARRAY3D_DESCRIPTOR& descriptor) {
  require_textures();
  const auto& [width, height, depth, format, channels, flags] = descriptor;
  require((flags & ~(hipArrayLayered | hipArraySurfaceLoadStore | hipArrayCubemap | hipArrayTextureGather)) == 0);
  require(width > 0 && width <= kMostArraySide && height <= kMostArraySide && depth <= kMostArrayDepth);
  require(flags & hipArrayLayered ? depth > 0 : height > 0 || depth == 0);
  require(!(flags & hipArrayTextureGather) || (height > 0 && depth == 0));
  require(!(flags & hipArrayCubemap) || (width == height && (flags & hipArrayLayered ? depth % 6 == 0 : depth == 6)));
  return {width * Element{format, channels}.bytes(), std::max(1UL, height), std::max(1UL, depth)};
}

}  // namespace

Element Element::of(const hipChannelFormatDesc& channels) {
  const auto& [x, y, z, w, kind] = channels;
  const unsigned count = w ? 4 : y ? 2 : 1;
  require((count < 2 || y == x) && (count == 4 ? z == x && w == x : z == 0));
  const auto found = std::ranges::find_if(kFormats, [&](const Format& f) { return f.kind == kind && f.bits == x; });
  require(found != kFormats.end());
  return {found->format, count};
}

hipChannelFormatDesc Element::channels() const {
  const auto found = std::ranges::find(kFormats, format, &Format::format);
  require(found != kFormats.end() && (count == 1 || count == 2 || count == 4));
  const auto bits = [&](unsigned channel) { return channel < count ? found->bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), found->kind};
}

Array::Array(Device& device, const HIP_ARRAY3D_DESCRIPTOR& descriptor)
    : device_(device),
      descriptor_(descriptor),
      box_(checked_box(descriptor)),
      data_(static_cast<std::byte*>(allocate_untracked(device, device::Space::device, bytes()))) {
  or_undo([&] { track({Allocation::Kind::internal, &device, data_, bytes()}); },
          [&] { device.backend().release(device::Space::device, data_, bytes()); });
}

Array::~Array() {
  untrack(data_);
  guard([&] { device_.backend().release(device::Space::device, data_, bytes()); });
}

device::Pitched Array::locate(hipPos origin, const device::Box& box) const {
  require(add(origin.x, box.width) <= box_.width && add(origin.y, box.height) <= box_.height &&
          add(origin.z, box.depth) <= box_.depth);
  const std::size_t slice = box_.width * box_.height;
  return {data_ + origin.z * slice + origin.y * box_.width + origin.x, box_.width, slice};
}

Mipmap::Mipmap(Device& device, HIP_ARRAY3D_DESCRIPTOR descriptor, unsigned levels) : hipMipmappedArray() {
  width = descriptor.Width;
  height = descriptor.Height;
  depth = descriptor.Depth;
  flags = descriptor.Flags;
  format = descriptor.Format;
  num_channels = descriptor.NumChannels;
  desc = Element{format, num_channels}.channels();

  const auto halve = [](std::size_t& side) { return side > 1 && (side /= 2); };
  const bool has_depth = !(flags & (hipArrayLayered | hipArrayCubemap));
  for (bool shrunk = true; shrunk && levels_.size() < std::max(1U, levels);) {
    levels_.push_back(std::make_shared<Array>(device, descriptor));
    shrunk = halve(descriptor.Width) + halve(descriptor.Height) + (has_depth && halve(descriptor.Depth)) > 0;
  }
  require(levels <= levels_.size());
  max_mipmap_level = levels_.size() - 1;
  handles_.resize(levels_.size());
}

Mipmap::~Mipmap() {
  for (hipArray_t handle : handles_) Arrays::remove(handle);
}

hipArray_t Mipmap::handle_of(unsigned level) {
  require(level < levels_.size());
  const std::lock_guard lock(mutex_);
  if (!Arrays::find(handles_[level])) handles_[level] = Arrays::add(levels_[level]);
  return handles_[level];
}

HIP_ARRAY3D_DESCRIPTOR describe_array(const hipChannelFormatDesc& channels, hipExtent extent, unsigned flags) {
  const auto [format, count] = Element::of(channels);
  return {extent.width, extent.height, extent.depth, format, count, flags};
}

hipArray_t create_array(const HIP_ARRAY3D_DESCRIPTOR& descriptor) {
  capture::forbid_unsafe_call();
  return Arrays::add(std::make_shared<Array>(current_device(), descriptor));
}

hipMipmappedArray_t create_mipmap(const HIP_ARRAY3D_DESCRIPTOR& descriptor, unsigned levels) {
  capture::forbid_unsafe_call();
  const auto created = std::make_shared<Mipmap>(current_device(), descriptor, levels);
  return Mipmaps::add(created, static_cast<hipMipmappedArray*>(created.get()));
}

void destroy_array(hipArray_t array) {
  require(array != nullptr);
  const std::shared_ptr<Array> removed = Arrays::remove(array);
  require(removed != nullptr, hipErrorContextIsDestroyed);
  removed->device().synchronize();
}

void destroy_mipmap(hipMipmappedArray_t mipmap) {
  require(mipmap != nullptr);
  const std::shared_ptr<Mipmap> removed = Mipmaps::remove(mipmap);
  require(removed != nullptr, hipErrorContextIsDestroyed);
  removed->levels()[0]->device().synchronize();
}

void destroy_arrays(Device& device) {
  Mipmaps::remove_if([&](const Mipmap& mipmap) { return &mipmap.levels()[0]->device() == &device; });
  Arrays::remove_if([&](const Array& array) { return &array.device() == &device; });
}

}  // namespace rukh::runtime
