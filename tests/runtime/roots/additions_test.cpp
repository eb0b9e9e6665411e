// The functions and flags that only ROCm 7's root has.
#include <filesystem>

#include "runtime/roots/kernels.hpp"
#include "runtime/support.hpp"

#if HIP_VERSION_MAJOR < 7
#error "These tests are for ROCm 7's root."
#endif

namespace {

hipMemcpy3DOperand at(void* pointer, std::size_t row = 0, std::size_t rows = 0) {
  return {hipMemcpyOperandTypePointer, {.ptr = {pointer, row, rows, {}}}};
}

TEST(Batches, CopyBoxesInElements) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<int>();
  hipArray_t array = nullptr;
  ASSERT_OK(hipMalloc3DArray(&array, &format, {4, 4, 4}, 0));
  const hipMemcpy3DOperand inside{hipMemcpyOperandTypeArray, {.array = {array, {1, 2, 1}}}};
  std::vector<int> source = iota(5 * 3 * 2);
  const Buffer box(std::vector<int>(8)), rows(std::vector<int>(2));
  hipMemcpy3DBatchOp copies[] = {
      {at(source.data(), 5, 3), inside, {2, 2, 2}, hipMemcpySrcAccessOrderStream, 0},
      {at(&source[1], 5 * sizeof(int)), at(rows.data()), {sizeof(int), 2, 1}, hipMemcpySrcAccessOrderAny, 0},
      {inside, at(box.data()), {2, 2, 2}, hipMemcpySrcAccessOrderStream, 0}};
  std::size_t refused = 0;
  ASSERT_OK(hipMemcpy3DBatchAsync(2, copies, &refused, 0));
  ASSERT_OK(hipMemcpy3DBatchAsync(1, copies + 2, &refused, 0));
  EXPECT_EQ(refused, SIZE_MAX);
  EXPECT_EQ(box.read(), (std::vector{0, 1, 5, 6, 15, 16, 20, 21}));
  EXPECT_EQ(rows.read(), (std::vector{1, 6}));

  copies[1].src.op.ptr.rowLength = 3;
  EXPECT_EQ(hipMemcpy3DBatchAsync(2, copies, &refused, 0), hipErrorInvalidValue);
  EXPECT_EQ(refused, 1);
  EXPECT_OK(hipFreeArray(array));
}

TEST(Batches, PrefetchEachRangeToItsLocation) {
  constexpr std::size_t kBytes = 1 << 16;
  void* ranges[3] = {};
  for (void*& range : ranges) ASSERT_OK(hipMallocManaged(&range, kBytes));
  std::size_t sizes[] = {kBytes, kBytes, kBytes}, firsts[] = {0, 2};
  hipMemLocation locations[] = {{hipMemLocationTypeDevice, 0}, {hipMemLocationTypeHost, 0}};
  const Stream stream;
  ASSERT_OK(hipMemDiscardBatchAsync(ranges, sizes, 3, 0, stream));
  ASSERT_OK(hipMemPrefetchBatchAsync(ranges, sizes, 3, locations, firsts, 2, 0, stream));
  EXPECT_EQ(hipMemPrefetchBatchAsync(ranges, sizes, 2, locations, firsts, 2, 0, stream), hipErrorInvalidValue);
  for (int i = 0; i < 3; ++i) {
    int place = 9;
    ASSERT_OK(hipMemRangeGetAttribute(&place, 4, hipMemRangeAttributeLastPrefetchLocation, ranges[i], kBytes));
    EXPECT_EQ(place, i < 2 ? 0 : hipCpuDeviceId);
    EXPECT_OK(hipFree(ranges[i]));
  }
}

TEST(Pools, AreFoundByLocation) {
  hipMemLocation device{hipMemLocationTypeDevice, 0}, host{hipMemLocationTypeHost, 0};
  const hipMemPoolProps properties{hipMemAllocationTypePinned, hipMemHandleTypeNone, device, nullptr, 0, {}};
  hipMemPool_t standard = nullptr, own = nullptr, found = nullptr;
  ASSERT_OK(hipDeviceGetDefaultMemPool(&standard, 0));
  ASSERT_OK(hipMemPoolCreate(&own, &properties));
  ASSERT_OK(hipMemSetMemPool(&device, hipMemAllocationTypePinned, own));
  ASSERT_OK(hipMemGetMemPool(&found, &device, hipMemAllocationTypePinned));
  EXPECT_EQ(found, own);
  ASSERT_OK(hipMemGetDefaultMemPool(&found, &device, hipMemAllocationTypePinned));
  EXPECT_EQ(found, standard);
  EXPECT_EQ(hipMemGetMemPool(&found, &host, hipMemAllocationTypePinned), hipErrorNotSupported);
  EXPECT_EQ(hipMemGetMemPool(&found, &device, hipMemAllocationTypeManaged), hipErrorNotSupported);
  EXPECT_OK(hipMemPoolDestroy(own));
}

TEST(Libraries, ShowTheirManagedVariablesAndKernels) {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").replace_filename("roots_module.hipfb");
  hipLibrary_t library = nullptr;
  ASSERT_OK(hipLibraryLoadFromFile(&library, path.c_str(), nullptr, nullptr, 0, nullptr, nullptr, 0));
  void* variable = nullptr;
  std::size_t bytes = 0;
  ASSERT_OK(hipLibraryGetManaged(&variable, &bytes, library, "launches"));
  EXPECT_EQ(bytes, sizeof(int));
  EXPECT_EQ(*static_cast<int*>(variable), 100);
  EXPECT_EQ(hipLibraryGetManaged(&variable, &bytes, library, "table"), hipErrorNotFound);

  hipKernel_t kernel = nullptr;
  int value = 0;
  ASSERT_OK(hipLibraryGetKernel(&kernel, library, "look_up"));
  ASSERT_OK(hipKernelGetAttribute(&value, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, kernel, 0));
  EXPECT_GE(value, 3 * sizeof(int));
  EXPECT_EQ(hipKernelGetAttribute(&value, HIP_FUNC_ATTRIBUTE_NUM_REGS, kernel, -1), hipErrorInvalidDevice);
  EXPECT_OK(hipKernelSetAttribute(HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 1024, kernel, 0));
  EXPECT_EQ(hipKernelSetAttribute(HIP_FUNC_ATTRIBUTE_NUM_REGS, 8, kernel, 0), hipErrorInvalidValue);
  EXPECT_OK(hipLibraryUnload(library));
}

TEST(Occupancy, GivesTheMostSharedMemoryForSoManyBlocks) {
  for (const int blocks : {1, 3, 8}) {
    std::size_t bytes = 0;
    int held = 0, held_with_more = 0;
    ASSERT_OK(hipOccupancyAvailableDynamicSMemPerBlock(&bytes, store_one, blocks, 64));
    ASSERT_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&held, store_one, 64, bytes));
    ASSERT_OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&held_with_more, store_one, 64, bytes + 1));
    EXPECT_GE(held, blocks);
    EXPECT_LT(held_with_more, blocks);
  }
}

TEST(Mipmaps, NeedRoomForAllLevels) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<int>();
  hipMipmappedArray_t mipmap = nullptr;
  ASSERT_OK(hipMallocMipmappedArray(&mipmap, &format, {32, 32, 0}, 2, 0));
  hipArrayMemoryRequirements needs{};
  ASSERT_OK(hipMipmappedArrayGetMemoryRequirements(&needs, mipmap, 0));
  EXPECT_EQ(needs.size, (32 * 32 + 16 * 16) * sizeof(int));
  EXPECT_OK(hipFreeMipmappedArray(mipmap));
}

TEST(EntryPoints, PreferThePerThreadTwin) {
  void* found = nullptr;
  ASSERT_OK(hipGetProcAddress_spt("hipStreamQuery", &found, 700, 0, nullptr));
  EXPECT_EQ(found, reinterpret_cast<void*>(hipStreamQuery_spt));
  ASSERT_OK(hipGetDriverEntryPoint_spt("hipStreamQuery", &found, hipEnableLegacyStream, nullptr));
  EXPECT_EQ(found, reinterpret_cast<void*>(hipStreamQuery));
  hipGetLastError();
  ASSERT_OK(hipGetDriverEntryPoint_spt("hipInit", &found, hipEnableDefault, nullptr));
  EXPECT_EQ(found, reinterpret_cast<void*>(hipInit));
  EXPECT_OK(hipGetLastError());
}

TEST(Capture, MakesANodeOfAnExternalWait) {
  const Stream stream;
  const Event event;
  hipGraph_t graph = nullptr;
  ASSERT_OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  ASSERT_OK(hipStreamWaitEvent(stream, event, hipEventWaitExternal));
  ASSERT_OK(hipStreamEndCapture(stream, &graph));
  hipGraphNode_t node = nullptr;
  std::size_t count = 1;
  hipEvent_t awaited = nullptr;
  ASSERT_OK(hipGraphGetNodes(graph, &node, &count));
  ASSERT_OK(hipGraphEventWaitNodeGetEvent(node, &awaited));
  EXPECT_EQ(awaited, event);
  EXPECT_OK(hipGraphDestroy(graph));
}

TEST(Launches, TakeTheNewAttributesButNoClusters) {
  const Word word;
  int* x = word.data();
  void* arguments[] = {&x};
  hipLaunchAttribute attributes[3] = {};
  attributes[1].id = hipLaunchAttributeMemSyncDomain;
  attributes[2].id = hipLaunchAttributeClusterDimension;
  attributes[2].val.clusterDim = {2, 1, 1};
  hipLaunchConfig_t config{2, 1, 0, nullptr, attributes, 3};
  EXPECT_EQ(hipLaunchKernelExC(&config, stub(store_one), arguments), hipErrorInvalidClusterSize);
  config.numAttrs = 2;
  ASSERT_OK(hipLaunchKernelExC(&config, stub(store_one), arguments));
  ASSERT_OK(hipDeviceSynchronize());
  EXPECT_EQ(word.get(), 1);
}

TEST(Unsupported, SaysSo) {
  hipExecutionCtx_t context = nullptr;
  std::size_t bytes = 0;
  EXPECT_EQ(hipDeviceGetExecutionCtx(&context, 0), hipErrorNotSupported);
  EXPECT_EQ(hipExtEnableLogging(), hipErrorNotSupported);
  EXPECT_EQ(hipDeviceGetLimit(&bytes, hipExtLimitScratchMax), hipErrorUnsupportedLimit);
}

}  // namespace
