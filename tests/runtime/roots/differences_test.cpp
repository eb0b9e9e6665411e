// Calls that both roots have, and answer differently. The expectations are from AMD's changelog and source.
#include <functional>

#include "runtime/roots/kernels.hpp"
#include "runtime/support.hpp"

namespace {

hipError_t either(hipError_t in_6, hipError_t in_7) { return kIs7 ? in_7 : in_6; }

TEST(LastError, OutlastsASuccessOnlyInRocm7) {
  hipGetLastError();
  ASSERT_EQ(hipSetDevice(-1), hipErrorInvalidDevice);
  ASSERT_OK(hipSetDevice(0));
  EXPECT_OK(hipExtGetLastError());
  EXPECT_EQ(hipPeekAtLastError(), either(hipSuccess, hipErrorInvalidDevice));
  std::thread([] { EXPECT_OK(hipGetLastError()); }).join();
  EXPECT_EQ(hipGetLastError(), either(hipSuccess, hipErrorInvalidDevice));
  EXPECT_OK(hipGetLastError());
}

TEST(LastError, IsTheLatestFailure) {
  ASSERT_EQ(hipSetDevice(-1), hipErrorInvalidDevice);
  ASSERT_EQ(hipMalloc(nullptr, 4), hipErrorInvalidValue);
  EXPECT_EQ(hipExtGetLastError(), hipErrorInvalidValue);
  EXPECT_EQ(hipGetLastError(), either(hipSuccess, hipErrorInvalidValue));
}

TEST(LastError, IsNotReadyOnlyInRocm6) {
  const Stream stream;
  const Gate gate(stream);
  hipGetLastError();
  ASSERT_EQ(hipStreamQuery(stream), hipErrorNotReady);
  EXPECT_EQ(hipGetLastError(), either(hipErrorNotReady, hipSuccess));
}

TEST(Pointers, MayBeNullOnlyInRocm7) {
  EXPECT_EQ(hipFreeAsync(nullptr, nullptr), either(hipErrorInvalidValue, hipSuccess));
  hipPointerAttribute_t attributes{};
  attributes.type = hipMemoryTypeDevice;
  EXPECT_EQ(hipPointerGetAttributes(&attributes, nullptr), either(hipErrorInvalidValue, hipSuccess));
  EXPECT_EQ(attributes.type, kIs7 ? hipMemoryTypeUnregistered : hipMemoryTypeDevice);
}

TEST(Pools, FreeWaitsOnlyInRocm6OnTheCpu) {
  const Stream stream(hipStreamNonBlocking);
  const Word seen;
  int* block = nullptr;
  ASSERT_OK(hipMallocAsync(&block, 4, stream));
  {
    Gate gate(stream);
    ASSERT_OK(launch(store_one, 1, 1, stream, block));
    ASSERT_OK(hipMemcpyAsync(seen.data(), block, 4, hipMemcpyDefault, stream));
    if (!kIs7) gate.open();
    ASSERT_OK(hipFree(block));
    EXPECT_EQ(gate.passed(), !kIs7);
    EXPECT_EQ(hipFree(block), hipErrorInvalidValue);
  }
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_EQ(seen.get(), 1);
  hipMemPool_t pool = nullptr;
  std::uint64_t used = 1;
  ASSERT_OK(hipDeviceGetMemPool(&pool, 0));
  ASSERT_OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &used));
  EXPECT_EQ(used, 0);
}

/// The call's status during a capture, which must be invalidated if the call is refused.
hipError_t while_capturing(hipStreamCaptureMode mode, const std::function<hipError_t()>& call) {
  const Stream stream(hipStreamNonBlocking);
  EXPECT_OK(hipStreamBeginCapture(stream, mode));
  const hipError_t status = call();
  hipGraph_t graph = nullptr;
  EXPECT_EQ(hipStreamEndCapture(stream, &graph), status == hipSuccess ? hipSuccess : hipErrorStreamCaptureInvalidated);
  if (graph) EXPECT_OK(hipGraphDestroy(graph));
  return status;
}

TEST(Capture, ForbidsMoreInRocm7) {
  const hipError_t refused = either(hipSuccess, hipErrorStreamCaptureUnsupported);
  const auto relaxed = [](const auto& call) { return while_capturing(hipStreamCaptureModeRelaxed, call); };
  const hipMemPoolProps properties{
      hipMemAllocationTypePinned, hipMemHandleTypeNone, {hipMemLocationTypeDevice, 0}, nullptr, 0, {}};
  hipMemPool_t pool = nullptr;
  EXPECT_EQ(relaxed([&] { return hipMemPoolCreate(&pool, &properties); }), refused);
  if (!pool) ASSERT_OK(hipMemPoolCreate(&pool, &properties));
  EXPECT_EQ(relaxed([&] { return hipDeviceSetMemPool(0, pool); }), refused);
  EXPECT_EQ(relaxed([&] { return hipMemPoolDestroy(pool); }), refused);
  EXPECT_EQ(hipMemPoolDestroy(pool), either(hipErrorInvalidValue, hipSuccess));
  EXPECT_EQ(relaxed([] { return hipDeviceSetCacheConfig(hipFuncCachePreferL1); }), refused);
  EXPECT_EQ(relaxed([] { return hipDeviceSetSharedMemConfig(hipSharedMemBankSizeDefault); }), refused);

  int* managed = nullptr;
  ASSERT_OK(hipMallocManaged(&managed, 8));
  const Stream other(hipStreamNonBlocking);
  EXPECT_EQ(relaxed([&] { return hipMemcpyWithStream(managed, managed + 1, 4, hipMemcpyDefault, other); }), refused);
  const auto advise = [&] { return hipMemAdvise(managed, 8, hipMemAdviseSetReadMostly, 0); };
  EXPECT_OK(relaxed(advise));
  EXPECT_EQ(while_capturing(hipStreamCaptureModeGlobal, advise), refused);
  EXPECT_OK(hipFree(managed));
}

TEST(Launches, HaveEachRootsStatuses) {
  const Word word;
  int* x = word.data();
  void* arguments[] = {&x};
  hipFunction_t function = nullptr;
  ASSERT_OK(hipGetFuncBySymbol(&function, stub(store_one)));
  const auto by_module = [&](unsigned blocks, unsigned threads) {
    return hipModuleLaunchKernel(function, blocks, 1, 1, threads, 1, 1, 0, nullptr, arguments, nullptr);
  };
  EXPECT_EQ(launch(store_one, 1, {64, 32}, nullptr, x), either(hipErrorInvalidValue, hipErrorInvalidConfiguration));
  EXPECT_EQ(launch(store_one, 0, 1, nullptr, x), hipErrorInvalidConfiguration);
  EXPECT_EQ(by_module(1, 2048), hipErrorInvalidValue);
  EXPECT_EQ(by_module(0, 1), either(hipErrorInvalidConfiguration, hipErrorInvalidValue));
  EXPECT_EQ(by_module(1, 0), either(hipErrorInvalidConfiguration, hipErrorInvalidValue));
  EXPECT_OK(by_module(1, 1024));
}

TEST(Launches, MayUseAnotherDevicesStreamOnlyInRocm6OnTheCpu) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [] {
    setenv("RUKH_CPU_DEVICES", "2", 1);
    const Stream stream;
    const Word word;
    return hipSetDevice(1) == hipSuccess &&
           launch(store_one, 1, 1, stream, word.data()) == either(hipSuccess, hipErrorInvalidResourceHandle);
  };
  EXPECT_EXIT(std::exit(!run()), testing::ExitedWithCode(0), "");
}

TEST(Textures, RefuseNullWithEachRootsStatuses) {
  std::size_t offset = 0;
  EXPECT_EQ(hipBindTexture2D(&offset, nullptr, nullptr, nullptr, 1, 1, 256),
            either(hipErrorInvalidValue, hipErrorNotFound));
  EXPECT_EQ(hipBindTextureToArray(nullptr, nullptr, nullptr),
            either(hipErrorInvalidValue, hipErrorInvalidChannelDescriptor));
  EXPECT_EQ(hipGetTextureAlignmentOffset(&offset, nullptr), either(hipErrorInvalidValue, hipErrorInvalidTexture));
}

// By their numbers, since ROCm 6 has no names for them.
TEST(Values, OfHip7AreUnknownToRocm6) {
  void* memory = nullptr;
  EXPECT_EQ(hipHostMalloc(&memory, 4, 0x10000000), either(hipErrorInvalidValue, hipSuccess));
  EXPECT_OK(hipHostFree(memory));
  int value = 0;
  EXPECT_EQ(hipDeviceGetAttribute(&value, static_cast<hipDeviceAttribute_t>(10018), 0),
            either(hipErrorInvalidValue, hipSuccess));
  EXPECT_EQ(value, kIs7 ? 1 : 0);
  const Event event;
  EXPECT_EQ(hipStreamWaitEvent(nullptr, event, 1), either(hipErrorInvalidValue, hipSuccess));
  EXPECT_STREQ(hipGetErrorName(static_cast<hipError_t>(916)), kIs7 ? "hipErrorStreamDetached" : "hipErrorUnknown");
}

}  // namespace
