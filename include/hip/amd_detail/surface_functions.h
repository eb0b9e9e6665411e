/* The functions that read and write a surface. They move bits with no conversion, and x counts bytes. */
#ifndef HIP_AMD_DETAIL_SURFACE_FUNCTIONS_H
#define HIP_AMD_DETAIL_SURFACE_FUNCTIONS_H

#include <hip/amd_detail/sampler.h>
#include <hip/api/surface_types.h>

namespace __hip {

/* Null if the access is to be left out. */
template <class T>
__HIP_DEVICE_FN T* element_of(const __hip_surface* surface, int x, int y, int z, int boundary) {
  static_assert(sizeof(T) <= 16 && (sizeof(T) & (sizeof(T) - 1)) == 0, "an element has 1, 2, 4, 8 or 16 bytes");
  const __hip_image& image = surface->image;
  const int last = image.size[0] * image.texel_bytes - int(sizeof(T));
  x &= -int(sizeof(T));
  if (boundary == hipBoundaryModeClamp) {
    x = clamp(x, 0, last) & -int(sizeof(T));
    y = clamp(y, 0, image.size[1] - 1);
    z = clamp(z, 0, image.size[2] - 1);
  }
  if (x < 0 || x > last || unsigned(y) >= unsigned(image.size[1]) || unsigned(z) >= unsigned(image.size[2])) {
    if (boundary == hipBoundaryModeTrap) __builtin_trap();
    return nullptr;
  }
  return reinterpret_cast<T*>(image.data + size_t(unsigned(z)) * image.slice_bytes +
                              size_t(unsigned(y)) * image.row_bytes + unsigned(x));
}

}  // namespace __hip

#define __HIP_SURFACE(name, y, z, ...)                                                                             \
  template <class T>                                                                                               \
  __HIP_IMAGE_FN T surf##name##read(hipSurfaceObject_t surface, __VA_ARGS__ = hipBoundaryModeZero) {               \
    const T* element = __hip::element_of<T>(surface, x, y, z, boundary);                                           \
    return element ? *element : T{};                                                                               \
  }                                                                                                                \
  template <class T>                                                                                               \
  __HIP_IMAGE_FN void surf##name##read(T* result, hipSurfaceObject_t surface, __VA_ARGS__ = hipBoundaryModeZero) { \
    const T* element = __hip::element_of<T>(surface, x, y, z, boundary);                                           \
    *result = element ? *element : T{};                                                                            \
  }                                                                                                                \
  template <class T>                                                                                               \
  __HIP_IMAGE_FN void surf##name##write(T value, hipSurfaceObject_t surface, __VA_ARGS__ = hipBoundaryModeZero) {  \
    if (T* element = __hip::element_of<T>(surface, x, y, z, boundary)) *element = value;                           \
  }

__HIP_SURFACE(1D, 0, 0, int x, int boundary)
__HIP_SURFACE(2D, y, 0, int x, int y, int boundary)
__HIP_SURFACE(3D, y, z, int x, int y, int z, int boundary)
__HIP_SURFACE(1DLayered, 0, layer, int x, int layer, int boundary)
__HIP_SURFACE(2DLayered, y, layer, int x, int y, int layer, int boundary)
__HIP_SURFACE(Cubemap, y, face, int x, int y, int face, int boundary)
/* Programs give the layer and the face either apart, or as 6 * layer + face. */
__HIP_SURFACE(CubemapLayered, y, 6 * layer + face, int x, int y, int face, int layer, int boundary)
__HIP_SURFACE(CubemapLayered, y, layer_face, int x, int y, int layer_face, hipSurfaceBoundaryMode boundary)
#undef __HIP_SURFACE

#endif
