// The host's heap runs out at each allocation of a call in turn. The call must say so, and change nothing.
#include <rocsolver/rocsolver.h>

#include <cstdlib>
#include <new>
#include <utility>

#include "runtime/support.hpp"

namespace {

thread_local int allowance = -1;  ///< how many more allocations succeed; all, if it is negative
thread_local int refusals = 0;

void* allocate(std::size_t bytes, std::size_t alignment) {
  void* memory = nullptr;
  if (allowance == 0 || posix_memalign(&memory, alignment, bytes) != 0) {
    ++refusals;
    throw std::bad_alloc();
  }
  if (allowance > 0) --allowance;
  return memory;
}

/// Repeats a call with ever more memory, and returns the first status that is not `refusal`.
template <class Status, class Call>
Status starve(Status refusal, Call call) {
  Status status = refusal;
  for (int granted = 0; granted < 10'000 && status == refusal; ++granted) {
    allowance = granted;
    status = call();
    allowance = -1;
  }
  return status;
}

#define STARVE(call) ASSERT_OK(starve(hipErrorOutOfMemory, [&] { return call; }))
#define STARVE_LIBRARY(call) \
  ASSERT_EQ(starve(rocblas_status_memory_error, [&] { return call; }), rocblas_status_success)

std::pair<std::size_t, std::size_t> nodes_and_edges(hipGraph_t graph) {
  std::pair<std::size_t, std::size_t> counts;
  EXPECT_OK(hipGraphGetNodes(graph, nullptr, &counts.first));
  EXPECT_OK(hipGraphGetEdges(graph, nullptr, nullptr, &counts.second));
  return counts;
}

/// Other processes change a GPU's, so only the CPU's is compared.
std::size_t free_memory() {
  std::size_t free = 0;
  std::size_t total = 0;
  EXPECT_OK(hipMemGetInfo(&free, &total));
  return on_cpu() ? free : 0;
}

class Exhaustion : public testing::Test {
  // The devices are found by the first call, which has no second try.
  void SetUp() override { ASSERT_OK(hipInit(0)); }
  void TearDown() override { EXPECT_GT(std::exchange(refusals, 0), 0); }
};

TEST_F(Exhaustion, LosesNoMemory) {
  const std::size_t before = free_memory();
  const std::vector<int> values = iota(1 << 18);
  const std::size_t bytes = values.size() * sizeof(int);
  int* device = nullptr;
  int* pinned = nullptr;
  int* managed = nullptr;
  std::vector<int> registered(values.size());
  STARVE(hipMalloc(&device, bytes));
  STARVE(hipHostMalloc(&pinned, bytes));
  STARVE(hipMallocManaged(&managed, bytes));
  STARVE(hipHostRegister(registered.data(), bytes, 0));
  STARVE(hipMemset(device, 0, bytes));
  STARVE(hipMemcpy(device, values.data(), bytes, hipMemcpyDefault));
  STARVE(hipMemcpy(pinned, device, bytes, hipMemcpyDefault));
  STARVE(hipMemcpy(managed, pinned, bytes, hipMemcpyDefault));
  STARVE(hipMemcpy(registered.data(), managed, bytes, hipMemcpyDefault));
  EXPECT_EQ(registered, values);
  STARVE(hipHostUnregister(registered.data()));
  STARVE(hipFree(managed));
  STARVE(hipHostFree(pinned));
  STARVE(hipFree(device));
  EXPECT_EQ(free_memory(), before);
}

TEST_F(Exhaustion, LosesNoArrayOrTexture) {
  const std::size_t before = free_memory();
  const hipChannelFormatDesc format{32, 0, 0, 0, hipChannelFormatKindFloat};
  hipResourceDesc resource{};
  STARVE(hipMallocArray(&resource.res.array.array, &format, 512, 512, hipArraySurfaceLoadStore));
  const hipTextureDesc sampler{};
  hipTextureObject_t texture = nullptr;
  hipSurfaceObject_t surface = nullptr;
  hipMipmappedArray_t levels = nullptr;
  STARVE(hipCreateTextureObject(&texture, &resource, &sampler, nullptr));
  STARVE(hipCreateSurfaceObject(&surface, &resource));
  STARVE(hipMallocMipmappedArray(&levels, &format, {64, 64, 0}, 4, 0));
  STARVE(hipFreeMipmappedArray(levels));
  STARVE(hipDestroySurfaceObject(surface));
  STARVE(hipDestroyTextureObject(texture));
  STARVE(hipFreeArray(resource.res.array.array));
  EXPECT_EQ(free_memory(), before);
}

TEST_F(Exhaustion, LeavesTheLibrariesAbleToSolve) {
  const Buffer matrix(std::vector<double>{2, 1, 1, 2});
  const Buffer square(std::vector<double>(4));
  const Buffer values(std::vector<double>(4));
  const Buffer info(std::vector{-1});
  const double one = 1;
  const double zero = 0;
  const auto square_and_solve = [&](rocblas_handle handle) {
    const rocblas_status status = rocblas_dgemm(handle, rocblas_operation_none, rocblas_operation_none, 2, 2, 2, &one,
                                                matrix.data(), 2, matrix.data(), 2, &zero, square.data(), 2);
    if (status != rocblas_status_success) return status;
    return rocsolver_dsyevd(handle, rocblas_evect_original, rocblas_fill_lower, 2, square.data(), 2, values.data(),
                            values.data() + 2, info.data());
  };
  rocblas_handle handle = nullptr;
  STARVE_LIBRARY(rocblas_create_handle(&handle));
  STARVE_LIBRARY(square_and_solve(handle));
  EXPECT_EQ(info.read()[0], 0);
  EXPECT_NEAR(values.read()[0], 1, 1e-14);
  EXPECT_NEAR(values.read()[1], 9, 1e-14);
  STARVE_LIBRARY(rocblas_destroy_handle(handle));
}

TEST_F(Exhaustion, QueuesWorkOnce) {
  const Word x(1);
  hipStream_t streams[2]{};
  hipEvent_t event = nullptr;
  STARVE(hipEventCreate(&event));
  for (hipStream_t& stream : streams) STARVE(hipStreamCreate(&stream));
  for (int i = 0; i < 300; ++i) {
    STARVE(launch(affine, 1, 1, streams[0], x.data(), 1, 1));
    STARVE(hipEventRecord(event, streams[0]));
    STARVE(hipStreamWaitEvent(streams[1], event));
    STARVE(hipLaunchHostFunc(streams[1], [](void* word) { *static_cast<int*>(word) += 1000; }, x.data()));
    STARVE(launch(affine, 1, 1, nullptr, x.data(), 1, 1'000'000));
  }
  STARVE(hipEventSynchronize(event));
  STARVE(hipStreamSynchronize(streams[1]));
  STARVE(hipDeviceSynchronize());
  EXPECT_EQ(x.get(), 300'300'301);
  STARVE(hipEventDestroy(event));
  for (hipStream_t stream : streams) STARVE(hipStreamDestroy(stream));
}

TEST_F(Exhaustion, LeavesAPoolWhole) {
  const Stream stream;
  hipMemPool_t pool = nullptr;
  STARVE(hipDeviceGetDefaultMemPool(&pool, 0));
  for (int round = 0; round < 2; ++round) {
    void* blocks[3]{};
    for (void*& block : blocks) STARVE(hipMallocAsync(&block, 1 << 16, stream));
    for (void* block : blocks) STARVE(round == 0 ? hipFreeAsync(block, stream) : hipFree(block));
  }
  STARVE(hipStreamSynchronize(stream));
  STARVE(hipMemPoolTrimTo(pool, 0));
  for (const hipMemPoolAttr which : {hipMemPoolAttrUsedMemCurrent, hipMemPoolAttrReservedMemCurrent}) {
    std::uint64_t bytes = 1;
    STARVE(hipMemPoolGetAttribute(pool, which, &bytes));
    EXPECT_EQ(bytes, 0U);
  }
}

TEST_F(Exhaustion, LeavesAGraphAsItWas) {
  hipGraph_t graph = nullptr;
  hipGraphNode_t nodes[5]{};
  STARVE(hipGraphCreate(&graph, 0));
  for (int i = 0; i < 5; ++i) STARVE(hipGraphAddEmptyNode(&nodes[i], graph, nodes, i));
  STARVE(hipGraphRemoveDependencies(graph, nodes, nodes + 1, 4));
  STARVE(hipGraphAddDependencies(graph, nodes, nodes + 1, 4));
  STARVE(hipGraphDestroyNode(nodes[2]));
  hipGraph_t clone = nullptr;
  STARVE(hipGraphClone(&clone, graph));
  STARVE(hipGraphAddChildGraphNode(&nodes[2], graph, nodes, 2, clone));
  EXPECT_EQ(nodes_and_edges(clone), std::pair(4UL, 6UL));
  EXPECT_EQ(nodes_and_edges(graph), std::pair(5UL, 8UL));
  STARVE(hipGraphDestroy(clone));
  STARVE(hipGraphDestroy(graph));
}

TEST_F(Exhaustion, LosesNoMemoryOfAGraph) {
  const std::size_t before = free_memory();
  hipMemAllocNodeParams params{};
  params.poolProps.allocType = hipMemAllocationTypePinned;
  params.poolProps.location = {hipMemLocationTypeDevice, 0};
  params.bytesize = 1 << 20;
  hipGraph_t graph = nullptr;
  hipGraphNode_t node = nullptr;
  hipGraphExec_t executable = nullptr;
  STARVE(hipGraphCreate(&graph, 0));
  STARVE(hipGraphAddMemAllocNode(&node, graph, nullptr, 0, &params));
  STARVE(hipGraphInstantiateWithFlags(&executable, graph, hipGraphInstantiateFlagAutoFreeOnLaunch));
  STARVE(hipGraphLaunch(executable, nullptr));
  STARVE(hipFree(params.dptr));
  STARVE(hipGraphExecDestroy(executable));
  STARVE(hipGraphDestroy(graph));
  EXPECT_EQ(free_memory(), before);
}

TEST_F(Exhaustion, LeavesACaptureAsItWas) {
  const Word x(1);
  const Stream origin;
  const Stream branch;
  const Event event;
  STARVE(hipStreamBeginCapture(origin, hipStreamCaptureModeGlobal));
  STARVE(launch(affine, 1, 1, origin, x.data(), 0, 5));
  STARVE(hipEventRecord(event, origin));
  STARVE(hipStreamWaitEvent(branch, event));
  STARVE(launch(affine, 1, 1, branch, x.data(), 2, 1));
  STARVE(hipEventRecord(event, branch));
  STARVE(hipStreamWaitEvent(origin, event));
  hipGraph_t graph = nullptr;
  STARVE(hipStreamEndCapture(origin, &graph));
  EXPECT_EQ(nodes_and_edges(graph), std::pair(2UL, 1UL));

  // A launch that fails may have queued some of the nodes, which is why the first one sets x.
  hipGraphExec_t executable = nullptr;
  STARVE(hipGraphInstantiateWithFlags(&executable, graph, 0));
  STARVE(hipGraphLaunch(executable, origin));
  STARVE(hipStreamSynchronize(origin));
  EXPECT_EQ(x.get(), 11);
  STARVE(hipGraphExecDestroy(executable));
  STARVE(hipGraphDestroy(graph));
}

}  // namespace

#pragma GCC visibility push(default)
void* operator new(std::size_t bytes) { return allocate(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t to) { return allocate(bytes, static_cast<std::size_t>(to)); }
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
#pragma GCC visibility pop
