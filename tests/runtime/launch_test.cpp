// Launches, their arguments and limits, variables, and what the device reports.
#include <hip/hip_deprecated.h>
#include <hip/hip_ext.h>
#include <xmmintrin.h>

#include <algorithm>
#include <cfloat>
#include <cstring>

#include "runtime/support.hpp"

namespace {

TEST(Launch, RunsEachThreadOnce) {
  for (const auto& [grid, block] : {std::pair<dim3, dim3>{1, 1}, {2, 1024}, {{7, 5, 3}, {3, 5, 2}}, {20011, 33}}) {
    const std::size_t threads = std::size_t{grid.x} * grid.y * grid.z * block.x * block.y * block.z;
    const Buffer counts((std::vector<int>(threads)));
    // Later launches are shared out by the time that the earlier ones took.
    for (int round = 0; round < 5; ++round) ASSERT_OK(launch(count_threads, grid, block, nullptr, counts.data()));
    EXPECT_EQ(counts.read(), std::vector<int>(threads, 5));
  }
}

TEST(Launch, CopiesArgumentsOfAnySizeAndAlignment) {
  const Buffer sum(std::vector{0.0});
  Mixed mixed{2, 0.5, {}};
  mixed.tail[599] = 40;
  ASSERT_OK(launch(sum_arguments, 1, 1, nullptr, sum.data(), 1, mixed, std::int64_t{1} << 40, 0.25F));
  EXPECT_EQ(sum.read()[0], 0x1p40 + 43.75);
}

TEST(Launch, TakesPackedArgumentsThroughAFunctionHandle) {
  const Buffer x(std::vector{3});
  hipFunction_t function = nullptr;
  ASSERT_OK(hipGetFuncBySymbol(&function, stub(affine)));
  struct {
    int* x;
    int factor;
    int term;
  } packed{x.data(), 10, 4};
  std::size_t bytes = sizeof packed;
  void* extra[]{HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &bytes, HIP_LAUNCH_PARAM_END};
  ASSERT_OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  ASSERT_OK(hipConfigureCall(1, 1));
  ASSERT_OK(hipSetupArgument(&packed, sizeof packed, 0));
  ASSERT_OK(hipLaunchByPtr(stub(affine)));
  EXPECT_EQ(x.read()[0], 344);
  bytes = 12;
  EXPECT_EQ(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra), hipErrorInvalidValue);
}

TEST(Launch, HasAllOfAnAmdBlocksSharedMemory) {
  int count = 16384;
  std::vector<int> values = iota(count);
  const Buffer x(values);
  int* data = x.data();
  void* arguments[]{static_cast<void*>(&data), &count};
  ASSERT_OK(hipLaunchKernel(stub(reverse_in_shared), 1, 256, arguments, 65536));
  std::ranges::reverse(values);
  EXPECT_EQ(x.read(), values);
  EXPECT_EQ(hipLaunchKernel(stub(reverse_in_shared), 1, 256, arguments, 65537), hipErrorInvalidValue);
}

TEST(Launch, RefusesBadShapes) {
  EXPECT_EQ(launch(set_flag, 0, 1, nullptr, nullptr), hipErrorInvalidConfiguration);
  EXPECT_EQ(launch(set_flag, 1, {4, 0, 1}, nullptr, nullptr), hipErrorInvalidConfiguration);
  EXPECT_EQ(launch(set_flag, 1 << 22, 1024, nullptr, nullptr), hipErrorInvalidConfiguration);
  EXPECT_EQ(launch(set_flag, 1, 1025, nullptr, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(launch(set_flag, 1, {65536, 65536, 1}, nullptr, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(launch(bounded_to_64, 1, 65, nullptr, nullptr), hipErrorLaunchFailure);
  EXPECT_EQ(hipLaunchKernel(stub(set_flag), 1, 1, nullptr), hipErrorInvalidValue);
  EXPECT_EQ(hipLaunchKernel(nullptr, 1, 1, nullptr), hipErrorInvalidDeviceFunction);
  EXPECT_EQ(hipLaunchKernel(table_symbol(), 1, 1, nullptr), hipErrorInvalidDeviceFunction);
}

TEST(Launch, AllBlocksOfTheReportedOccupancyRunAtOnce) {
  int blocks = 0;
  ASSERT_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, meet, 256, 0));
  blocks *= attribute(hipDeviceAttributeMultiprocessorCount);
  ASSERT_GT(blocks, 1);
  const Buffer arrivals(std::vector{0U});
  unsigned* data = arrivals.data();
  void* arguments[]{static_cast<void*>(&data)};
  ASSERT_OK(hipLaunchCooperativeKernel(meet, blocks, 256, arguments, 0, nullptr));
  EXPECT_EQ(arrivals.read()[0], blocks);
  EXPECT_EQ(hipLaunchCooperativeKernel(meet, blocks + 1, 256, arguments, 0, nullptr),
            hipErrorCooperativeLaunchTooLarge);
}

std::uint64_t stirred(std::uint64_t start, std::uint64_t term, int rounds) {
  std::vector<std::uint64_t> values(kStirredValues);
  std::iota(values.begin(), values.end(), start);
  for (int i = 0; i < rounds * kStirredValues; ++i)
    values[i % kStirredValues] ^= values[(i + 1) % kStirredValues] + term;
  return values.back();
}

TEST(Launch, AKernelWithManyRegistersRunsInBlocksOfAnySize) {
  hipFuncAttributes attributes;
  ASSERT_OK(hipFuncGetAttributes(&attributes, stub(stir)));
  EXPECT_EQ(attributes.maxThreadsPerBlock, 1024);
  if (!on_cpu()) EXPECT_GT(attributes.numRegs, 128);
  const std::uint64_t term = 0x9e3779b97f4a7c15;
  ASSERT_OK(hipMemcpyToSymbol(stir_term_symbol(), &term, sizeof term));

  for (const int threads : {32, 256, 385, 512, 513, 1024}) {
    int blocks = 0;
    ASSERT_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, stir, threads, 0));
    blocks *= attribute(hipDeviceAttributeMultiprocessorCount);
    ASSERT_GT(blocks, 0) << threads;
    const Buffer x(std::vector<std::uint64_t>(std::size_t{1} * blocks * threads, threads));
    std::uint64_t* data = x.data();
    int rounds = 3;
    void* arguments[]{static_cast<void*>(&data), &rounds};
    ASSERT_OK(hipLaunchCooperativeKernel(stir, blocks, threads, arguments, 0, nullptr));
    ASSERT_OK(launch(stir, blocks, threads, nullptr, data, rounds));
    EXPECT_EQ(std::ranges::count(x.read(), stirred(stirred(threads, term, 3), term, 3)), blocks * threads);
  }
}

TEST(Launch, BlocksThatWaitStartInOrder) {
  std::vector<int> values(3001);
  values[0] = 1;
  const Buffer x(values);
  ASSERT_OK(launch(relay, 3000, 1, nullptr, x.data()));
  EXPECT_EQ(x.read().back(), 3001);
}

TEST(Launch, IgnoresTheHostsFloatingPointMode) {
  constexpr unsigned kFlushAndRoundDown = 0x1f80 | 0x8040 | 0x2000;
  for (int round = 0; round < 100; ++round) {
    const Buffer x(std::vector{FLT_MIN, 1.0F});
    const unsigned before = _mm_getcsr();
    _mm_setcsr(kFlushAndRoundDown);
    const hipError_t status = launch(round_floats, 1, 1, nullptr, x.data());
    const std::vector<float> result = x.read();
    const unsigned after = _mm_getcsr();
    _mm_setcsr(before);
    ASSERT_OK(status);
    ASSERT_EQ(after & ~0x3fU, kFlushAndRoundDown);
    ASSERT_EQ(result, (std::vector{FLT_MIN / 2, 1.0F / 3}));
  }
}

TEST(Variables, AreReachedBySymbolAndByAddress) {
  EXPECT_EQ(managed_variable(), 7);
  managed_variable() = 20;
  const int hundred = 100;
  ASSERT_OK(hipMemcpyToSymbol(constant_symbol(), &hundred, sizeof hundred));
  ASSERT_OK(hipMemcpyToSymbol(table_symbol(), &hundred, sizeof hundred, 8));
  ASSERT_OK(launch(use_variables, 1, 1, nullptr));
  std::vector<int> table(4);
  ASSERT_OK(hipMemcpyFromSymbol(table.data(), table_symbol(), 16));
  EXPECT_EQ(table, (std::vector{101, 102, 200, 104}));
  EXPECT_EQ(managed_variable(), 21);

  void* address = nullptr;
  std::size_t bytes = 0;
  ASSERT_OK(hipGetSymbolAddress(&address, table_symbol()));
  ASSERT_OK(hipGetSymbolSize(&bytes, table_symbol()));
  ASSERT_OK(hipMemset(address, 0, bytes));
  EXPECT_EQ(read(static_cast<int*>(address), 4), std::vector<int>(4));
  ASSERT_OK(hipMemcpyToSymbol(managed_variable(), &hundred, sizeof hundred));
  EXPECT_EQ(managed_variable(), 100);

  EXPECT_EQ(hipMemcpyFromSymbol(table.data(), table_symbol(), 16, 1), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpyFromSymbol(table.data(), table_symbol(), 16, SIZE_MAX), hipErrorInvalidValue);
  EXPECT_EQ(hipMemcpyFromSymbol(table.data(), hundred, 4), hipErrorInvalidSymbol);
  EXPECT_EQ(hipMemcpyToSymbol(table_symbol(), &hundred, 4, 0, hipMemcpyDeviceToHost), hipErrorInvalidMemcpyDirection);
}

TEST(Device, ReportsTheArchitectureThatTheProgramWasBuiltFor) {
  hipDeviceProp_t properties;
  ASSERT_OK(hipGetDeviceProperties(&properties, 0));
  EXPECT_STREQ(properties.gcnArchName, "gfx1030");
  EXPECT_EQ(std::pair(properties.major, properties.minor), std::pair(10, 3));
  EXPECT_EQ(attribute(hipDeviceAttributeWarpSize), 32);
  EXPECT_EQ(attribute(hipDeviceAttributeImageSupport), 1);
  EXPECT_EQ(hipGetDeviceProperties(&properties, 99), hipErrorInvalidDevice);

  char bus[16];
  int ordinal = -1;
  ASSERT_OK(hipDeviceGetPCIBusId(bus, sizeof bus, 0));
  ASSERT_OK(hipDeviceGetByPCIBusId(&ordinal, bus));
  EXPECT_EQ(ordinal, 0);
}

TEST(Device, PlainSymbolWritesOnlyTheOldProperties) {
  void* function = nullptr;
  ASSERT_OK(hipGetProcAddress("hipGetDeviceProperties", &function, 500, 0, nullptr));
  hipDeviceProp_tR0000 old[2]{};
  ASSERT_OK(reinterpret_cast<hipError_t (*)(hipDeviceProp_tR0000*, int)>(function)(old, 0));
  EXPECT_STREQ(old[0].gcnArchName, "gfx1030");
  EXPECT_EQ(old[0].maxThreadsPerBlock, 1024);
  EXPECT_EQ(std::ranges::count(old[1].name, 0), 256);
}

TEST(Device, KeepsItsLimits) {
  std::size_t bytes = 0;
  ASSERT_OK(hipDeviceSetLimit(hipLimitStackSize, 10));
  ASSERT_OK(hipDeviceGetLimit(&bytes, hipLimitStackSize));
  EXPECT_EQ(bytes, 10);
  EXPECT_EQ(hipDeviceSetLimit(hipLimitStackSize, 131057), hipErrorInvalidValue);
  EXPECT_EQ(hipDeviceGetLimit(&bytes, hipLimitPrintfFifoSize), hipErrorUnsupportedLimit);
  EXPECT_EQ(hipDeviceGetLimit(&bytes, std::bit_cast<hipLimit_t>(-1)), hipErrorUnsupportedLimit);
  EXPECT_OK(hipDeviceSetCacheConfig(std::bit_cast<hipFuncCache_t>(-1)));

  void* memory = nullptr;
  hipStream_t stream = nullptr;
  ASSERT_OK(hipMalloc(&memory, 1 << 20));
  ASSERT_OK(hipStreamCreate(&stream));
  ASSERT_OK(hipDeviceReset());
  ASSERT_OK(hipDeviceGetLimit(&bytes, hipLimitStackSize));
  EXPECT_EQ(bytes, 1024);
  EXPECT_EQ(hipFree(memory), hipErrorInvalidValue);
  EXPECT_EQ(hipStreamQuery(stream), hipErrorContextIsDestroyed);
}

TEST(Device, HasNoFlushRegisters) {
  void* address = &address;
  ASSERT_OK(hipDeviceGetAttribute(reinterpret_cast<int*>(&address), hipDeviceAttributeHdpMemFlushCntl, 0));
  EXPECT_EQ(address, nullptr);
}

TEST(Device, HasOneContext) {
  hipCtx_t context = nullptr;
  hipCtx_t popped = nullptr;
  ASSERT_OK(hipCtxCreate(&context, 0, 0));
  ASSERT_OK(hipCtxPopCurrent(&popped));
  EXPECT_EQ(popped, context);
  EXPECT_EQ(hipCtxPopCurrent(&popped), hipErrorInvalidContext);
  EXPECT_EQ(hipCtxPushCurrent(reinterpret_cast<hipCtx_t>(&popped)), hipErrorInvalidContext);
  EXPECT_OK(hipCtxDestroy(context));
}

TEST(Launch, TakesAConfigurationWithAttributes) {
  const Buffer<> x(iota(4));
  hipLaunchAttribute cooperative{hipLaunchAttributeCooperative, {.val = {.cooperative = 1}}};
  hipLaunchConfig_t config{2, 2, 0, nullptr, &cooperative, 1};
  ASSERT_OK(hipLaunchKernelEx(&config, affine, x.data(), 2, 'a'));
  EXPECT_EQ(x.read(), (std::vector{97, 99, 101, 103}));
  config.gridDim = 1 << 24;
  EXPECT_EQ(hipLaunchKernelEx(&config, affine, x.data(), 1, 0), hipErrorCooperativeLaunchTooLarge);
}

TEST(Launch, AGridInThreadsHasWholeBlocksOrOneSmallOne) {
  const Buffer<> x(std::vector(5, 0));
  int* data = x.data();
  void* arguments[]{static_cast<void*>(&data)};
  hipFunction_t function = nullptr;
  ASSERT_OK(hipGetFuncBySymbol(&function, stub(count_threads)));
  EXPECT_EQ(hipExtModuleLaunchKernel(function, 3, 1, 1, 2, 1, 1, 0, nullptr, arguments, nullptr), hipErrorInvalidValue);
  ASSERT_OK(hipExtModuleLaunchKernel(function, 3, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr));
  EXPECT_EQ(x.read(), (std::vector{1, 1, 1, 0, 0}));
}

TEST(Tools, FindFunctionsByNameAndNamesByNumber) {
  void* found = nullptr;
  ASSERT_OK(hipGetDriverEntryPoint("hipMemset", &found, hipEnablePerThreadDefaultStream));
  EXPECT_EQ(found, reinterpret_cast<void*>(hipMemset_spt));
  ASSERT_OK(hipGetDriverEntryPoint("hipFree", &found, hipEnablePerThreadDefaultStream));
  EXPECT_EQ(found, reinterpret_cast<void*>(hipFree));
  EXPECT_STREQ(hipApiName(3), "hipArray3DCreate");
  EXPECT_STREQ(hipApiName(0), "unknown");
  EXPECT_STREQ(hipApiName(UINT32_MAX), "unknown");
  hipExternalSemaphore_t semaphore = nullptr;
  const hipExternalSemaphoreHandleDesc handle{};
  EXPECT_EQ(hipImportExternalSemaphore(&semaphore, &handle), hipErrorNotSupported);
  EXPECT_EQ(hipWaitExternalSemaphoresAsync(nullptr, nullptr, 1, nullptr), hipErrorInvalidValue);
}

}  // namespace
