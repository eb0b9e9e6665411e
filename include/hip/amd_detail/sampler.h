/* A texture unit in software. The type of the result and the number of axes are known as the kernel is compiled. The
   format and the modes are read from the texture, and are normally the same in every lane, so a choice among them is a
   plain branch. All is templates, so a file that reads no texture only parses this. */
#ifndef HIP_AMD_DETAIL_SAMPLER_H
#define HIP_AMD_DETAIL_SAMPLER_H

#include <hip/amd_detail/rounding.h>
#include <hip/amd_detail/texture_layout.h>
#include <hip/api/vector_types.h>

namespace __hip {

template <class T>
struct Texel {
  using Channel = T;
  using Normalised = float;
  static constexpr int count = 1;
};
template <class T, unsigned __n>
struct Texel<HIP_vector_type<T, __n>> {
  using Channel = T;
  using Normalised = HIP_vector_type<float, __n>;
  static constexpr int count = __n;
};

/* A texel's first n channels, each widened to a word: an integer, or the bits of a float. */
template <int __n>
struct Words {
  unsigned at[__n];
};

/* A position, or a step, along the axes that are addressed and filtered. */
template <int Axes>
struct Place {
  float at[Axes];
};

template <class T>
__HIP_DEVICE_FN T clamp(T x, T least, T most) {
  return __builtin_elementwise_min(__builtin_elementwise_max(x, least), most);
}

template <class T, int __n>
__HIP_DEVICE_FN T texel_from(Words<__n> words) {
  using Channel = typename Texel<T>::Channel;
  static_assert((__is_integral(Channel) || __is_same(Channel, float)) && sizeof(Channel) <= 4 && __n != 3,
                "a texel has 1, 2 or 4 channels of char, short, int or float");
  Channel channels[__n];
#pragma unroll
  for (int c = 0; c < __n; ++c)
    channels[c] = __is_integral(Channel) ? Channel(words.at[c]) : Channel(bit_cast<float>(words.at[c]));
  return bit_cast<T>(channels);
}

/* A narrow channel is cut from the aligned word that holds it, since vector units gather only words. */
template <int __n>
__HIP_DEVICE_FN Words<__n> decode(const __hip_texture& t, const char* texel) {
  Words<__n> words;
  if (t.channel_bytes == 4 && t.channels >= __n) {
    __builtin_memcpy(&words, __builtin_assume_aligned(texel, sizeof words), sizeof words);
    return words;
  }
  const int spare = 32 - 8 * t.channel_bytes;
  const bool is_signed = t.kind == hipChannelFormatKindSigned;
  const bool floats = t.conversion != __hip_texture::kAsStored || t.kind == hipChannelFormatKindFloat;
#pragma unroll
  for (int c = 0; c < __n; ++c) {
    words.at[c] = c < 3 ? 0 : floats ? bit_cast<unsigned>(1.0f) : 1;
    if (c >= t.channels) continue;
    const char* channel = texel + c * t.channel_bytes;
    const int lead = int(reinterpret_cast<size_t>(channel) & 3);
    const unsigned top = *reinterpret_cast<const unsigned*>(channel - lead) << (spare - 8 * lead);
    const int value = is_signed ? int(top) >> spare : int(top >> spare);
    if (t.conversion == __hip_texture::kAsStored) {
      words.at[c] = unsigned(value);
    } else if (t.conversion == __hip_texture::kFromHalf) {
      words.at[c] = bit_cast<unsigned>(float(bit_cast<_Float16>(short(value))));
    } else if (t.from_srgb && c < 3) {
      words.at[c] = bit_cast<unsigned>(t.from_srgb[value]);
    } else {
      const float most = float(~0u >> spare >> (is_signed ? 1 : 0));
      words.at[c] = bit_cast<unsigned>(__builtin_elementwise_max(float(value) / most, -1.0f));
    }
  }
  return words;
}

/* The texel at whole-numbered coordinates, which may lie outside the image. */
template <int __n, int Axes>
__HIP_DEVICE_FN Words<__n> texel_at(const __hip_texture& t, const __hip_image& image, Place<Axes> place, int layer) {
  int index[3] = {0, 0, clamp(layer, 0, image.size[2] - 1)};
  bool outside = false;
#pragma unroll
  for (int a = 0; a < Axes; ++a) {
    const hipTextureAddressMode mode = t.address_mode[a];
    float x = place.at[a];
    if (mode == hipAddressModeWrap || mode == hipAddressModeMirror) {
      const float size = float(image.size[a]), period = mode == hipAddressModeWrap ? size : 2 * size;
      x -= period * __builtin_floorf(x / period);
      x = x < size ? x : period - 1 - x;
    }
    index[a] = clamp(int(x), 0, image.size[a] - 1);
    outside |= (mode == hipAddressModeBorder) & (index[a] != int(x));
  }
  Words<__n> words = decode<__n>(t, image.data + size_t(unsigned(index[2])) * image.slice_bytes +
                                        size_t(unsigned(index[1])) * image.row_bytes +
                                        unsigned(index[0]) * unsigned(image.texel_bytes));
#pragma unroll
  for (int c = 0; c < __n; ++c) words.at[c] = outside ? t.border[c] : words.at[c];
  return words;
}

/* The texels around a position: the first of them, and how far the position is toward the next. */
template <int Axes>
struct Footprint {
  Place<Axes> first;
  Place<Axes> fraction;

  /* As in the hardware, a filter's weights have 8 bits. */
  __HIP_DEVICE_FN Footprint(const __hip_texture& t, const __hip_image& image, Place<Axes> place, bool filtered) {
#pragma unroll
    for (int a = 0; a < Axes; ++a) {
      float x = t.normalised_coordinates ? place.at[a] * float(image.size[a]) : place.at[a];
      if (filtered) x = __builtin_rintf((x - 0.5f) * 256) * (1.0f / 256);
      first.at[a] = __builtin_floorf(x);
      fraction.at[a] = filtered && x > first.at[a] ? x - first.at[a] : 0;
    }
  }

  /* Bit a of `corner` is a step along axis a. */
  __HIP_DEVICE_FN Place<Axes> place(int corner) const {
    Place<Axes> place;
#pragma unroll
    for (int a = 0; a < Axes; ++a) place.at[a] = first.at[a] + float(corner >> a & 1);
    return place;
  }
  __HIP_DEVICE_FN float weight(int corner) const {
    float weight = 1;
#pragma unroll
    for (int a = 0; a < Axes; ++a) weight *= corner >> a & 1 ? fraction.at[a] : 1 - fraction.at[a];
    return weight;
  }
};

/* A term of weight 1 keeps its bits, so integers pass through, and one of weight 0 is
   left out, even if it is not finite. */
template <int __n>
__HIP_DEVICE_FN void blend(Words<__n>& sum, Words<__n> term, float weight) {
#pragma unroll
  for (int c = 0; c < __n; ++c) {
    const unsigned mixed = bit_cast<unsigned>(bit_cast<float>(sum.at[c]) + weight * bit_cast<float>(term.at[c]));
    sum.at[c] = weight == 1 ? term.at[c] : weight == 0 ? sum.at[c] : mixed;
  }
}

template <int __n, int Axes>
__device__ inline Words<__n> sample(const __hip_texture& t, const __hip_image& image, Place<Axes> place, int layer) {
  const bool filtered = t.filter == hipFilterModeLinear;
  const Footprint<Axes> footprint(t, image, place, filtered);
  Words<__n> sum = {};
#pragma nounroll
  for (int corner = 0; corner < (filtered ? 1 << Axes : 1); ++corner)
    blend(sum, texel_at<__n>(t, image, footprint.place(corner), layer), footprint.weight(corner));
  return sum;
}

template <class T, int Axes>
__HIP_DEVICE_FN T fetch(const __hip_texture* t, Place<Axes> place, int layer) {
  return texel_from<T>(sample<Texel<T>::count>(*t, t->levels[0], place, layer));
}

template <class T, int Axes>
__HIP_DEVICE_FN T fetch_level(const __hip_texture* t, Place<Axes> place, int layer, float level) {
  const bool filtered = t->level_filter == hipFilterModeLinear;
  level = clamp(level + t->level_bias, t->least_level, t->greatest_level);
  level = filtered ? __builtin_rintf(level * 256) * (1.0f / 256) : __builtin_floorf(level + 0.5f);
  const float fraction = level - __builtin_floorf(level);
  Words<Texel<T>::count> sum = {};
#pragma nounroll
  for (int next = 0; next <= int(filtered); ++next) {
    const __hip_image& image = t->levels[int(next ? __builtin_ceilf(level) : level)];
    blend(sum, sample<Texel<T>::count>(*t, image, place, layer), next ? fraction : 1 - fraction);
  }
  return texel_from<T>(sum);
}

/* From the level on which the longer of two steps covers one texel. */
template <class T, int Axes>
__HIP_DEVICE_FN T fetch_gradient(const __hip_texture* t, Place<Axes> place, int layer, Place<Axes> across,
                                 Place<Axes> down) {
  float across_squared = 0, down_squared = 0;
#pragma unroll
  for (int a = 0; a < Axes; ++a) {
    const float scale = t->normalised_coordinates ? float(t->levels[0].size[a]) : 1;
    across_squared += across.at[a] * scale * (across.at[a] * scale);
    down_squared += down.at[a] * scale * (down.at[a] * scale);
  }
  return fetch_level<T>(t, place, layer, 0.5f * __builtin_log2f(__builtin_fmaxf(across_squared, down_squared)));
}

/* Zero outside the texture, whatever its modes. */
template <class T>
__HIP_DEVICE_FN T fetch_index(const __hip_texture* t, int index) {
  const __hip_image& image = t->levels[0];
  Words<Texel<T>::count> words = {};
  if (unsigned(index) < unsigned(image.size[0]))
    words = decode<Texel<T>::count>(*t, image.data + unsigned(index) * unsigned(image.texel_bytes));
  return texel_from<T>(words);
}

/* One channel of the four texels that a filter would read, in the order (0, 1), (1, 1), (1, 0), (0, 0). A
   shorter T gets the first of them. */
template <class T>
__device__ inline T gather(const __hip_texture* t, Place<2> place, int channel) {
  const Footprint<2> footprint(*t, t->levels[0], place, true);
  Words<4> four = {};
#pragma nounroll
  for (int i = 0; i < 4; ++i) {
    const Words<4> w = texel_at<4>(*t, t->levels[0], footprint.place(0x0132 >> 4 * i & 3), 0);
    const unsigned word = channel == 1 ? w.at[1] : channel == 2 ? w.at[2] : channel == 3 ? w.at[3] : w.at[0];
    four = {{four.at[1], four.at[2], four.at[3], word}};
  }
  Words<Texel<T>::count> first;
  __builtin_memcpy(&first, &four, sizeof first);
  return texel_from<T>(first);
}

/* Where a direction meets a cube. The faces are +x, -x, +y, -y, +z and -z, and an edge belongs to the later axis. */
template <class /* a template, to be instantiated only if used */>
struct CubePoint {
  int face;
  Place<3> direction; /* in the face's frame */

  __HIP_DEVICE_FN CubePoint(float x, float y, float z) {
    const float ax = __builtin_fabsf(x), ay = __builtin_fabsf(y), az = __builtin_fabsf(z);
    face = az >= ax && az >= ay ? 4 + (z < 0) : ay >= ax ? 2 + (y < 0) : x < 0;
    direction = turn(x, y, z);
  }

  /* A vector as its parts along the face's two axes and its outward normal. */
  __HIP_DEVICE_FN Place<3> turn(float x, float y, float z) const {
    const float sign = face & 1 ? -1 : 1;
    if (face < 2) return {{-sign * z, -y, sign * x}};
    return face < 4 ? Place<3>{{x, sign * z, sign * y}} : Place<3>{{sign * x, -y, sign * z}};
  }

  __HIP_DEVICE_FN Place<2> place() const {
    return {{0.5f * direction.at[0] / direction.at[2] + 0.5f, 0.5f * direction.at[1] / direction.at[2] + 0.5f}};
  }

  /* How far `place` moves as the direction does. */
  template <class Vector>
  __HIP_DEVICE_FN Place<2> step(Vector change) const {
    const Place<3> d = turn(change.x, change.y, change.z);
    const float scale = 0.5f / direction.at[2], growth = d.at[2] / direction.at[2];
    return {{scale * (d.at[0] - direction.at[0] * growth), scale * (d.at[1] - direction.at[1] * growth)}};
  }

  __HIP_DEVICE_FN int slice(const __hip_texture* t, int layer) const {
    return 6 * clamp(layer, 0, (t->levels[0].size[2] - 1) / 6) + face;
  }
};

template <class T>
__HIP_DEVICE_FN T fetch_cube(const __hip_texture* t, float x, float y, float z, int layer) {
  const CubePoint<T> point(x, y, z);
  return fetch<T>(t, point.place(), point.slice(t, layer));
}
template <class T>
__HIP_DEVICE_FN T fetch_cube(const __hip_texture* t, float x, float y, float z, int layer, float level) {
  const CubePoint<T> point(x, y, z);
  return fetch_level<T>(t, point.place(), point.slice(t, layer), level);
}
template <class T, class Vector>
__HIP_DEVICE_FN T fetch_cube(const __hip_texture* t, float x, float y, float z, int layer, Vector across, Vector down) {
  const CubePoint<T> point(x, y, z);
  return fetch_gradient<T>(t, point.place(), point.slice(t, layer), point.step(across), point.step(down));
}

}  // namespace __hip

#endif
