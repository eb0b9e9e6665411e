/* The functions that read a texture, through an object or through a reference. */
#ifndef HIP_AMD_DETAIL_TEXTURE_FUNCTIONS_H
#define HIP_AMD_DETAIL_TEXTURE_FUNCTIONS_H

#include <hip/amd_detail/sampler.h>

namespace __hip {

/* What a reference gives. */
template <class T, hipTextureReadMode Mode>
struct Read {
  using type = T;
};
template <class T>
struct Read<T, hipReadModeNormalizedFloat> {
  using type = typename Texel<T>::Normalised;
};

}  // namespace __hip

#define __HIP_LIST(...) __VA_ARGS__

/* Three forms of each: one returns the value, one stores it, and one takes a reference, which gives 0 until bound. */
#define __HIP_FETCH(name, Kind, parameters, arguments, ...)                                                    \
  template <class T>                                                                                           \
  __HIP_IMAGE_FN T name(hipTextureObject_t t, __HIP_LIST parameters) {                                         \
    return __hip::__VA_ARGS__;                                                                                 \
  }                                                                                                            \
  template <class T>                                                                                           \
  __HIP_IMAGE_FN void name(T* result, hipTextureObject_t t, __HIP_LIST parameters) {                           \
    *result = name<T>(t, __HIP_LIST arguments);                                                                \
  }                                                                                                            \
  template <class T, hipTextureReadMode Mode, class Result = __HIP_RESULT>                                     \
  __HIP_IMAGE_FN Result name(const texture<T, hipTextureType##Kind, Mode>& reference, __HIP_LIST parameters) { \
    return reference.textureObject ? name<Result>(reference.textureObject, __HIP_LIST arguments) : Result(0);  \
  }

#define __HIP_RESULT typename __hip::Read<T, Mode>::type
__HIP_FETCH(tex1Dfetch, 1D, (int x), (x), fetch_index<T>(t, x))

__HIP_FETCH(tex1D, 1D, (float x), (x), fetch<T, 1>(t, {{x}}, 0))
__HIP_FETCH(tex2D, 2D, (float x, float y), (x, y), fetch<T, 2>(t, {{x, y}}, 0))
__HIP_FETCH(tex3D, 3D, (float x, float y, float z), (x, y, z), fetch<T, 3>(t, {{x, y, z}}, 0))
__HIP_FETCH(tex1DLayered, 1DLayered, (float x, int layer), (x, layer), fetch<T, 1>(t, {{x}}, layer))
__HIP_FETCH(tex2DLayered, 2DLayered, (float x, float y, int layer), (x, y, layer), fetch<T, 2>(t, {{x, y}}, layer))
__HIP_FETCH(texCubemap, Cubemap, (float x, float y, float z), (x, y, z), fetch_cube<T>(t, x, y, z, 0))
__HIP_FETCH(texCubemapLayered, CubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer),
            fetch_cube<T>(t, x, y, z, layer))

__HIP_FETCH(tex1DLod, 1D, (float x, float level), (x, level), fetch_level<T, 1>(t, {{x}}, 0, level))
__HIP_FETCH(tex2DLod, 2D, (float x, float y, float level), (x, y, level), fetch_level<T, 2>(t, {{x, y}}, 0, level))
__HIP_FETCH(tex3DLod, 3D, (float x, float y, float z, float level), (x, y, z, level),
            fetch_level<T, 3>(t, {{x, y, z}}, 0, level))
__HIP_FETCH(tex1DLayeredLod, 1DLayered, (float x, int layer, float level), (x, layer, level),
            fetch_level<T, 1>(t, {{x}}, layer, level))
__HIP_FETCH(tex2DLayeredLod, 2DLayered, (float x, float y, int layer, float level), (x, y, layer, level),
            fetch_level<T, 2>(t, {{x, y}}, layer, level))
__HIP_FETCH(texCubemapLod, Cubemap, (float x, float y, float z, float level), (x, y, z, level),
            fetch_cube<T>(t, x, y, z, 0, level))
__HIP_FETCH(texCubemapLayeredLod, CubemapLayered, (float x, float y, float z, int layer, float level),
            (x, y, z, layer, level), fetch_cube<T>(t, x, y, z, layer, level))

/* dx and dy are the steps to the positions of the next pixel and of the next row. */
__HIP_FETCH(tex1DGrad, 1D, (float x, float dx, float dy), (x, dx, dy),
            fetch_gradient<T, 1>(t, {{x}}, 0, {{dx}}, {{dy}}))
__HIP_FETCH(tex2DGrad, 2D, (float x, float y, float2 dx, float2 dy), (x, y, dx, dy),
            fetch_gradient<T, 2>(t, {{x, y}}, 0, {{dx.x, dx.y}}, {{dy.x, dy.y}}))
__HIP_FETCH(tex3DGrad, 3D, (float x, float y, float z, float4 dx, float4 dy), (x, y, z, dx, dy),
            fetch_gradient<T, 3>(t, {{x, y, z}}, 0, {{dx.x, dx.y, dx.z}}, {{dy.x, dy.y, dy.z}}))
__HIP_FETCH(tex1DLayeredGrad, 1DLayered, (float x, int layer, float dx, float dy), (x, layer, dx, dy),
            fetch_gradient<T, 1>(t, {{x}}, layer, {{dx}}, {{dy}}))
__HIP_FETCH(tex2DLayeredGrad, 2DLayered, (float x, float y, int layer, float2 dx, float2 dy), (x, y, layer, dx, dy),
            fetch_gradient<T, 2>(t, {{x, y}}, layer, {{dx.x, dx.y}}, {{dy.x, dy.y}}))
__HIP_FETCH(texCubemapGrad, Cubemap, (float x, float y, float z, float4 dx, float4 dy), (x, y, z, dx, dy),
            fetch_cube<T>(t, x, y, z, 0, dx, dy))
__HIP_FETCH(texCubemapLayeredGrad, CubemapLayered, (float x, float y, float z, int layer, float4 dx, float4 dy),
            (x, y, z, layer, dx, dy), fetch_cube<T>(t, x, y, z, layer, dx, dy))
#undef __HIP_RESULT

#define __HIP_RESULT HIP_vector_type<typename __hip::Read<typename __hip::Texel<T>::Channel, Mode>::type, 4>
__HIP_FETCH(tex2Dgather, 2D, (float x, float y, int channel = 0), (x, y, channel), gather<T>(t, {{x, y}}, channel))
#undef __HIP_RESULT

#undef __HIP_FETCH
#undef __HIP_LIST

#endif
