// Counts and indices that outgrow a grid or 32 bits.
#include "libs/rocblas/trial.hpp"

namespace rukh::test {
namespace {

/// Runs several routines on two matrices of order n, one above the other at `a`, and returns them.
std::vector<float> work_with_leading_dimension(int n, float* a, int ld) {
  const OwnHandle handle;
  const float one = 1, zero = 0, small = 0.125F / static_cast<float>(n);
  float* const b = a + n;
  const OnDevice<int> integers(std::vector<int>(n + 1));
  std::vector<float> values(2 * n * n);
  std::mt19937 random(1);
  for (float& value : values) value = std::uniform_real_distribution<float>(-1, 1)(random);
  EXPECT_STATUS(rocblas_set_matrix(2 * n, n, sizeof(float), values.data(), 2 * n, a, ld), success);
  EXPECT_STATUS(rocblas_sgemm(handle, kNone, kTranspose, n, n, n, &one, a, ld, a, ld, &zero, b, ld), success);
  EXPECT_STATUS(rocblas_sgemm(handle, kTranspose, kNone, n, 2, n, &one, a, ld, a, ld, &one, b, ld), success);
  EXPECT_STATUS(rocblas_ssymm(handle, rocblas_side_right, kUpper, n, n, &small, a, ld, a, ld, &one, b, ld), success);
  EXPECT_STATUS(rocblas_ssymv(handle, kLower, n, &one, a, ld, a, ld, &one, b, ld), success);
  EXPECT_STATUS(rocblas_sger(handle, n, n, &one, a, 1, a, ld, b, ld), success);
  EXPECT_STATUS(rocsolver_sgetrf(handle, n, n, a, ld, integers + 1, integers), success);
  EXPECT_STATUS(rocsolver_sgetrs(handle, kNone, n, n, a, ld, integers + 1, b, ld), success);
  EXPECT_STATUS(
      rocblas_strmm(handle, rocblas_side_left, kLower, kNone, rocblas_diagonal_unit, n, n, &one, a, ld, b, ld, b, ld),
      success);
  EXPECT_STATUS(rocblas_scopy(handle, n, a, ld, a + 1, -ld), success);
  EXPECT_STATUS(rocblas_get_matrix(2 * n, n, sizeof(float), a, ld, values.data(), 2 * n), success);
  return values;
}

TEST(Large, MillionsOfProblems) {
  constexpr int kCount = 2'100'000;
  std::vector<float> values(kCount);
  for (int b = 0; b < kCount; ++b) values[b] = b % 31;
  const OwnHandle handle;
  const OnDevice<float> x(values), y(values), z(values), two{2};
  EXPECT_STATUS(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device), success);
  const rocblas_diagonal stored = rocblas_diagonal_non_unit;
  EXPECT_STATUS(rocblas_saxpy_strided_batched(handle, 1, two, x, 1, 1, y, 1, 1, kCount), success);
  EXPECT_STATUS(rocblas_sdot_strided_batched(handle, 1, x, 1, 1, y, 1, 1, kCount, z), success);
  EXPECT_STATUS(rocblas_sgemv_strided_batched(handle, kNone, 1, 1, two, x, 1, 1, x, 1, 1, two, z, 1, 1, kCount),
                success);
  EXPECT_STATUS(rocblas_sger_strided_batched(handle, 1, 1, two, x, 1, 1, x, 1, 1, z, 1, 1, kCount), success);
  EXPECT_STATUS(rocblas_strsv_strided_batched(handle, kLower, kNone, stored, 1, two, 1, 0, z, 1, 1, kCount), success);
  EXPECT_STATUS(
      rocblas_sgemm_strided_batched(handle, kNone, kNone, 1, 1, 1, two, x, 1, 1, y, 1, 1, two, z, 1, 1, kCount),
      success);
  EXPECT_STATUS(rocblas_scopy_strided_batched(handle, 1, z, 1, 1, y, 1, 1, kCount), success);
  for (float& value : values) value *= 16 * value;
  EXPECT_TRUE(y.read() == values);
}

// The larger order reaches the blocked and threaded paths.
TEST(Indices, Reach2To31) {
  for (const auto [n, ld] : {std::array{3, (1 << 30) + 1}, {400, (1 << 30) / 195}}) {
    void* memory = nullptr;
    if (hipMalloc(&memory, ((n - Index{1}) * ld + 2 * n) * sizeof(float)) != hipSuccess)
      GTEST_SKIP() << "needs a device of over 8 GiB";
    EXPECT_TRUE(work_with_leading_dimension(n, static_cast<float*>(memory), ld) ==
                work_with_leading_dimension(n, OnDevice<float>(std::vector<float>(2 * n * n)), 2 * n))
        << "order " << n;
    EXPECT_EQ(hipFree(memory), hipSuccess);
  }
}

}  // namespace
}  // namespace rukh::test
