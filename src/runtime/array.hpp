// Arrays: dense boxes of elements in device memory.
#pragma once

#include <hip/api/array.h>

#include "runtime/handles.hpp"
#include "runtime/runtime.hpp"

namespace rukh::runtime {

// The greatest sides, in elements, as on an AMD GPU.
inline constexpr int kMostArraySide = 16384;
inline constexpr int kMostArrayDepth = 8192;

class Array {
 public:
  Array(Device& device, const HIP_ARRAY3D_DESCRIPTOR& descriptor);
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;
  ~Array();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const HIP_ARRAY3D_DESCRIPTOR& descriptor() const { return descriptor_; }
  [[nodiscard]] hipChannelFormatDesc channels() const;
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

using Arrays = Handles<hipArray_t, Array>;

HIP_ARRAY3D_DESCRIPTOR describe_array(const hipChannelFormatDesc& channels, hipExtent extent, unsigned flags);

/// The device is idle.
void destroy_arrays(Device& device);

}  // namespace rukh::runtime
