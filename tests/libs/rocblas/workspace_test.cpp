// The handle's workspace: its size, its owner, its queries and its loans.
#include <algorithm>
#include <array>
#include <span>

#include "libs/rocblas/calls.hpp"

namespace rukh::test {
namespace {

TEST(Workspace, GrowsToExactlyTheQueriedSizeAndNeverShrinks) {
  rocblas_device_malloc_set_default_memory_size(640);
  const OwnHandle handle;
  EXPECT_EQ(workspace_size(handle), 640U);
  EXPECT_EQ(workspace_size(OwnHandle()), 32U << 20);
  const OnDevice<double> a(std::vector<double>(40 * 40));
  const OnDevice<int> integers(std::vector<int>(41));
  const std::size_t need = getrf_need(handle, 40, 1);
  EXPECT_EQ(workspace_size(handle), 640U);
  for (const int n : {40, 3}) {
    EXPECT_STATUS(rocsolver_dgetrf(handle, n, n, a, n, integers + 1, integers), success);
    EXPECT_EQ(workspace_size(handle), need);
  }
  EXPECT_LE(getrf_need(handle, 1500, 1'000'000), (64U << 20) + 64);
}

TEST(Workspace, OfAFixedSizeRefusesWhatDoesNotFit) {
  const OwnHandle handle;
  const OnDevice<double> a(std::vector<double>(40 * 40, 1));
  const OnDevice<int> integers(std::vector<int>(41));
  EXPECT_STATUS(rocblas_set_device_memory_size(handle, 100), success);
  EXPECT_EQ(workspace_size(handle), 128U);
  EXPECT_TRUE(rocblas_is_user_managing_device_memory(handle));
  EXPECT_STATUS(rocsolver_dgetrf(handle, 40, 40, a, 40, integers + 1, integers), memory_error);
  EXPECT_EQ(a.read(), std::vector<double>(40 * 40, 1));
  EXPECT_STATUS(rocblas_set_device_memory_size(handle, SIZE_MAX), memory_error);
  EXPECT_STATUS(rocblas_set_workspace(handle, a, 100), success);
  EXPECT_EQ(workspace_size(handle), 100U);
  EXPECT_FALSE(rocblas_is_managing_device_memory(handle) || rocblas_is_user_managing_device_memory(handle));
  EXPECT_STATUS(rocblas_set_workspace(handle, nullptr, 100), success);
  EXPECT_EQ(workspace_size(handle), 0U);
  EXPECT_TRUE(rocblas_is_managing_device_memory(handle));
}

TEST(Workspace, ItsContentChangesNoBitAndItsEndIsRespected) {
  sweep("d", 3, [](Trial& t) {
    const int n = std::array{400, 20, 130}[t.number];
    const OwnHandle handle;
    Array &a = t.matrix(n, n), &pivots = t.pivots(n), &info = t.info();
    t.call("rocsolver_?getrf", {n, n, a, pivots, info});
    const std::size_t need = getrf_need(handle, n, t.count);
    const OnDevice<int> memory(std::vector<int>(need / sizeof(int) + 64, -1));
    EXPECT_STATUS(rocblas_set_workspace(handle, memory, need), success);
    const std::vector<Z> factors = a.got;
    t.handle = handle;
    t.call("rocsolver_?getrf", {n, n, a, pivots, info});
    EXPECT_TRUE(std::ranges::equal(std::as_bytes(std::span(factors)), std::as_bytes(std::span(a.got))));
    const std::vector<int> after = memory.read();
    EXPECT_EQ(std::count(after.end() - 64, after.end(), -1), 64);
  });
}

TEST(Workspace, OfTheQueriedSizeMayStartAnywhere) {
  constexpr int kOrder = 8;
  const OwnHandle handle;
  const OnDevice<double> a(std::vector<double>(kOrder * kOrder, 1));
  const auto multiply = [&](double* x) {
    return rocblas_dtrmv(handle, kLower, kNone, rocblas_diagonal_non_unit, kOrder, a, kOrder, x, 1);
  };
  std::size_t need = 0;
  EXPECT_STATUS(rocblas_start_device_memory_size_query(handle), success);
  EXPECT_STATUS(multiply(nullptr), size_increased);
  EXPECT_STATUS(rocblas_stop_device_memory_size_query(handle, &need), success);
  for (const std::size_t offset : {1, 4, 8}) {
    const OnDevice<char> memory(std::vector<char>(need + 64, 'x'));
    const OnDevice<double> x(std::vector<double>(kOrder, 1));
    EXPECT_STATUS(rocblas_set_workspace(handle, memory + offset, need), success);
    EXPECT_STATUS(multiply(x), success);
    EXPECT_EQ(x.read(), (std::vector<double>{1, 2, 3, 4, 5, 6, 7, 8}));
    EXPECT_EQ(memory.read()[offset + need], 'x');
    rocblas_device_malloc_base* loan = nullptr;
    EXPECT_STATUS(rocblas_device_malloc_alloc(handle, &loan, 1, need), success);
    EXPECT_STATUS(rocblas_device_malloc_free(loan), success);
  }
}

TEST(Workspace, ThatAGraphUsesOutlivesItsReplacement) {
  for (const bool grows : {true, false}) {
    const OwnHandle handle;
    const OnDevice<double> a{1, 1, 1, 1}, x{1, 2};
    const Captured graph(handle, [&] {
      EXPECT_STATUS(rocblas_dtrmv(handle, kLower, kNone, rocblas_diagonal_non_unit, 2, a, 2, x, 1), success);
    });
    rocblas_device_malloc_base* loan = nullptr;
    if (grows)
      EXPECT_STATUS(rocblas_device_malloc_alloc(handle, &loan, 1, std::size_t{33} << 20), success);
    else
      EXPECT_STATUS(rocblas_set_device_memory_size(handle, 64), success);
    // Freed memory would fault, or serve this.
    const std::vector<char> marks(32 << 20, 'x');
    const OnDevice<char> other(marks);
    graph.replay();
    EXPECT_EQ(x.read(), (std::vector<double>{1, 3}));
    EXPECT_TRUE(other.read() == marks);
    EXPECT_STATUS(rocblas_device_malloc_free(loan), success);
  }
}

TEST(Workspace, GrowsDuringACapture) {
  const OwnHandle handle;
  const OnDevice<double> a{1, 1, 1, 1}, x{1, 2, 1, 2};
  EXPECT_STATUS(rocblas_set_device_memory_size(handle, 0), success);
  const Captured graph(handle, [&] {
    for (const int count : {1, 2}) {
      EXPECT_STATUS(
          rocblas_dtrmv_strided_batched(handle, kLower, kNone, rocblas_diagonal_non_unit, 2, a, 2, 0, x, 1, 2, count),
          success);
      rocblas_device_malloc_base* loan = nullptr;
      EXPECT_STATUS(rocblas_device_malloc_alloc(handle, &loan, 1, std::size_t{4096} * count), success);
      EXPECT_STATUS(rocblas_device_malloc_free(loan), success);
    }
  });
  graph.replay();
  EXPECT_EQ(x.read(), (std::vector<double>{1, 4, 1, 3}));
}

TEST(Workspace, AQueryKeepsTheMaximumAndComputesNothing) {
  const OwnHandle handle;
  std::size_t size = 0;
  EXPECT_STATUS(rocblas_stop_device_memory_size_query(handle, &size), size_query_mismatch);
  EXPECT_STATUS(rocblas_start_device_memory_size_query(handle), success);
  EXPECT_STATUS(rocblas_start_device_memory_size_query(handle), size_query_mismatch);
  EXPECT_STATUS(
      rocblas_sgemm(handle, rocblas_operation{}, kNone, -1, 1, 1, nullptr, nullptr, 0, nullptr, 0, nullptr, nullptr, 0),
      size_unchanged);
  EXPECT_STATUS(rocsolver_sgetrf(handle, -1, 1, nullptr, 1, nullptr, nullptr), invalid_size);
  EXPECT_STATUS(rocblas_set_optimal_device_memory_size_impl(handle, 2, size_t{1}, size_t{65}), size_increased);
  EXPECT_STATUS(rocblas_set_optimal_device_memory_size_impl(handle, 1, size_t{192}), size_unchanged);
  EXPECT_STATUS(rocblas_stop_device_memory_size_query(handle, nullptr), invalid_pointer);
  EXPECT_TRUE(rocblas_is_device_memory_size_query(handle));
  EXPECT_STATUS(rocblas_stop_device_memory_size_query(handle, &size), success);
  EXPECT_EQ(size, 192U);
}

TEST(Workspace, LendsBuffersThatCallsLeaveAlone) {
  const OwnHandle handle;
  rocblas_device_malloc_base *loan = nullptr, *second = nullptr;
  ASSERT_EQ(rocblas_device_malloc_alloc(handle, &loan, 3, size_t{1}, size_t{0}, size_t{4096}), rocblas_status_success);
  EXPECT_TRUE(rocblas_device_malloc_success(loan));
  std::array<void*, 4> buffers{};
  for (int i = 0; i < 3; ++i) EXPECT_STATUS(rocblas_device_malloc_get(loan, i, &buffers[i]), success);
  EXPECT_EQ(buffers[1], nullptr);
  EXPECT_EQ(buffers[2], static_cast<char*>(buffers[0]) + 64);
  EXPECT_STATUS(rocblas_device_malloc_get(loan, 3, &buffers[3]), invalid_pointer);
  EXPECT_STATUS(rocblas_device_malloc_alloc(handle, &second, 1, size_t{32} << 20), memory_error);
  EXPECT_STATUS(rocblas_set_device_memory_size(handle, 64), internal_error);
  EXPECT_STATUS(rocblas_device_malloc_alloc(handle, &second, 1, size_t{8}), success);
  EXPECT_STATUS(rocblas_device_malloc_ptr(second, &buffers[3]), success);
  EXPECT_EQ(buffers[3], static_cast<char*>(buffers[2]) + 4096);
  EXPECT_STATUS(rocblas_device_malloc_free(loan), success);
  EXPECT_STATUS(rocblas_device_malloc_free(second), success);
  EXPECT_STATUS(rocblas_set_device_memory_size(handle, 64), success);
}

}  // namespace
}  // namespace rukh::test
