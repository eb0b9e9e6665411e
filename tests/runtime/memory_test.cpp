// Allocations, copies, fills and arrays.
#include <unistd.h>

#include <cstring>
#include <random>

#include "runtime/support.hpp"

namespace {

using Bytes = std::vector<unsigned char>;

Bytes random_bytes(std::size_t count, std::mt19937& random) {
  Bytes bytes(count);
  for (unsigned char& byte : bytes) byte = random();
  return bytes;
}

hipMemoryType type_of(const void* pointer) {
  hipPointerAttribute_t attributes{};
  EXPECT_OK(hipPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

TEST(Memory, KernelsReachEveryKind) {
  std::vector<int> own(256);
  int* device = nullptr;
  int* pinned = nullptr;
  int* managed = nullptr;
  ASSERT_OK(hipMalloc(&device, 1024));
  ASSERT_OK(hipHostMalloc(&pinned, 1024));
  ASSERT_OK(hipMallocManaged(&managed, 1024));
  EXPECT_EQ(type_of(own.data()), hipMemoryTypeUnregistered);
  ASSERT_OK(hipHostRegister(own.data(), 1024, hipHostRegisterMapped));
  ASSERT_OK(hipHostRegister(own.data(), 1024, hipHostRegisterIoMemory));

  for (const auto& [x, type] : {std::pair{device, hipMemoryTypeDevice},
                                {pinned, hipMemoryTypeHost},
                                {managed, hipMemoryTypeManaged},
                                {own.data(), hipMemoryTypeHost}}) {
    EXPECT_EQ(type_of(x + 255), type);
    ASSERT_OK(hipMemsetD32(x, 3, 256));
    ASSERT_OK(launch(affine, 2, 128, nullptr, x, 2, 1));
    ASSERT_OK(hipDeviceSynchronize());
    EXPECT_EQ(x[255], 7);  // small device allocations too can be read by the host
    EXPECT_EQ(hipMemset(x + 1, 0, 1024), hipErrorInvalidValue);
  }

  EXPECT_OK(hipHostFree(device));
  EXPECT_OK(hipFree(pinned));
  EXPECT_EQ(hipFree(managed + 1), hipErrorInvalidValue);
  EXPECT_OK(hipFree(managed));
  EXPECT_EQ(hipFree(managed), hipErrorInvalidValue);
  EXPECT_EQ(hipHostFree(own.data()), hipErrorInvalidValue);
  EXPECT_OK(hipHostUnregister(own.data()));
  EXPECT_EQ(hipHostUnregister(own.data()), hipErrorHostMemoryNotRegistered);
}

TEST(Memory, OnlyMappedMemoryCanBeRegistered) {
  std::vector<int> own(256);
  ASSERT_OK(hipHostRegister(own.data(), 1024, 0));
  for (const std::size_t bytes : {std::size_t{1} << 46, SIZE_MAX - 8192, SIZE_MAX})
    EXPECT_EQ(hipHostRegister(own.data(), bytes, 0), hipErrorInvalidValue) << bytes;
  EXPECT_OK(hipHostUnregister(own.data()));  // a refusal leaves the earlier registration
}

TEST(Memory, RunningOutIsAStatus) {
  std::size_t total = 0;
  ASSERT_OK(hipMemGetInfo(nullptr, &total));
  void* memory = &total;
  std::size_t pitch = 0;
  EXPECT_EQ(hipMalloc(&memory, total + 1), hipErrorOutOfMemory);
  EXPECT_EQ(memory, nullptr);
  EXPECT_EQ(hipMalloc(&memory, SIZE_MAX), hipErrorOutOfMemory);
  EXPECT_EQ(hipMallocManaged(&memory, SIZE_MAX), hipErrorOutOfMemory);
  EXPECT_EQ(hipMallocPitch(&memory, &pitch, 1UL << 40, 1UL << 40), hipErrorOutOfMemory);
  EXPECT_EQ(hipMalloc(nullptr, 1), hipErrorInvalidValue);
  EXPECT_OK(hipMalloc(&memory, 0));
  EXPECT_EQ(memory, nullptr);
}

TEST(Memory, AllocationsOfEverySizeKeepApart) {
  std::mt19937 random(1);
  std::vector<std::pair<unsigned char*, std::size_t>> blocks(40);
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    auto& [start, bytes] = blocks[i];
    bytes = 1 + random() % (std::size_t{8} << i % 20);
    ASSERT_OK(hipMalloc(&start, bytes));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(start) % 256, 0);
    ASSERT_OK(hipMemset(start, static_cast<int>(i), bytes));
  }
  for (std::size_t i = 0; i < blocks.size(); ++i) {
    const auto [start, bytes] = blocks[i];
    EXPECT_EQ(read(start, bytes), Bytes(bytes, i));
    ASSERT_OK(hipFree(start));
  }
}

TEST(Memory, BlocksThatAreUsedAgainKeepApart) {
  std::mt19937 random(2);
  std::vector<std::pair<unsigned char*, std::size_t>> blocks(24);
  for (int round = 0; round < 500; ++round) {
    const std::size_t i = random() % blocks.size();
    auto& [start, bytes] = blocks[i];
    if (start) {
      ASSERT_EQ(read(start, bytes), Bytes(bytes, i));
      ASSERT_EQ(type_of(start), i % 2 ? hipMemoryTypeHost : hipMemoryTypeDevice);
      ASSERT_OK(hipFree(std::exchange(start, nullptr)));
      if (round % 50 == 0) ASSERT_OK(hipMemGetInfo(&bytes, nullptr));
    } else {
      bytes = std::size_t{3000} << random() % 4;
      ASSERT_OK(i % 2 ? hipHostMalloc(&start, bytes) : hipMalloc(&start, bytes));
      ASSERT_OK(hipMemset(start, static_cast<int>(i), bytes));
    }
  }
  for (const auto& block : blocks) EXPECT_OK(hipFree(block.first));
}

TEST(Memory, AFreedAllocationDoesNotPassOnItsHandle) {
  std::array<hipIpcMemHandle_t, 2> handles{};
  for (hipIpcMemHandle_t& handle : handles) {
    const Buffer<> buffer(iota(1 << 19));  // in a smaller size, NVIDIA's handle is that of a page that others share
    ASSERT_OK(hipIpcGetMemHandle(&handle, buffer.data()));
  }
  EXPECT_FALSE(std::ranges::equal(handles[0].reserved, handles[1].reserved));
}

TEST(Memory, AskingWhatIsFreeWaitsForNoStream) {
  std::uint32_t* flag = nullptr;
  void* freed = nullptr;
  std::size_t free = 0;
  ASSERT_OK(hipHostMalloc(&flag, sizeof *flag));
  *flag = 0;
  ASSERT_OK(hipMalloc(&freed, 2 << 20));
  ASSERT_OK(hipFree(freed));
  ASSERT_OK(hipStreamWaitValue32(nullptr, flag, 1, hipStreamWaitValueEq));
  EXPECT_OK(hipMemGetInfo(&free, nullptr));
  EXPECT_GT(free, 0);
  std::atomic_ref(*flag).store(1);
  EXPECT_OK(hipHostFree(flag));
}

TEST(Memory, AdviceIsKeptByPage) {
  char* memory = nullptr;
  const auto ask = [&](hipMemRangeAttribute attribute, std::size_t offset, std::size_t bytes) {
    int value = 99;
    EXPECT_OK(hipMemRangeGetAttribute(&value, sizeof value, attribute, memory + offset, bytes));
    return value;
  };
  for (int round = 0; round < 2; ++round) {  // the second allocation often has the address of the first
    ASSERT_OK(hipMallocManaged(&memory, 4 << 12));
    EXPECT_EQ(ask(hipMemRangeAttributeLastPrefetchLocation, 0, 1), hipInvalidDeviceId);
    ASSERT_OK(hipMemAdvise(memory + 4096, 8192, hipMemAdviseSetReadMostly, 0));
    ASSERT_OK(hipMemAdvise(memory, 4 << 12, hipMemAdviseSetAccessedBy, hipCpuDeviceId));
    ASSERT_OK(hipMemPrefetchAsync(memory, 4 << 12, 0));
    EXPECT_EQ(ask(hipMemRangeAttributeReadMostly, 4096, 8192), 1);
    EXPECT_EQ(ask(hipMemRangeAttributeReadMostly, 4096, 8193), 0);
    EXPECT_EQ(ask(hipMemRangeAttributeAccessedBy, 0, 4 << 12), hipCpuDeviceId);
    ASSERT_OK(hipMemAdvise(memory, 4 << 12, hipMemAdviseSetAccessedBy, 0));
    EXPECT_EQ(ask(hipMemRangeAttributeAccessedBy, 0, 4 << 12), 0) << "the host is listed last";
    EXPECT_EQ(ask(hipMemRangeAttributeLastPrefetchLocation, 0, 4 << 12), 0);
    EXPECT_EQ(hipMemPrefetchAsync(memory, 5 << 12, 0), hipErrorInvalidValue);
    ASSERT_OK(hipFree(memory));
  }
}

TEST(VirtualMemory, MapsOneStorageTwiceAndRefusesWhatWouldFault) {
  const hipMemLocation device{hipMemLocationTypeDevice, 0};
  const hipMemAllocationProp properties{
      hipMemAllocationTypePinned, hipMemHandleTypePosixFileDescriptor, device, nullptr, {}};
  std::size_t unit = 0;
  ASSERT_OK(hipMemGetAllocationGranularity(&unit, &properties, hipMemAllocationGranularityMinimum));
  hipMemGenericAllocationHandle_t storage[2]{};
  int descriptor = -1;
  ASSERT_OK(hipMemCreate(&storage[0], unit, &properties, 0));
  ASSERT_OK(hipMemExportToShareableHandle(&descriptor, storage[0], hipMemHandleTypePosixFileDescriptor, 0));
  ASSERT_OK(hipMemImportFromShareableHandle(&storage[1], &descriptor, hipMemHandleTypePosixFileDescriptor));
  close(descriptor);

  void* range = nullptr;
  ASSERT_OK(hipMemAddressReserve(&range, 3 * unit, 4 * unit, nullptr, 0));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(range) % (4 * unit), 0);
  auto* first = static_cast<int*>(range);
  auto* second = reinterpret_cast<int*>(static_cast<char*>(range) + unit);
  ASSERT_OK(hipMemMap(first, unit, 0, storage[0], 0));
  EXPECT_EQ(hipMemMap(first, unit, 0, storage[1], 0), hipErrorInvalidValue);
  ASSERT_OK(hipMemMap(second, unit, 0, storage[1], 0));
  for (auto* handle : storage) ASSERT_OK(hipMemRelease(handle));
  EXPECT_EQ(hipMemset(first, 0, 4), hipErrorInvalidValue);

  hipMemAccessDesc access{device, hipMemAccessFlagsProtReadWrite};
  ASSERT_OK(hipMemSetAccess(range, 2 * unit, &access, 1));
  ASSERT_OK(hipMemsetD32(first, 2, unit / sizeof(int)));
  ASSERT_OK(launch(affine, 1, 1, nullptr, first, 3, 0));
  EXPECT_EQ(read(second - 1, 2), (std::vector{2, 6}));
  EXPECT_EQ(hipMemset(second, 0, unit + 1), hipErrorInvalidValue);
  access.flags = hipMemAccessFlagsProtRead;
  ASSERT_OK(hipMemSetAccess(second, unit, &access, 1));
  EXPECT_EQ(hipMemcpy(second, first + 1, 4, hipMemcpyDefault), hipErrorInvalidValue);

  EXPECT_EQ(hipMemAddressFree(range, 3 * unit), hipErrorInvalidValue);
  ASSERT_OK(hipMemUnmap(range, 2 * unit));
  EXPECT_EQ(hipMemRelease(storage[0]), hipErrorInvalidValue);
  EXPECT_OK(hipMemAddressFree(range, 3 * unit));
}

TEST(Copy, RefusesBadArguments) {
  const Buffer x(iota(4));
  int host[8]{};
  void* freed = nullptr;
  ASSERT_OK(hipMalloc(&freed, 8 << 20));
  ASSERT_OK(hipFree(freed));
  EXPECT_OK(hipMemcpy(nullptr, nullptr, 0, hipMemcpyDefault));
  EXPECT_EQ(hipMemcpy(nullptr, host, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(x.data(), host, 17, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(freed, host, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpy(x.data(), freed, 4, hipMemcpyDeviceToDevice), hipErrorInvalidValue);
  for (const hipMemcpyKind kind : {hipMemcpyDeviceToDevice, hipMemcpyDefault}) {
    EXPECT_EQ(hipMemcpy(x.data(), reinterpret_cast<void*>(0x12340), 4, kind), hipErrorInvalidValue);
    EXPECT_EQ(hipMemcpy(reinterpret_cast<void*>(0x12340), x.data(), 4, kind), hipErrorInvalidValue);
  }
  EXPECT_EQ(hipMemcpy(host, x.data(), 4, static_cast<hipMemcpyKind>(9)), hipErrorInvalidMemcpyDirection);
  EXPECT_EQ(hipMemcpy2D(x.data(), 2, host, 4, 4, 2, hipMemcpyDefault), hipErrorInvalidPitchValue);
  EXPECT_EQ(hipMemcpy2D(x.data(), 1UL << 63, host, 4, 4, 3, hipMemcpyDefault), hipErrorInvalidValue);
  EXPECT_EQ(hipMemset(host, 0, 4), hipErrorInvalidValue);
  EXPECT_EQ(hipMemsetD32(x.data(), 0, SIZE_MAX / 2), hipErrorInvalidValue);

  EXPECT_OK(hipMemcpy(host, x.data(), 16, hipMemcpyHostToDevice));  // the addresses decide
  EXPECT_EQ(host[3], 3);
}

TEST(Copy, LargeOnesAreWhole) {
  const std::vector<int> values = iota(3'000'017);
  const Buffer x(values);
  EXPECT_EQ(x.read(), values);
  ASSERT_OK(hipMemsetD16(x.data() + 1, 0x0102, 2 * values.size() - 4));
  std::vector<int> expected(values.size(), 0x01020102);
  expected.front() = values.front();
  expected.back() = values.back();
  EXPECT_EQ(x.read(), expected);
}

TEST(Copy, BoxesMatchALoop) {
  std::mt19937 random(2);
  for (int round = 0; round < 60; ++round) {
    const std::size_t scale = round % 10 == 0 ? 3000 : 9;  // large ones are shared among threads
    const hipExtent box{1 + random() % scale, 1 + random() % 40, 1 + random() % 20};
    const auto margin = [&] { return round % 3 == 0 ? hipPos{} : hipPos{random() % 3, random() % 3, random() % 2}; };
    const hipPos from = margin();
    const hipPos to = margin();
    const auto index = [&](hipPos at, std::size_t x, std::size_t y, std::size_t z) {
      return ((at.z + z) * (at.y + box.height) + at.y + y) * (at.x + box.width) + at.x + x;
    };
    const auto pitched = [&](void* data, hipPos at) {
      return hipPitchedPtr{data, at.x + box.width, box.width, at.y + box.height};
    };
    Bytes source = random_bytes(index(from, 0, 0, box.depth), random);
    Bytes expected = random_bytes(index(to, 0, 0, box.depth), random);
    const Buffer target(expected);

    const bool fill = round % 4 == 0;
    if (fill) {
      ASSERT_OK(hipMemset3D(pitched(target.data() + index(to, 0, 0, 0), to), 0x1ab, box));
    } else {
      const hipMemcpy3DParms copy{
          nullptr, from, pitched(source.data(), from), nullptr, to, pitched(target.data(), to), box, hipMemcpyDefault};
      ASSERT_OK(hipMemcpy3D(&copy));
    }
    for (std::size_t z = 0; z < box.depth; ++z) {
      for (std::size_t y = 0; y < box.height; ++y) {
        for (std::size_t x = 0; x < box.width; ++x)
          expected[index(to, x, y, z)] = fill ? 0xab : source[index(from, x, y, z)];
      }
    }
    ASSERT_EQ(target.read(), expected) << "round " << round;
  }
}

TEST(Copy, PitchedMemoryHoldsRows) {
  int* memory = nullptr;
  std::size_t pitch = 0;
  ASSERT_OK(hipMallocPitch(&memory, &pitch, 12, 50));
  const std::vector<int> values = iota(150);
  std::vector<int> column(50);
  ASSERT_OK(hipMemcpy2D(memory, pitch, values.data(), 12, 12, 50, hipMemcpyHostToDevice));
  ASSERT_OK(hipMemset2D(memory, pitch, 0, 8, 49));
  ASSERT_OK(hipMemcpy2D(column.data(), 4, memory + 1, pitch, 4, 50, hipMemcpyDeviceToHost));
  EXPECT_EQ(column[48], 0);
  EXPECT_EQ(column[49], 148);
  EXPECT_OK(hipFree(memory));
}

TEST(Arrays, HoldTheirElements) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<int2>();
  hipArray_t array = nullptr;
  ASSERT_OK(hipMallocArray(&array, &format, 5, 4));
  const std::vector<int> values = iota(40);
  ASSERT_OK(hipMemcpy2DToArray(array, 0, 0, values.data(), 40, 40, 4, hipMemcpyHostToDevice));

  std::vector<int> part(4);
  ASSERT_OK(hipMemcpy2DFromArray(part.data(), 8, array, 16, 1, 8, 2, hipMemcpyDeviceToHost));
  EXPECT_EQ(part, (std::vector{14, 15, 24, 25}));
  // This form counts in elements.
  const hipMemcpy3DParms copy{
      array, {3, 3, 0}, {}, nullptr, {}, {part.data(), 16, 16, 1}, {2, 1, 1}, hipMemcpyDeviceToHost};
  ASSERT_OK(hipMemcpy3D(&copy));
  EXPECT_EQ(part, (std::vector{36, 37, 38, 39}));
  EXPECT_EQ(hipMemcpy2DFromArray(part.data(), 8, array, 16, 3, 8, 2, hipMemcpyDeviceToHost), hipErrorInvalidValue);

  // The driver's copies with one offset stay in the first row.
  ASSERT_OK(hipMemcpyAtoH(part.data(), array, 24, 16));
  EXPECT_EQ(part, (std::vector{6, 7, 8, 9}));
  EXPECT_EQ(hipMemcpyAtoH(part.data(), array, 32, 16), hipErrorInvalidValue);

  HIP_ARRAY_DESCRIPTOR descriptor;
  ASSERT_OK(hipArrayGetDescriptor(&descriptor, array));
  EXPECT_EQ(descriptor.Format, HIP_AD_FORMAT_SIGNED_INT32);
  EXPECT_EQ(descriptor.NumChannels, 2);
  EXPECT_OK(hipArrayDestroy(array));
  EXPECT_EQ(hipFreeArray(array), hipErrorContextIsDestroyed);
  EXPECT_EQ(hipFreeArray(nullptr), hipErrorInvalidValue);
}

TEST(Arrays, RefuseBadFormatsAndShapes) {
  hipArray_t array = nullptr;
  for (const hipChannelFormatDesc format : {hipCreateChannelDesc<float3>(), hipCreateChannelDesc<double>(),
                                            hipCreateChannelDesc(8, 16, 0, 0, hipChannelFormatKindSigned),
                                            hipCreateChannelDesc(8, 0, 0, 0, hipChannelFormatKindFloat)}) {
    EXPECT_EQ(hipMallocArray(&array, &format, 4), hipErrorInvalidValue);
  }
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  for (const hipExtent extent : {hipExtent{0, 1, 0}, {4, 0, 4}, {SIZE_MAX, 1, 0}}) {
    EXPECT_EQ(hipMalloc3DArray(&array, &format, extent, 0), hipErrorInvalidValue);
  }
}

TEST(Copy, FillsRowsWithWideValues) {
  const Buffer<> x(iota(8));
  ASSERT_OK(hipMemsetD2D32(x.data() + 1, 16, 77, 8, 2));
  ASSERT_OK(hipMemsetD2D16Async(x.data(), 16, 1, 4, 2));
  EXPECT_EQ(x.read(), (std::vector{0x10001, 77, 77, 3, 0x10001, 77, 77, 7}));
  EXPECT_EQ(hipMemsetD2D32(x.data(), 16, 0, 6, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipMemsetD2D8(x.data(), 16, 0, 1, 3), hipErrorInvalidValue);
}

TEST(Copy, ABatchIsMadeWholeOrNotAtAll) {
  const Buffer<> x(iota(4));
  int values[]{8, 9};
  void* dsts[]{x.data(), x.data() + 3};
  void* srcs[]{values, values + 1};
  std::size_t sizes[]{4, 8};
  std::size_t refused = 0;
  EXPECT_EQ(hipMemcpyBatchAsync(dsts, srcs, sizes, 2, nullptr, nullptr, 0, &refused), hipErrorInvalidValue);
  EXPECT_EQ(refused, 1U);
  EXPECT_EQ(x.read(), iota(4));
  sizes[1] = 4;
  ASSERT_OK(hipMemcpyBatchAsync(dsts, srcs, sizes, 2, nullptr, nullptr, 0, &refused));
  EXPECT_EQ(refused, SIZE_MAX);

  hipMemcpy3DPeerParms peer{nullptr, {}, {x.data(), 4, 4, 1}, 0, nullptr, {0, 1, 0}, {x.data(), 4, 4, 4}, 0, {4, 1, 1}};
  ASSERT_OK(hipMemcpy3DPeer(&peer));
  EXPECT_EQ(x.read(), (std::vector{8, 8, 2, 9}));
  peer.dstDevice = 99;
  EXPECT_EQ(hipMemcpy3DPeerAsync(&peer), hipErrorInvalidDevice);
}

TEST(Memory, DeviceAndPinnedRangesReportOnlyTheirCoherence) {
  const Buffer device(iota(1));
  const Word pinned;
  int value = -1;
  EXPECT_OK(hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributeCoherencyMode, device.data(), 4));
  EXPECT_EQ(value, hipMemRangeCoherencyModeCoarseGrain);
  EXPECT_OK(hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributeCoherencyMode, pinned.data(), 4));
  EXPECT_EQ(value, hipMemRangeCoherencyModeFineGrain);
  EXPECT_EQ(hipMemRangeGetAttribute(&value, 4, hipMemRangeAttributeReadMostly, pinned.data(), 4), hipErrorInvalidValue);
}

TEST(Memory, AdviceMayNameALocation) {
  void* memory = nullptr;
  int preferred = 0;
  ASSERT_OK(hipMallocManaged(&memory, 4096));
  ASSERT_OK(hipMemAdvise_v2(memory, 4096, hipMemAdviseSetPreferredLocation, {hipMemLocationTypeHost, 5}));
  ASSERT_OK(hipMemRangeGetAttribute(&preferred, 4, hipMemRangeAttributePreferredLocation, memory, 4096));
  EXPECT_EQ(preferred, hipCpuDeviceId);
  EXPECT_OK(hipMemPrefetchAsync_v2(memory, 4096, {hipMemLocationTypeDevice, 0}, 0));
  EXPECT_EQ(hipMemPrefetchAsync_v2(memory, 4096, {hipMemLocationTypeDevice, -1}, 0), hipErrorInvalidDevice);
  EXPECT_OK(hipFree(memory));
}

}  // namespace
