// The formats and the shapes that an array may have.
#include "runtime/array.hpp"

#include <algorithm>
#include <array>

#include "runtime/memory.hpp"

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

const Format& format_of(const HIP_ARRAY3D_DESCRIPTOR& descriptor) {
  const auto found = std::ranges::find(kFormats, descriptor.Format, &Format::format);
  require(found != kFormats.end());
  return *found;
}

/// A height of 0 means one dimension, and a depth of 0 two. The depth of a layered array counts its layers.
device::Box checked_box(const HIP_ARRAY3D_DESCRIPTOR& descriptor) {
  const auto& [width, height, depth, format, channels, flags] = descriptor;
  require(channels == 1 || channels == 2 || channels == 4);
  require((flags & ~(hipArrayLayered | hipArraySurfaceLoadStore | hipArrayTextureGather)) == 0);
  require(width > 0 && width <= kMostArraySide && height <= kMostArraySide && depth <= kMostArrayDepth);
  require(flags & hipArrayLayered ? depth > 0 : height > 0 || depth == 0);
  require(!(flags & hipArrayTextureGather) || (height > 0 && depth == 0));
  return {width * channels * format_of(descriptor).bits / 8, std::max(1UL, height), std::max(1UL, depth)};
}

}  // namespace

Array::Array(Device& device, const HIP_ARRAY3D_DESCRIPTOR& descriptor)
    : device_(device),
      descriptor_(descriptor),
      box_(checked_box(descriptor)),
      data_(static_cast<std::byte*>(allocate_untracked(device, device::Space::device, bytes()))) {
  track({Allocation::Kind::internal, &device, data_, bytes()});
}

Array::~Array() {
  untrack(data_);
  guard([&] { device_.backend().release(device::Space::device, data_, bytes()); });
}

hipChannelFormatDesc Array::channels() const {
  const Format& format = format_of(descriptor_);
  const auto bits = [&](unsigned channel) { return channel < descriptor_.NumChannels ? format.bits : 0; };
  return {bits(0), bits(1), bits(2), bits(3), format.kind};
}

device::Pitched Array::locate(hipPos origin, const device::Box& box) const {
  require(add(origin.x, box.width) <= box_.width && add(origin.y, box.height) <= box_.height &&
          add(origin.z, box.depth) <= box_.depth);
  const std::size_t slice = box_.width * box_.height;
  return {data_ + origin.z * slice + origin.y * box_.width + origin.x, box_.width, slice};
}

HIP_ARRAY3D_DESCRIPTOR describe_array(const hipChannelFormatDesc& channels, hipExtent extent, unsigned flags) {
  const auto& [x, y, z, w, kind] = channels;
  const unsigned count = w ? 4 : z ? 3 : y ? 2 : 1;
  require((count < 2 || y == x) && (count < 3 || z == x) && (count < 4 || w == x));
  const auto found = std::ranges::find_if(kFormats, [&](const Format& f) { return f.kind == kind && f.bits == x; });
  require(found != kFormats.end());
  return {extent.width, extent.height, extent.depth, found->format, count, flags};
}

void destroy_arrays(Device& device) {
  Arrays::remove_if([&](const Array& array) { return &array.device() == &device; });
}

}  // namespace rukh::runtime
