// Textures and surfaces. The oracle works in double, from the formulas of OpenCL's and OpenGL's specifications.
#include "kernels/harness.hpp"

#include <array>
#include <cmath>
#include <vector>

texture<float, 1> linear_reference;
texture<uchar2, 2, hipReadModeNormalizedFloat> pitched_reference;

namespace rukh::test {
namespace {

using Point = std::array<double, 3>;

/// Small whole numbers, so that filtered sums are exact.
float texel_value(int x, int y, int z, int level = 0) { return float(mix(x + 16 * y + 256 * z + 4096 * level) % 64); }

hipExtent whole(hipExtent size) { return {size.width, std::max(1UL, size.height), std::max(1UL, size.depth)}; }

template <class T>
void upload(hipArray_t array, const std::vector<T>& texels, hipExtent size) {
  hipMemcpy3DParms copy{};
  copy.srcPtr = {const_cast<T*>(texels.data()), size.width * sizeof(T), size.width, whole(size).height};
  copy.dstArray = array;
  copy.extent = whole(size);
  copy.kind = hipMemcpyHostToDevice;
  check(hipMemcpy3D(&copy));
}

/// Floats on every level of a mipmap, from texel_value.
struct Levels {
  explicit Levels(hipExtent size, unsigned flags = 0, unsigned count = 1) {
    const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
    check(hipMallocMipmappedArray(&mipmap, &format, size, count, flags));
    for (unsigned level = 0; level < count; ++level) {
      hipArray_t array = nullptr;
      check(hipGetMipmappedArrayLevel(&array, mipmap, level));
      check(hipArrayGetInfo(nullptr, &size, nullptr, array));
      const auto [width, height, depth] = whole(size);
      std::vector<float> texels(width * height * depth);
      for (size_t i = 0; i < texels.size(); ++i)
        texels[i] = texel_value(i % width, i / width % height, i / width / height, level);
      upload(array, texels, size);
      if (level == 0) first = {hipResourceTypeArray, {.array = {array}}};
    }
    all = {hipResourceTypeMipmappedArray, {.mipmap = {mipmap}}};
  }
  Levels(const Levels&) = delete;
  ~Levels() { expect(hipFreeMipmappedArray(mipmap) == hipSuccess, "the mipmap is freed"); }

  hipMipmappedArray_t mipmap = nullptr;
  hipResourceDesc first{}, all{};
};

struct Texture {
  Texture(const hipResourceDesc& resource, const hipTextureDesc& sampler, const hipResourceViewDesc* view = nullptr) {
    check(hipCreateTextureObject(&handle, &resource, &sampler, view));
  }
  Texture(const Texture&) = delete;
  ~Texture() { expect(hipDestroyTextureObject(handle) == hipSuccess, "the texture is destroyed"); }

  hipTextureObject_t handle = nullptr;
};

/// -1 for the border.
int addressed(int i, int size, hipTextureAddressMode mode, bool normalised) {
  if (mode == hipAddressModeBorder) return i >= 0 && i < size ? i : -1;
  if (mode == hipAddressModeClamp || !normalised) return std::clamp(i, 0, size - 1);
  if (mode == hipAddressModeWrap) return (i + 100 * size) % size;
  while (i < 0 || i >= size) i = i < 0 ? -1 - i : 2 * size - 1 - i;
  return i;
}

/// Filters along the first `axes` axes, the last of them first. On the others, `at` is an index.
double sampled(const hipTextureDesc& s, std::array<int, 3> size, Point at, int axes, int level = 0) {
  if (axes == 0)
    return std::min({at[0], at[1], at[2]}) < 0 ? s.borderColor[0] : texel_value(at[0], at[1], at[2], level);
  const int a = axes - 1;
  const bool linear = s.filterMode == hipFilterModeLinear;
  const double u = at[a] * (s.normalizedCoords ? size[a] : 1) - (linear ? 0.5 : 0), left = std::floor(u);
  const auto value = [&](int step) {
    at[a] = addressed(int(left) + step, size[a], s.addressMode[a], s.normalizedCoords);
    return sampled(s, size, at, a, level);
  };
  return linear ? std::lerp(value(0), value(1), u - left) : value(0);
}

/// A sixteenth, from -2.5 to 3.5 if it is normalised and four times that if not.
__host__ __device__ float coordinate(int i, int axis, bool normalised) {
  return (float(mix(3 * i + axis) % 97) / 16 - 2.5f) * (normalised ? 1 : 4);
}

/// Every combination of the two filters, the two kinds of coordinate, and a turn of the address modes among the axes.
template <class F>
void for_each_sampler(F use) {
  for (int i = 0; i < 16; ++i) {
    hipTextureDesc s{};
    for (int axis = 0; axis < 3; ++axis) s.addressMode[axis] = hipTextureAddressMode((i + axis) % 4);
    s.filterMode = s.mipmapFilterMode = hipTextureFilterMode(i / 4 % 2);
    s.normalizedCoords = i / 8;
    s.borderColor[0] = -7;
    use(s);
  }
}

KERNEL_TEST(Textures, EveryModeInEveryShape) {
  const Levels line({5, 0, 0}), plane({5, 3, 0}), box({5, 3, 6});
  const Levels lines({5, 0, 4}, hipArrayLayered), planes({5, 3, 4}, hipArrayLayered);
  for_each_sampler([&](const hipTextureDesc& s) {
    const Texture textures[] = {{line.first, s}, {plane.first, s}, {box.first, s}, {lines.first, s}, {planes.first, s}};
    Row<5, hipTextureObject_t> t;
    for (int i = 0; i < 5; ++i) t.at[i] = textures[i].handle;
    const bool normalised = s.normalizedCoords;
    on_device<Row<5, float>>(2, 150, [=] __device__(int i) {
      const float x = coordinate(i, 0, normalised), y = coordinate(i, 1, normalised), z = coordinate(i, 2, normalised);
      Row<5, float> row{tex1D<float>(t.at[0], x), tex2D<float>(t.at[1], x, y), tex3D<float>(t.at[2], x, y, z),
                        tex1DLayered<float>(t.at[3], x, i % 6 - 1)};
      tex2DLayered(&row.at[4], t.at[4], x, y, i % 6 - 1);
      return row;
    }).is([&](int i) {
      const double x = coordinate(i, 0, normalised), y = coordinate(i, 1, normalised), z = coordinate(i, 2, normalised);
      const double layer = std::clamp(i % 6 - 1, 0, 3);
      const auto at = [&](Point point, int axes) { return float(sampled(s, {5, 3, 6}, point, axes) + 0.0); };
      return Row<5, float>{at({x}, 1), at({x, y}, 2), at({x, y, z}, 3), at({x, 0, layer}, 1), at({x, y, layer}, 2)};
    });
  });
}

KERNEL_TEST(Textures, AGatherGivesTheFiltersFourTexels) {
  const Levels plane({5, 3, 0}, hipArrayTextureGather);
  for_each_sampler([&](hipTextureDesc s) {
    const Texture texture(plane.first, s);
    const bool normalised = s.normalizedCoords;
    on_device<float4>(1, 100, [=, t = texture.handle] __device__(int i) {
      return tex2Dgather<float4>(t, coordinate(i, 0, normalised), coordinate(i, 1, normalised));
    }).is([&](int i) {
      const auto index = [&](int axis, int size, int step) -> double {
        const int left = std::floor(coordinate(i, axis, normalised) * (normalised ? size : 1) - 0.5);
        return addressed(left + step, size, s.addressMode[axis], normalised);
      };
      const auto at = [&](int x, int y) { return sampled(s, {}, {index(0, 5, x), index(1, 3, y)}, 0); };
      return float4(at(0, 1), at(1, 1), at(1, 0), at(0, 0));
    });
    on_device(1, 100, [t = texture.handle] __device__(int i) {
      return tex2Dgather<float>(t, i * 0.01F, 0.5F) == tex2Dgather<float4>(t, i * 0.01F, 0.5F).x;
    }).is_all(1);
  });
}

KERNEL_TEST(Textures, LevelsAreChosenAndBlended) {
  const Levels plane({8, 4, 0}, 0, 4);
  for_each_sampler([&](hipTextureDesc s) {
    if (s.normalizedCoords) s.mipmapLevelBias = 0.25f, s.minMipmapLevelClamp = 0.5f, s.maxMipmapLevelClamp = 2.25f;
    s.normalizedCoords = 1;
    const Texture texture(plane.all, s);
    on_device<float2>(1, 200, [t = texture.handle] __device__(int i) {
      const float x = coordinate(i, 0, true), y = coordinate(i, 1, true), step = float(1 << i % 5) / 8;
      return float2(tex2DLod<float>(t, x, y, float(i % 21) / 4 - 1),
                    tex2DGrad<float>(t, x, y, {0, step}, {step / 4, 0}));
    }).is([&](int i) {
      const auto on = [&](int level) {
        return sampled(s, {8 >> level, std::max(1, 4 >> level)}, {coordinate(i, 0, true), coordinate(i, 1, true)}, 2,
                       level);
      };
      const auto at = [&](double level) {
        level = std::clamp<double>(level + s.mipmapLevelBias, s.minMipmapLevelClamp, s.mipmapLevelBias ? 2.25 : 3);
        if (s.mipmapFilterMode == hipFilterModePoint) return on(std::lround(level)) + 0.0;
        return std::lerp(on(std::floor(level)), on(std::ceil(level)), level - std::floor(level)) + 0.0;
      };
      return float2(at(i % 21 / 4.0 - 1), at(i % 5 - 1));
    });
  });
}

/// The direction of the centre of texel i of a cube with sides of 4.
__host__ __device__ float3 toward(int i) {
  const float s = float(i % 4) / 2 - 0.75f, t = float(i / 4 % 4) / 2 - 0.75f;
  const float3 faces[] = {{1, -t, -s}, {-1, -t, s}, {s, 1, t}, {s, -1, -t}, {s, -t, 1}, {-s, -t, -1}};
  return faces[i / 16 % 6];
}

KERNEL_TEST(Textures, ADirectionPicksAFace) {
  const Levels cubes({4, 4, 12}, hipArrayCubemap | hipArrayLayered, 3);
  hipTextureDesc s{};
  s.normalizedCoords = 1;
  const Texture texture(cubes.all, s);
  on_device<float3>(1, 192, [t = texture.handle] __device__(int i) {
    // One step is three texels long, which asks for level 1.6. The other, along the direction, moves nothing.
    const float length = i % 3 ? 2 : 0.5f;
    const float3 d = toward(i) * length, across = (toward(i | 3) - toward(i & ~3)) * length;
    return float3(
        texCubemap<float>(t, d.x, d.y, d.z), texCubemapLayeredLod<float>(t, d.x, d.y, d.z, i / 96, 1),
        texCubemapGrad<float>(t, d.x, d.y, d.z, {across.x, across.y, across.z, 0}, {9 * d.x, 9 * d.y, 9 * d.z, 0}));
  }).is([](int i) {
    return float3(texel_value(i % 4, i / 4 % 4, i / 16 % 6), texel_value(i % 4 / 2, i / 8 % 2, i / 16, 1),
                  texel_value(0, 0, i / 16 % 6, 2));
  });
}

/// Reads 100 texels of random bits, and one before and after them, with all four channels as floats or as integers.
template <class Result, class F>
void expect_decoded(hipChannelFormatDesc format, hipTextureReadMode mode, bool srgb, F wanted) {
  const int bytes = format.x / 8, count = format.w ? 4 : format.y ? 2 : 1;
  // Bit 2 of every byte is clear, which keeps halves finite.
  const auto byte = [](int i) { return static_cast<unsigned char>(i < 2 ? 0x80 * i : mix(i) & ~4U); };
  const Buffer<unsigned char> memory(100 * count * bytes, byte);
  hipTextureDesc s{};
  s.readMode = mode;
  s.sRGB = srgb;
  const Texture texture({hipResourceTypeLinear, {.linear = {memory.data(), format, memory.size()}}}, s);
  const auto got =
      on_device<Result>(1, 102, [t = texture.handle] __device__(int i) { return tex1Dfetch<Result>(t, i - 1); });
  got.is([&](int i) {
    Result texel(0);
    if (i == 0 || i == 101) return texel;
    texel.w = 1;
    for (int c = 0; c < count; ++c) {
      unsigned bits = 0;
      for (int b = 0; b < bytes; ++b) bits |= unsigned{byte(((i - 1) * count + c) * bytes + b)} << 8 * b;
      texel[c] = wanted(bits, c);  // NOLINT(bugprone-signed-char-misuse): the sign is meant
    }
    return texel;
  });
}

KERNEL_TEST(Textures, EveryFormatIsDecoded) {
  constexpr auto kStored = hipReadModeElementType, kUnit = hipReadModeNormalizedFloat;
  using Bits = unsigned;
  expect_decoded<int4>(hipCreateChannelDesc<char>(), kStored, false, [](Bits b, int) { return int8_t(b); });
  expect_decoded<int4>(hipCreateChannelDesc<uchar4>(), kStored, false, [](Bits b, int) { return b; });
  expect_decoded<int4>(hipCreateChannelDesc<short2>(), kStored, false, [](Bits b, int) { return short(b); });
  expect_decoded<int4>(hipCreateChannelDesc<ushort1>(), kStored, false, [](Bits b, int) { return b; });
  expect_decoded<int4>(hipCreateChannelDesc<int2>(), kUnit, false, [](Bits b, int) { return int(b); });
  expect_decoded<int4>(hipCreateChannelDesc<uint4>(), kStored, false, [](Bits b, int) { return int(b); });
  expect_decoded<float4>(hipCreateChannelDesc<uchar2>(), kUnit, false, [](Bits b, int) { return b / 255.0; });
  expect_decoded<float4>(hipCreateChannelDesc<ushort4>(), kUnit, true, [](Bits b, int) { return b / 65535.0; });
  expect_decoded<float4>(hipCreateChannelDesc<char4>(), kUnit, false,
                         [](Bits b, int) { return std::max(-1.0, int8_t(b) / 127.0); });
  expect_decoded<float4>(hipCreateChannelDesc<short>(), kUnit, false,
                         [](Bits b, int) { return std::max(-1.0, short(b) / 32767.0); });
  expect_decoded<float4>(hipCreateChannelDesc<uchar4>(), kUnit, true, [](Bits b, int channel) {
    const double x = b / 255.0;
    return channel == 3 ? x : x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
  });
  expect_decoded<float4>(hipCreateChannelDescHalf2(), kStored, false, [](Bits b, int) {
    const int exponent = b >> 10 & 31;
    return (b >> 15 ? -1 : 1) * std::ldexp((exponent ? 1024 : 0) + (b & 1023), std::max(exponent, 1) - 25);
  });
}

KERNEL_TEST(Textures, AViewPicksFormatLevelsAndLayers) {
  const Levels planes({4, 4, 5}, hipArrayLayered, 3);
  hipTextureDesc s{};
  s.normalizedCoords = 1;
  s.filterMode = hipFilterModeLinear;  // which integers ignore
  const hipResourceViewDesc view{hipResViewFormatUnsignedShort2, 4, 4, 5, 1, 2, 2, 3};
  const Texture texture(planes.all, s, &view);
  on_device<ushort2>(1, 4, [t = texture.handle] __device__(int i) {
    return tex2DLayered<ushort2>(t, 0.6f, 0.1f, i);
  }).is([](int i) { return ushort2(0, __builtin_bit_cast(unsigned, texel_value(1, 0, i ? 3 : 2, 1)) >> 16); });
}

KERNEL_TEST(Textures, WildCoordinatesStayInside) {
  const Levels plane({5, 3, 0}, 0, 3);
  for_each_sampler([&](hipTextureDesc s) {
    s.normalizedCoords = 1;
    const Texture texture(plane.all, s);
    on_device(1, 216, [t = texture.handle] __device__(int i) {
      const float wild[] = {NAN, INFINITY, -INFINITY, 3e38f, -1e10f, 0.5f};
      const float value = tex2DLod<float>(t, wild[i % 6], wild[i / 6 % 6], wild[i / 36]);
      return int(value >= -7 && value < 64);
    }).is_all(1);
  });
}

KERNEL_TEST(Textures, AReferenceReadsWhatItWasBoundToAtTheLaunch) {
  const Buffer<float> numbers(300, [](int i) { return i + 1; });
  const auto read = [] {
    return on_device<float>(1, 300, [] __device__(int i) { return tex1Dfetch(linear_reference, i); });
  };
  const auto unbound = read();
  check(hipBindTexture(nullptr, linear_reference, numbers.data()));
  const auto all = read();
  size_t offset = 1;
  check(hipBindTexture(&offset, linear_reference, numbers.data() + 3, 40));
  const auto some = read();
  check(hipUnbindTexture(linear_reference));
  read().is_all(0);
  unbound.is_all(0);
  all.is([](int i) { return i + 1; });
  some.is([](int i) { return i < 10 ? i + 4 : 0; });
  expect(offset == 0, "no offset is needed");
}

KERNEL_TEST(Textures, AReferenceHasItsOwnSettings) {
  const Buffer<uchar2> rows(3 * 128, [](int i) { return uchar2(i / 128 * 51, i % 128); });
  float border[] = {2, 3, 4, 5};
  check(hipTexRefSetAddressMode(&pitched_reference, 0, hipAddressModeBorder));
  check(hipTexRefSetBorderColor(&pitched_reference, border));
  check(hipBindTexture2D(nullptr, pitched_reference, rows.data(), 7, 3, 256));
  on_device<float2>(1, 40, [] __device__(int i) { return tex2D(pitched_reference, i & 7, i >> 3); }).is([](int i) {
    return i % 8 == 7 ? float2(2, 3) : float2(std::min(i / 8, 2) * 51 / 255.0, i % 8 / 255.0);
  });
  check(hipUnbindTexture(pitched_reference));
}

KERNEL_TEST(Surfaces, AccessesOutsideAreDroppedOrClamped) {
  const Levels box({5, 3, 12}, hipArraySurfaceLoadStore);
  hipSurfaceObject_t surface = nullptr;
  check(hipCreateSurfaceObject(&surface, &box.first));
  const auto place = [] __host__ __device__(int i) { return int3(i % 7 - 1, i / 7 % 5 - 1, i / 35 - 1); };
  const auto inside = [](int3 p) { return p.x >= 0 && p.x < 5 && p.y >= 0 && p.y < 3 && p.z >= 0 && p.z < 12; };
  on_device<Row<4, float>>(1, 7 * 5 * 14, [=] __device__(int i) {
    const int3 p = place(i);
    Row<4, float> row{surf3Dread<float>(surface, 4 * p.x, p.y, p.z),
                      surf2DLayeredread<float>(surface, 4 * p.x, p.y, p.z, hipBoundaryModeClamp)};
    surfCubemapLayeredread(&row.at[2], surface, 4 * p.x, p.y, p.z % 6, p.z / 6);
    row.at[3] = surf1Dread<unsigned char>(surface, i % 20);
    return row;
  }).is([&](int i) {
    const int3 p = place(i);
    const float near = texel_value(std::clamp(p.x, 0, 4), std::clamp(p.y, 0, 2), std::clamp(p.z, 0, 11));
    const unsigned byte = __builtin_bit_cast(unsigned, texel_value(i % 20 / 4, 0, 0)) >> i % 4 * 8 & 255;
    return Row<4, float>{inside(p) ? near : 0, near, inside(p) ? near : 0, float(byte)};
  });

  on_device(1, 7 * 5 * 14, [=] __device__(int i) {
    surf3Dwrite(i, surface, 4 * place(i).x, place(i).y, place(i).z);
    return 0;
  });
  const Buffer<int> written(5 * 3 * 12);
  hipMemcpy3DParms copy{box.first.res.array.array, {}, {}, nullptr, {}, {written.data(), 20, 5, 3}, {5, 3, 12},
                        hipMemcpyDefault};
  check(hipMemcpy3D(&copy));
  written.is([](int i) { return i % 5 + 1 + 7 * (i / 5 % 3 + 1) + 35 * (i / 15 + 1); });
  check(hipDestroySurfaceObject(surface));
}

}  // namespace
}  // namespace rukh::test
