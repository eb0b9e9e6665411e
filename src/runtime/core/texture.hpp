// Textures and surfaces. Kernels sample in software, so an object is a description in device memory
// (hip/amd_detail/texture_layout.h), and its handle is that description's address.
#pragma once

#include <hip/api/texture.h>

#include <memory>
#include <vector>

#include "runtime/core/array.hpp"

namespace rukh::runtime {

/// The greatest texture in linear memory, in texels.
inline constexpr int kMostLinearTexels = 1 << 27;

/// Device memory that holds a description, and the arrays that it names.
class DeviceObject {
 public:
  explicit DeviceObject(Device& device) : device_(device) {}
  DeviceObject(const DeviceObject&) = delete;
  DeviceObject& operator=(const DeviceObject&) = delete;

  /// Waits for the device.
  ~DeviceObject();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] std::byte* address() const { return address_; }

 protected:
  void allocate(std::size_t bytes);

  std::vector<std::shared_ptr<Array>> arrays_;

 private:
  Device& device_;
  std::byte* address_ = nullptr;
  std::size_t bytes_ = 0;
};

class Texture : public DeviceObject {
 public:
  /// `view` may be null. Linear memory need only be aligned to a texel.
  Texture(const hipResourceDesc& resource, const hipTextureDesc& sampler, const hipResourceViewDesc* view);

  const hipResourceDesc resource;
  const hipTextureDesc sampler;
  const hipResourceViewDesc view;
};

class Surface : public DeviceObject {
 public:
  explicit Surface(const hipResourceDesc& resource);
};

using Textures = Handles<hipTextureObject_t, Texture>;
using Surfaces = Handles<hipSurfaceObject_t, Surface>;

hipTextureObject_t create_texture(const hipResourceDesc& resource, const hipTextureDesc& sampler,
                                  const hipResourceViewDesc* view);

/// The view that reads all of an array in this format.
hipResourceViewDesc view_as(const hipChannelFormatDesc& format);

/// Three settings as the driver's HIP_TRSF_* flags.
inline unsigned texture_flags(hipTextureReadMode mode, int normalised, int srgb) {
  return (mode == hipReadModeElementType ? HIP_TRSF_READ_AS_INTEGER : 0) |
         (normalised ? HIP_TRSF_NORMALIZED_COORDINATES : 0) | (srgb ? HIP_TRSF_SRGB : 0);
}

inline void set_texture_flags(unsigned flags, hipTextureReadMode& mode, int& normalised, int& srgb) {
  mode = flags & HIP_TRSF_READ_AS_INTEGER ? hipReadModeElementType : hipReadModeNormalizedFloat;
  normalised = (flags & HIP_TRSF_NORMALIZED_COORDINATES) != 0;
  srgb = (flags & HIP_TRSF_SRGB) != 0;
}

void destroy_textures(Device& device);

}  // namespace rukh::runtime
