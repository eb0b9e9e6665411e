// The order in which routines check their arguments, and what they leave alone when they refuse them.
#include <algorithm>
#include <array>
#include <span>

#include "libs/rocblas/calls.hpp"
#include "libs/rocblas/child.hpp"

namespace rukh::test {
namespace {

const auto null = Argument::null;

TEST(Checks, OfGemmComeInOrderAndChangeNothing) {
  sweep("sz", 12, [](Trial& t) {
    Array &a = t.matrix(4, 4), &c = t.matrix(4, 4), &zero = t.scalar(0.0), &one = t.scalar(1.0);
    const auto gemm = [&](const std::vector<Argument>& arguments) {
      const rocblas_status status = t.attempt("rocblas_?gemm", arguments);
      t.expect({}, 0, [](Index) {});
      return status;
    };
    EXPECT_STATUS(gemm({kNone, 110, -1, 4, 4, one, a, a, one, c}), invalid_value);
    EXPECT_STATUS(gemm({kNone, kNone, 0, 4, -1, null(one), null(a), null(a), null(one), null(c)}), invalid_size);
    EXPECT_STATUS(gemm({kTranspose, kNone, 4, 4, 17, one, a, a, one, c}), invalid_size);
    EXPECT_STATUS(gemm({kNone, kNone, 4, 0, 4, null(one), null(a), null(a), null(one), null(c)}), success);
    EXPECT_STATUS(gemm({kNone, kNone, 4, 4, 4, null(one), a, a, one, c}), invalid_pointer);
    EXPECT_STATUS(gemm({kNone, kNone, 4, 4, 4, one, a, a, null(one), c}), invalid_pointer);
    EXPECT_STATUS(gemm({kNone, kNone, 4, 4, 4, zero, null(a), null(a), one, null(c)}), success);
    EXPECT_STATUS(gemm({kNone, kNone, 4, 4, 0, null(one), null(a), null(a), one, null(c)}), success);
    EXPECT_STATUS(gemm({kNone, kNone, 4, 4, 4, one, a, null(a), one, c}), invalid_pointer);
    EXPECT_STATUS(gemm({kNone, kNone, 4, 4, 4, zero, a, a, zero, null(c)}), invalid_pointer);
    c.fill(0);
    EXPECT_STATUS(gemm({kNone, kNone, 4, 4, 4, zero, null(a), null(a), zero, c}), success);
    t.set_count(-1);
    EXPECT_STATUS(gemm({kNone, kNone, 4, 4, 4, one, null(a), null(a), one, null(c)}), invalid_size);
  });
}

TEST(Checks, OfCopyAndTrsm) {
  sweep("d", 12, [](Trial& t) {
    Array &a = t.matrix(4, 4), &b = t.matrix(4, 20), &x = t.vector(4, 1), &one = t.scalar(1.0);
    EXPECT_STATUS(t.attempt("rocblas_?copy", {-1, null(x), null(x)}), success);
    EXPECT_STATUS(t.attempt("rocblas_?copy", {4, null(x), x}), invalid_pointer);
    const auto trsm = [&](Index side, Index uplo, Index n, Argument alpha, Argument triangle) {
      return t.attempt("rocblas_?trsm", {side, uplo, kNone, rocblas_diagonal_unit, 4, n, alpha, triangle, b});
    };
    EXPECT_STATUS(trsm(rocblas_side_both, kLower, -1, one, a), invalid_value);
    EXPECT_STATUS(trsm(rocblas_side_left, rocblas_fill_full, 20, one, a), invalid_value);
    EXPECT_STATUS(trsm(rocblas_side_right, kLower, 20, one, a), invalid_size);
    EXPECT_STATUS(trsm(rocblas_side_left, kLower, 0, null(one), null(a)), success);
    EXPECT_STATUS(trsm(rocblas_side_left, kLower, 20, one, null(a)), invalid_pointer);
    EXPECT_STATUS(trsm(rocblas_side_left, kLower, 20, t.scalar(0.0), null(a)), success);
    b.fill(0);
    t.expect({}, 0, [](Index) {});
  });
}

TEST(Checks, OfTypesComeAfterThoseOfSizesAndPointers) {
  constexpr rocblas_datatype kFloat = rocblas_datatype_f32_r, kOther = rocblas_datatype_u8_r;
  const OwnHandle handle;
  const OnDevice<float> x(std::vector<float>(16));
  const float one = 1;
  const auto gemm = [&](int m, const void* a, int ldd, rocblas_datatype type) {
    return rocblas_gemm_ex(handle, kNone, kNone, m, 1, 1, &one, a, type, 1, x, type, 1, &one, x + 4, kFloat, 1, x + 4,
                           kFloat, ldd, kFloat, rocblas_gemm_algo_standard, 0, 0);
  };
  EXPECT_STATUS(gemm(-1, nullptr, 2, kOther), invalid_size);
  EXPECT_STATUS(gemm(0, nullptr, 2, kOther), success);
  EXPECT_STATUS(gemm(1, nullptr, 2, kOther), invalid_pointer);
  EXPECT_STATUS(gemm(1, x, 2, kOther), invalid_size);
  EXPECT_STATUS(gemm(1, x, 1, kOther), not_implemented);
  EXPECT_STATUS(gemm(1, reinterpret_cast<char*>(x + 0) + 2, 1, kFloat), invalid_size);
  EXPECT_STATUS(rocblas_gemm_strided_batched_ex(handle, kNone, kNone, 1, 1, 1, &one, x, kFloat, 1, 0, x, kFloat, 1, 0,
                                                &one, x + 4, kFloat, 1, 1, x + 4, kFloat, 1, 2, 2, kFloat,
                                                rocblas_gemm_algo_standard, 0, 0),
                invalid_size);
  EXPECT_STATUS(rocblas_geam_ex(handle, kNone, kNone, 0, 1, 1, &one, x, kOther, 1, x, kOther, 1, &one, x, kOther, 1, x,
                                kOther, 1, kFloat, rocblas_geam_ex_operation_min_plus),
                success);

  for (const int n : {0, 1}) {
    const rocblas_status wanted = n == 0 ? rocblas_status_success : rocblas_status_invalid_pointer;
    float dot = 1, norm = 1;
    EXPECT_EQ(rocblas_axpy_ex(handle, n, nullptr, kOther, x, kOther, 1, x, kOther, 1, kOther), wanted);
    EXPECT_EQ(rocblas_rot_ex(handle, n, nullptr, kOther, 1, x, kOther, 1, &one, &one, kOther, kOther), wanted);
    EXPECT_EQ(rocblas_dot_ex(handle, n, nullptr, kOther, 1, x, kOther, 1, &dot, kFloat, kOther), wanted);
    EXPECT_EQ(rocblas_nrm2_ex(handle, n, nullptr, kOther, 1, &norm, kFloat, kOther), wanted);
    EXPECT_EQ(dot + norm, 2 * n);
  }
  EXPECT_STATUS(rocblas_scal_ex(handle, 1, &one, kOther, x, kOther, 0, kOther), success);
  EXPECT_STATUS(rocblas_scal_ex(handle, 1, &one, kFloat, nullptr, kFloat, 1, kFloat), success);
  EXPECT_STATUS(rocblas_sscal(handle, 1, &one, nullptr, 1), invalid_pointer);
}

TEST(Checks, OfSharedArraysAndOfQueries) {
  const OwnHandle handle;
  const OnDevice<float> x(std::vector<float>(4));
  const OnDevice<int> integers{0, 0};
  const float one = 1;
  constexpr rocblas_diagonal kUnit = rocblas_diagonal_unit;
  EXPECT_STATUS(rocblas_sgeam(handle, kTranspose, kNone, 0, 0, &one, nullptr, 1, &one, x, 1, nullptr, 1), invalid_size);
  EXPECT_STATUS(rocblas_strmm(handle, rocblas_side_left, kLower, kNone, kUnit, 1, 1, &one, nullptr, 1, x, 1, x, 2),
                invalid_pointer);
  EXPECT_STATUS(rocsolver_sgesvd(handle, rocblas_svect_none, rocblas_svect_singular, 0, 1, x, 1, x, x, 1, nullptr, 1, x,
                                 rocblas_inplace, integers),
                invalid_pointer);
  EXPECT_STATUS(rocsolver_ssyevdx(handle, rocblas_evect_none, rocblas_erange_all, kLower, 1, x, 1, 0, 0, 0, 0, integers,
                                  x + 1, nullptr, -1, integers + 1),
                success);

  std::size_t size = 1;
  EXPECT_STATUS(rocblas_start_device_memory_size_query(handle), success);
  for (const int n : {-1, 1}) {
    const rocblas_status wanted = n < 0 ? rocblas_status_invalid_size : rocblas_status_size_unchanged;
    EXPECT_EQ(rocblas_strsv(handle, kLower, kNone, kUnit, n, nullptr, 1, nullptr, 1), wanted);
    EXPECT_EQ(rocblas_strsm(handle, rocblas_side_left, kLower, kNone, kUnit, n, 1, nullptr, nullptr, 1, nullptr, 1),
              wanted);
  }
  EXPECT_STATUS(rocblas_stop_device_memory_size_query(handle, &size), success);
  EXPECT_EQ(size, 0U);
}

TEST(Checks, RefuseAnOrderThatNoMemoryHolds) {
  const OwnHandle handle;
  const OnDevice<float> a{1};
  const float one = 1;
  const int64_t n = int64_t{1} << 31;
  EXPECT_STATUS(rocblas_sspr_64(handle, kLower, n, &one, a, 1, a), invalid_size);
  EXPECT_STATUS(rocblas_ssymv_64(handle, kLower, n, &one, a, n, a, 1, &one, a, 1), invalid_size);
  EXPECT_STATUS(rocblas_ssyrk_64(handle, kLower, kNone, n, 1, &one, a, n, &one, a, n), invalid_size);
}

TEST(Checks, OfRocsolverPutPointersBeforeTheQuickReturn) {
  sweep("s", 6, [](Trial& t) {
    Array &a = t.matrix(4, 4), &pivots = t.pivots(4), &info = t.info();
    EXPECT_STATUS(t.attempt("rocsolver_?getrf", {17, 4, null(a), pivots, info}), invalid_size);
    EXPECT_STATUS(t.attempt("rocsolver_?getrf", {4, 4, a, null(pivots), info}), invalid_pointer);
    EXPECT_STATUS(t.attempt("rocsolver_?getrf", {0, 4, a, pivots, null(info)}), invalid_pointer);
    EXPECT_STATUS(t.attempt("rocsolver_?getrs", {0, -1, 1, a, pivots, a}), invalid_value);
    EXPECT_STATUS(t.attempt("rocsolver_?getrs", {kNone, 4, 0, null(a), pivots, a}), invalid_pointer);
    EXPECT_STATUS(t.attempt("rocsolver_?getrs", {kNone, 4, 0, a, pivots, null(a)}), success);
    EXPECT_STATUS(t.attempt("rocsolver_?getrf", {0, 4, null(a), null(pivots), info}), success);
    t.expect({}, 0, [&](Index b) { info.at(b, 0) = 0; });
  });
}

TEST(Checks, PivotsOutOfRangeReachNoOtherMemory) {
  sweep("d", 6, [](Trial& t) {
    Array &a = t.matrix(5, 5).transform([](Index i, Index j, Z) { return i == j; }), &b = t.matrix(5, 2);
    Array& pivots = t.pivots(5).transform([](Index, Index j, Z) { return j % 2 ? -3 : 6 + 1e8 * j; });
    t.call("rocsolver_?getrs", {kNone, 5, 2, a, pivots, b});
    t.expect({}, 0, [](Index) {});
  });
}

TEST(Checks, ACapturedCallReadsNoNullArray) {
  const auto calls = [] {
    const OwnHandle handle;
    const OnDevice<double> a{3}, y{5}, c{0}, scalar{-0.0}, two{2};
    EXPECT_STATUS(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device), success);
    const Captured graph(handle, [&] {
      EXPECT_STATUS(rocblas_dgemv(handle, kNone, 1, 1, scalar, nullptr, 1, a, 1, two, y, 1), success);
      EXPECT_STATUS(rocblas_dgeam(handle, kNone, kNone, 1, 1, two, a, 1, scalar, nullptr, 1, c, 1), success);
      EXPECT_STATUS(rocblas_daxpy(handle, 1, scalar, a, 1, nullptr, 1), invalid_pointer);
    });
    graph.replay();
    EXPECT_EQ(y.read()[0], 10);
    EXPECT_EQ(c.read()[0], 6);
    EXPECT_STATUS(rocblas_dcopy(handle, 1, two, 1, scalar, 1), success);
    graph.replay();
    EXPECT_EQ(y.read()[0], 20);
  };
  expect_stderr("ROCBLAS_LAYER", "0", calls,
                "rocblas_dgemv: an array is null[^\n]*\nrocblas_dgeam: an array is null[^\n]*\n");
}

}  // namespace
}  // namespace rukh::test
