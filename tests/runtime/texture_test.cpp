// The host's side of textures, surfaces and mipmaps. What kernels read from them is tested in tests/kernels.
#include <array>
#include <tuple>

#include "runtime/support.hpp"

namespace {

constexpr hipChannelFormatDesc kFloat{32, 0, 0, 0, hipChannelFormatKindFloat};

hipError_t try_texture(const hipResourceDesc& resource, const hipResourceViewDesc* view = nullptr) {
  const hipTextureDesc sampler{};
  hipTextureObject_t texture = nullptr;
  const hipError_t status = hipCreateTextureObject(&texture, &resource, &sampler, view);
  EXPECT_OK(hipDestroyTextureObject(texture));
  return status;
}

TEST(Textures, MustLieInsideAlignedMemory) {
  const Buffer<> memory(iota(1024));
  const auto linear = [&](int first, std::size_t bytes, hipChannelFormatDesc format = kFloat) {
    return try_texture({hipResourceTypeLinear, {.linear = {memory.data() + first, format, bytes}}});
  };
  const auto pitched = [&](std::size_t width, std::size_t height, std::size_t pitch) {
    return try_texture({hipResourceTypePitch2D, {.pitch2D = {memory.data(), kFloat, width, height, pitch}}});
  };
  EXPECT_OK(linear(64, 3840));
  EXPECT_OK(pitched(64, 16, 256));
  for (const hipError_t status :
       {linear(64, 3844), linear(1, 4), linear(0, 0), linear(0, SIZE_MAX),
        linear(0, 12, hipCreateChannelDesc<float3>()), pitched(64, 17, 256), pitched(65, 1, 256), pitched(1, 0, 256),
        pitched(1, 2, 260), pitched(1, 2, 1UL << 63), try_texture({hipResourceTypeArray, {}}),
        try_texture({hipResourceTypeMipmappedArray, {}})}) {
    EXPECT_EQ(status, hipErrorInvalidValue);
  }
}

TEST(Textures, AViewMustFitItsArray) {
  hipResourceDesc resource{};
  ASSERT_OK(hipMalloc3DArray(&resource.res.array.array, &kFloat, {4, 4, 3}, hipArrayLayered));
  const auto view = [&](hipResourceViewFormat format, unsigned last_layer) {
    const hipResourceViewDesc part{format, 4, 4, 3, 0, 0, 0, last_layer};
    return try_texture(resource, &part);
  };
  EXPECT_OK(view(hipResViewFormatSignedChar4, 2));
  EXPECT_EQ(view(hipResViewFormatFloat2, 2), hipErrorInvalidValue);
  EXPECT_EQ(view(hipResViewFormatFloat1, 3), hipErrorInvalidValue);
  EXPECT_EQ(view(hipResViewFormatUnsignedBlockCompressed1, 0), hipErrorNotSupported);

  hipSurfaceObject_t surface = nullptr;
  EXPECT_EQ(hipCreateSurfaceObject(&surface, &resource), hipErrorInvalidValue);
  EXPECT_OK(hipFreeArray(resource.res.array.array));
  EXPECT_EQ(try_texture(resource), hipErrorInvalidValue);
}

TEST(Textures, AreReadBackInEitherForm) {
  const Buffer<> memory(iota(1024));
  HIP_RESOURCE_DESC resource{
      HIP_RESOURCE_TYPE_PITCH2D, {.pitch2D = {memory.data(), HIP_AD_FORMAT_SIGNED_INT16, 2, 9, 4, 512}}, 0};
  HIP_TEXTURE_DESC sampler{};
  sampler.addressMode[1] = HIP_TR_ADDRESS_MODE_MIRROR;
  sampler.flags = HIP_TRSF_NORMALIZED_COORDINATES;
  sampler.borderColor[3] = 2;
  hipTextureObject_t texture = nullptr;
  ASSERT_OK(hipTexObjectCreate(&texture, &resource, &sampler, nullptr));

  hipResourceDesc plain;
  hipTextureDesc settings;
  ASSERT_OK(hipGetTextureObjectResourceDesc(&plain, texture));
  ASSERT_OK(hipGetTextureObjectTextureDesc(&settings, texture));
  const auto& [start, format, width, height, pitch] = plain.res.pitch2D;
  EXPECT_EQ(std::tuple(start, format.y, format.z, format.f, width, height, pitch),
            std::tuple(memory.data(), 16, 0, hipChannelFormatKindSigned, 9UL, 4UL, 512UL));
  EXPECT_EQ(std::tuple(settings.addressMode[1], settings.readMode, settings.normalizedCoords, settings.borderColor[3]),
            std::tuple(hipAddressModeMirror, hipReadModeNormalizedFloat, 1, 2));

  resource = {};
  sampler = {};
  ASSERT_OK(hipTexObjectGetResourceDesc(&resource, texture));
  ASSERT_OK(hipTexObjectGetTextureDesc(&sampler, texture));
  EXPECT_EQ(resource.res.pitch2D.format, HIP_AD_FORMAT_SIGNED_INT16);
  EXPECT_EQ(sampler.flags, unsigned{HIP_TRSF_NORMALIZED_COORDINATES});

  EXPECT_OK(hipTexObjectDestroy(texture));
  EXPECT_EQ(hipTexObjectDestroy(texture), hipErrorInvalidValue);
  EXPECT_EQ(hipGetTextureObjectTextureDesc(&settings, texture), hipErrorInvalidValue);
}

TEST(Textures, OnlyAKernelsReferenceCanBeBound) {
  const Buffer<> memory(iota(64));
  textureReference loose{};
  void* address = nullptr;
  EXPECT_EQ(hipBindTexture(nullptr, &loose, memory.data(), &kFloat), hipErrorInvalidSymbol);
  EXPECT_EQ(hipBindTexture(nullptr, nullptr, memory.data(), &kFloat), hipErrorInvalidValue);
  EXPECT_EQ(hipTexRefGetAddress(&address, &loose), hipErrorInvalidValue);
  EXPECT_EQ(hipTexRefSetAddressMode(&loose, 3, hipAddressModeWrap), hipErrorInvalidValue);
  EXPECT_OK(hipUnbindTexture(&loose));
}

TEST(Mipmaps, HalveDownToOneElement) {
  for (const unsigned flags : {hipArrayDefault, hipArrayLayered}) {
    hipMipmappedArray_t mipmap = nullptr;
    const unsigned most = flags ? 3 : 4;
    EXPECT_EQ(hipMallocMipmappedArray(&mipmap, &kFloat, {5, 2, 9}, most + 1, flags), hipErrorInvalidValue);
    ASSERT_OK(hipMallocMipmappedArray(&mipmap, &kFloat, {5, 2, 9}, most, flags));
    std::vector<std::array<std::size_t, 3>> sizes;
    hipArray_t level = nullptr;
    hipExtent size;
    while (hipGetMipmappedArrayLevel(&level, mipmap, sizes.size()) == hipSuccess) {
      ASSERT_OK(hipArrayGetInfo(nullptr, &size, nullptr, level));
      sizes.push_back({size.width, size.height, size.depth});
    }
    using Sizes = decltype(sizes);
    EXPECT_EQ(sizes,
              (flags ? Sizes{{5, 2, 9}, {2, 1, 9}, {1, 1, 9}} : Sizes{{5, 2, 9}, {2, 1, 4}, {1, 1, 2}, {1, 1, 1}}));
    EXPECT_OK(hipFreeMipmappedArray(mipmap));
    EXPECT_EQ(hipFreeMipmappedArray(mipmap), hipErrorContextIsDestroyed);
    EXPECT_EQ(hipArrayGetInfo(nullptr, &size, nullptr, level), hipErrorInvalidHandle);
  }
  hipMipmappedArray_t cube = nullptr;
  EXPECT_EQ(hipMallocMipmappedArray(&cube, &kFloat, {4, 5, 6}, 1, hipArrayCubemap), hipErrorInvalidValue);
  EXPECT_EQ(hipMallocMipmappedArray(&cube, &kFloat, {4, 4, 12}, 1, hipArrayCubemap), hipErrorInvalidValue);
}

}  // namespace
