// Arrays: dense boxes of elements in device memory, alone or as the levels of a mipmap.
#pragma once

#include <hip/api/array.h>

#include "runtime/core/handles.hpp"
#include "runtime/core/runtime.hpp"

namespace rukh::runtime {

// The greatest sides, in elements, as on an AMD GPU.
inline constexpr int kMostArraySide = 16384;
inline constexpr int kMostArrayDepth = 8192;

/// An element's format in the driver's terms. Each function refuses one that no array can have.
struct Element {
  static Element of(const hipChannelFormatDesc& channels);
  [[nodiscard]] hipChannelFormatDesc channels() const;
  [[nodiscard]] std::size_t bytes() const { return channels().x / 8 * count; }

  hipArray_Format format;
  unsigned count;
};

class Array {
 public:
  Array(Device& device, const HIP_ARRAY3D_DESCRIPTOR& descriptor);
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const HIP_ARRAY3D_DESCRIPTOR& descriptor() const { return descriptor_; }
  [[nodiscard]] hipChannelFormatDesc channels() const {
    return Element{descriptor_.Format, descriptor_.NumChannels}.channels();
  }
  [[nodiscard]] std::size_t element_bytes() const { return box_.width / descriptor_.Width; }
  [[nodiscard]] const device::Box& box() const { return box_; }

  /// Where a box that starts at `origin` lies. It must be inside the array; x is in bytes.
  [[nodiscard]] device::Pitched locate(hipPos origin, const device::Box& box) const;

 private:
  [[nodiscard]] std::size_t bytes() const { return box_.width * box_.rows(); }

  Device& device_;
  HIP_ARRAY3D_DESCRIPTOR descriptor_;
  device::Box box_;
  std::byte* data_;
};

/// Programs may read its members, so its handle is its address.
class Mipmap : public hipMipmappedArray {
 public:
  /// It has at least one level, and may have none after the first that is a single element.
  Mipmap(Device& device, HIP_ARRAY3D_DESCRIPTOR descriptor, unsigned levels);
  Mipmap(const Mipmap&) = delete;
  Mipmap& operator=(const Mipmap&) = delete;
  ~Mipmap();

  [[nodiscard]] const std::vector<std::shared_ptr<Array>>& levels() const { return levels_; }

  /// It lasts as long as the mipmap. The program may free it earlier, which leaves the level as it is.
  hipArray_t handle_of(unsigned level);

 private:
  std::vector<std::shared_ptr<Array>> levels_;
  std::mutex mutex_;
  std::vector<hipArray_t> handles_;
};

using Arrays = Handles<hipArray_t, Array>;
using Mipmaps = Handles<hipMipmappedArray_t, Mipmap>;

HIP_ARRAY3D_DESCRIPTOR describe_array(const hipChannelFormatDesc& channels, hipExtent extent, unsigned flags);

// On the current device.
hipArray_t create_array(const HIP_ARRAY3D_DESCRIPTOR& descriptor);
hipMipmappedArray_t create_mipmap(const HIP_ARRAY3D_DESCRIPTOR& descriptor, unsigned levels);

// These wait for the device.
void destroy_array(hipArray_t array);
void destroy_mipmap(hipMipmappedArray_t mipmap);

/// The device is idle.
void destroy_arrays(Device& device);

}  // namespace rukh::runtime
