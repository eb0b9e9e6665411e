// Each function of hipSOLVER gives the bits of the rocSOLVER call that it stands for, in just the workspace that it
// asked for, and without one.
#include <hipsolver/hipsolver.h>
#include <rocsolver/rocsolver.h>

#include <functional>
#include <random>

#include "libs/faces/arrays.hpp"

namespace {

constexpr int kM = 41, kN = 37, kK = 5, kLd = 43, kCount = 2, kSize = kLd * kM * kCount;
constexpr auto kLower = HIPSOLVER_FILL_MODE_LOWER;
constexpr auto kVectors = HIPSOLVER_EIG_MODE_VECTOR;
constexpr auto kGuard = std::byte{0xa5};

/// Random, and in each of a batch of order kN positive definite.
Array<double> matrix(unsigned seed) {
  std::mt19937 random(seed);
  std::vector<double> values(kSize);
  for (double& value : values) value = std::uniform_real_distribution(-0.5, 0.5)(random);
  for (int i = 0; i < kN * kCount; ++i) values[i * kLd + i % kN] += kN;
  return Array(values);
}

struct Operands {
  Array<double> a = matrix(1), b = matrix(2), c = matrix(3), d = matrix(4), e = matrix(5), spare = matrix(6);
  Array<double*> as{a, a + kLd * kN}, bs{b, b + kLd * kN};
  Array<int> pivots = filled(kN * kCount, kN), info = filled(kCount, 0), spare_ints = filled(kSize, 0);
  Array<std::int64_t> wide_pivots = filled<std::int64_t>(kN, kN);
  int found = 0;
};

/// Converts to whichever types a function has for its workspace and its size.
struct Work {
  std::byte* memory = nullptr;
  int size = 0;
  std::size_t wide_size = 0;

  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(memory);
  }
};

class Hipsolver : public testing::Test {
 protected:
  Hipsolver() {
    EXPECT_OK(hipsolverDnCreate(&h_));
    EXPECT_OK(rocblas_create_handle(&direct_));
    EXPECT_OK(hipsolverCreateSyevjInfo(&jacobi_));
    EXPECT_OK(hipsolverDnCreateParams(&params_));
  }
  ~Hipsolver() override {
    EXPECT_OK(hipsolverDnDestroy(h_));
    EXPECT_OK(rocblas_destroy_handle(direct_));
    EXPECT_OK(hipsolverDestroySyevjInfo(jacobi_));
    EXPECT_OK(hipsolverDnDestroyParams(params_));
  }

  /// The three calls work on `o_` and `work_`. `unit` is the bytes that hipSOLVER 3's lwork counts as one.
  void compare(std::size_t unit, const std::function<int()>& query, const std::function<int()>& face,
               const std::function<int()>& direct, int infos = 1) {
    o_ = {};
    EXPECT_OK(direct());
    const Operands wanted = o_;
    for (const bool has_room : {true, false}) {
      o_ = {};
      std::fill_n(o_.info.data(), infos, -1);
      work_ = {};
      if (has_room) EXPECT_OK(query());
      const std::size_t bytes = work_.wide_size + work_.size * (hipsolverVersionMajor < 3 ? 1 : unit);
      const Array<std::byte> room = filled(bytes + 64, kGuard);
      if (has_room) work_.memory = room;
      EXPECT_OK(face());
      for (const auto array : {&Operands::a, &Operands::b, &Operands::c, &Operands::d, &Operands::e})
        EXPECT_TRUE((o_.*array).values() == (wanted.*array).values());
      EXPECT_EQ(o_.pivots.values(), wanted.pivots.values());
      EXPECT_EQ(o_.wide_pivots.values(), wanted.wide_pivots.values());
      EXPECT_EQ(o_.info.values(), wanted.info.values());
      EXPECT_EQ(o_.found, wanted.found);
      EXPECT_EQ(std::count(room + bytes, room + bytes + 64, kGuard), 64);
    }
  }

  hipsolverHandle_t h_ = nullptr;
  rocblas_handle direct_ = nullptr;
  hipsolverSyevjInfo_t jacobi_ = nullptr;
  hipsolverDnParams_t params_ = nullptr;
  Operands o_;
  Work work_;
};

#define COMPARE(unit, query, face, direct, ...)                                                                    \
  {                                                                                                                \
    SCOPED_TRACE(#face);                                                                                           \
    compare(unit, [&] { return query; }, [&] { return face; }, [&] { return direct; } __VA_OPT__(, ) __VA_ARGS__); \
  }

TEST_F(Hipsolver, SolvesByLu) {
  auto& [a, b, c, d, e, spare, as, bs, pivots, info, spare_ints, wide_pivots, found] = o_;
  COMPARE(1, hipsolverDnDgetrf_bufferSize(h_, kM, kN, a, kLd, &work_.size),
          hipsolverDnDgetrf(h_, kM, kN, a, kLd, work_, pivots, info),
          rocsolver_dgetrf(direct_, kM, kN, a, kLd, pivots, info));
  COMPARE(1, hipsolverDgetrf_bufferSize(h_, kM, kN, a, kLd, &work_.size),
          hipsolverDgetrf(h_, kM, kN, a, kLd, work_, work_.size, nullptr, info),
          rocsolver_dgetrf_npvt(direct_, kM, kN, a, kLd, info));
  COMPARE(1, 0, hipsolverDnDgetrs(h_, HIPSOLVER_OP_T, kN, kK, a, kLd, pivots, b, kM, info),
          rocsolver_dgetrs(direct_, rocblas_operation_transpose, kN, kK, a, kLd, pivots, b, kM));
  COMPARE(1, hipsolverDDgesv_bufferSize(h_, kN, kK, a, kLd, pivots, b, kM, b, kM, &work_.wide_size),
          hipsolverDnDDgesv(h_, kN, kK, a, kLd, pivots, b, kM, b, kM, work_, work_.wide_size, &found, info),
          rocsolver_dgesv(direct_, kN, kK, a, kLd, pivots, b, kM, info));
}

TEST_F(Hipsolver, SolvesSymmetricSystems) {
  auto& [a, b, c, d, e, spare, as, bs, pivots, info, spare_ints, wide_pivots, found] = o_;
  COMPARE(1, hipsolverDpotrf_bufferSize(h_, kLower, kN, a, kLd, &work_.size),
          hipsolverDpotrf(h_, kLower, kN, a, kLd, work_, work_.size, info),
          rocsolver_dpotrf(direct_, rocblas_fill_lower, kN, a, kLd, info));
  COMPARE(1, 0, hipsolverDnDpotrfBatched(h_, kLower, kN, as, kLd, info, kCount),
          rocsolver_dpotrf_batched(direct_, rocblas_fill_lower, kN, as, kLd, info, kCount), kCount);
  COMPARE(1, hipsolverDpotrsBatched_bufferSize(h_, kLower, kN, kK, as, kLd, bs, kM, &work_.size, kCount),
          hipsolverDpotrsBatched(h_, kLower, kN, kK, as, kLd, bs, kM, work_, work_.size, info, kCount),
          rocsolver_dpotrs_batched(direct_, rocblas_fill_lower, kN, kK, as, kLd, bs, kM, kCount), kCount);
  COMPARE(1, 0, hipsolverDnDpotrs(h_, kLower, kN, kK, a, kLd, b, kM, info),
          rocsolver_dpotrs(direct_, rocblas_fill_lower, kN, kK, a, kLd, b, kM));
  COMPARE(1, hipsolverDpotri_bufferSize(h_, kLower, kN, a, kLd, &work_.size),
          hipsolverDpotri(h_, kLower, kN, a, kLd, work_, work_.size, info),
          rocsolver_dpotri(direct_, rocblas_fill_lower, kN, a, kLd, info));
  COMPARE(8, hipsolverDsytrf_bufferSize(h_, kN, a, kLd, &work_.size),
          hipsolverDsytrf(h_, HIPSOLVER_FILL_MODE_UPPER, kN, a, kLd, pivots, work_, work_.size, info),
          rocsolver_dsytrf(direct_, rocblas_fill_upper, kN, a, kLd, pivots, info));
}

TEST_F(Hipsolver, MakesAndAppliesReflectors) {
  auto& [a, b, c, d, e, spare, as, bs, pivots, info, spare_ints, wide_pivots, found] = o_;
  constexpr auto kRight = HIPSOLVER_SIDE_RIGHT;
  COMPARE(1, hipsolverDgeqrf_bufferSize(h_, kM, kN, a, kLd, &work_.size),
          hipsolverDgeqrf(h_, kM, kN, a, kLd, b, work_, work_.size, info),
          rocsolver_dgeqrf(direct_, kM, kN, a, kLd, b));
  COMPARE(1, hipsolverDnDDgels_bufferSize(h_, kM, kN, kK, a, kLd, b, kM, b, kM, nullptr, &work_.wide_size),
          hipsolverDDgels(h_, kM, kN, kK, a, kLd, b, kM, b, kM, work_, work_.wide_size, &found, info),
          rocsolver_dgels(direct_, rocblas_operation_none, kM, kN, kK, a, kLd, b, kM, info));
  COMPARE(8, hipsolverDnDorgqr_bufferSize(h_, kM, kN, kK, a, kLd, b, &work_.size),
          hipsolverDnDorgqr(h_, kM, kN, kK, a, kLd, b, work_, work_.size, info),
          rocsolver_dorgqr(direct_, kM, kN, kK, a, kLd, b));
  COMPARE(8, hipsolverDorgbr_bufferSize(h_, kRight, kN, kM, kN, a, kLd, b, &work_.size),
          hipsolverDorgbr(h_, kRight, kN, kM, kN, a, kLd, b, work_, work_.size, info),
          rocsolver_dorgbr(direct_, rocblas_row_wise, kN, kM, kN, a, kLd, b));
  COMPARE(8, hipsolverDorgtr_bufferSize(h_, kLower, kN, a, kLd, b, &work_.size),
          hipsolverDorgtr(h_, kLower, kN, a, kLd, b, work_, work_.size, info),
          rocsolver_dorgtr(direct_, rocblas_fill_lower, kN, a, kLd, b));
  COMPARE(8, hipsolverDormqr_bufferSize(h_, kRight, HIPSOLVER_OP_T, kM, kN, kK, a, kLd, b, c, kM, &work_.size),
          hipsolverDormqr(h_, kRight, HIPSOLVER_OP_T, kM, kN, kK, a, kLd, b, c, kM, work_, work_.size, info),
          rocsolver_dormqr(direct_, rocblas_side_right, rocblas_operation_transpose, kM, kN, kK, a, kLd, b, c, kM));
  COMPARE(8, hipsolverDormtr_bufferSize(h_, kRight, kLower, HIPSOLVER_OP_N, kM, kN, a, kLd, b, c, kM, &work_.size),
          hipsolverDormtr(h_, kRight, kLower, HIPSOLVER_OP_N, kM, kN, a, kLd, b, c, kM, work_, work_.size, info),
          rocsolver_dormtr(direct_, rocblas_side_right, rocblas_fill_lower, rocblas_operation_none, kM, kN, a, kLd, b,
                           c, kM));
  COMPARE(8, hipsolverDsytrd_bufferSize(h_, kLower, kN, a, kLd, b, c, d, &work_.size),
          hipsolverDsytrd(h_, kLower, kN, a, kLd, b, c, d, work_, work_.size, info),
          rocsolver_dsytrd(direct_, rocblas_fill_lower, kN, a, kLd, b, c, d));
  COMPARE(1, hipsolverDgebrd_bufferSize(h_, kM, kN, &work_.size),
          hipsolverDgebrd(h_, kM, kN, a, kLd, b, c, d, e, work_, work_.size, info),
          rocsolver_dgebrd(direct_, kM, kN, a, kLd, b, c, d, e));
}

TEST_F(Hipsolver, FindsEigenvalues) {
  auto& [a, b, c, d, e, spare, as, bs, pivots, info, spare_ints, wide_pivots, found] = o_;
  constexpr auto kForm = HIPSOLVER_EIG_TYPE_2;
  constexpr auto kOriginal = rocblas_evect_original;
  COMPARE(8, hipsolverDsyevd_bufferSize(h_, kVectors, kLower, kN, a, kLd, c, &work_.size),
          hipsolverDsyevd(h_, kVectors, kLower, kN, a, kLd, c, work_, work_.size, info),
          rocsolver_dsyevd(direct_, kOriginal, rocblas_fill_lower, kN, a, kLd, c, spare, info));
  COMPARE(
      8, hipsolverDsygvd_bufferSize(h_, kForm, kVectors, kLower, kN, a, kLd, b, kLd, c, &work_.size),
      hipsolverDsygvd(h_, kForm, kVectors, kLower, kN, a, kLd, b, kLd, c, work_, work_.size, info),
      rocsolver_dsygvd(direct_, rocblas_eform_abx, kOriginal, rocblas_fill_lower, kN, a, kLd, b, kLd, c, spare, info));
  EXPECT_OK(hipsolverXsyevjSetTolerance(jacobi_, 1e-9));
  COMPARE(8, hipsolverDsygvj_bufferSize(h_, kForm, kVectors, kLower, kN, a, kLd, b, kLd, c, &work_.size, jacobi_),
          hipsolverDsygvj(h_, kForm, kVectors, kLower, kN, a, kLd, b, kLd, c, work_, work_.size, info, jacobi_),
          rocsolver_dsygvj(direct_, rocblas_eform_abx, kOriginal, rocblas_fill_lower, kN, a, kLd, b, kLd, 1e-9, spare,
                           100, spare_ints, c, info));
  COMPARE(8, hipsolverDsyevjBatched_bufferSize(h_, kVectors, kLower, kN, a, kLd, c, &work_.size, jacobi_, kCount),
          hipsolverDsyevjBatched(h_, kVectors, kLower, kN, a, kLd, c, work_, work_.size, info, jacobi_, kCount),
          rocsolver_dsyevj_strided_batched(direct_, rocblas_esort_ascending, kOriginal, rocblas_fill_lower, kN, a, kLd,
                                           kLd * kN, 1e-9, spare, 100, spare_ints, c, kN, info, kCount),
          kCount);
  int sweeps = 0;
  EXPECT_EQ(hipsolverXsyevjGetSweeps(h_, jacobi_, &sweeps), HIPSOLVER_STATUS_NOT_SUPPORTED);
}

TEST_F(Hipsolver, FindsARangeAndReportsInSinglePrecision) {
  const Array<int> info{-1};
  const Array<float> a{2, 1, 1, 2}, b{2, 0, 0, 2}, w{0, 0};
  const auto restore = [&] { std::ranges::copy(std::array{2.0F, 1.0F, 1.0F, 2.0F}, a.data()); };
  int found = 0, sweeps = -1;
  EXPECT_OK(hipsolverSsyevdx(h_, kVectors, HIPSOLVER_EIG_RANGE_V, kLower, 2, a, 2, 2.5, 3.5, 0, 0, &found, w, nullptr,
                             0, info));
  EXPECT_FLOAT_EQ(w.values()[0], 3);
  EXPECT_EQ(found, 1);
  restore();
  EXPECT_OK(hipsolverDnSsygvdx(h_, HIPSOLVER_EIG_TYPE_1, kVectors, HIPSOLVER_EIG_RANGE_I, kLower, 2, a, 2, b, 2, 0, 0,
                               2, 2, &found, w, nullptr, 0, info));
  EXPECT_FLOAT_EQ(w.values()[0], 1.5);
  restore();
  EXPECT_OK(hipsolverXsyevjSetTolerance(jacobi_, 1e-5));
  EXPECT_OK(hipsolverSsyevj(h_, kVectors, kLower, 2, a, 2, w, nullptr, 0, info, jacobi_));
  double residual = -1;
  EXPECT_OK(hipsolverXsyevjGetResidual(h_, jacobi_, &residual));
  EXPECT_OK(hipsolverXsyevjGetSweeps(h_, jacobi_, &sweeps));
  EXPECT_FLOAT_EQ(w.values()[0], 1);
  EXPECT_TRUE(residual >= 0 && residual < 1e-4 && sweeps >= 1) << residual << ' ' << sweeps;
}

TEST_F(Hipsolver, FindsSingularValues) {
  auto& [a, b, c, d, e, spare, as, bs, pivots, info, spare_ints, wide_pivots, found] = o_;
  COMPARE(8, hipsolverDnDgesvd_bufferSize(h_, kM, kN, &work_.size),
          hipsolverDnDgesvd(h_, 'O', 'A', kM, kN, a, kLd, b, c, kM, d, kN, work_, work_.size, nullptr, info),
          rocsolver_dgesvd(direct_, rocblas_svect_overwrite, rocblas_svect_all, kM, kN, a, kLd, b, c, kM, d, kN, spare,
                           rocblas_outofplace, info));

  // These give V, and not its transpose. The matrices are (0 3; 2 0) and twice that, after their columns are turned.
  hipsolverGesvdjInfo_t options = nullptr;
  EXPECT_OK(hipsolverCreateGesvdjInfo(&options));
  const std::vector<double> turned{2.4, 1.2, -1.8, 1.6, 4.8, 2.4, -3.6, 3.2};
  const auto expect_product = [&](int problem, int rank) {
    const std::vector<double> s = b.values(), u = c.values(), v = d.values();
    for (int k = 0; k < rank; ++k) EXPECT_NEAR(s[2 * problem + k], (3 - k) * (1 + problem), 1e-14);
    EXPECT_NEAR(u[4 * problem] * s[2 * problem] * v[4 * problem + 1], turned[4 * problem + 2], 1e-14);
  };
  EXPECT_OK(hipsolverDgesvdj(h_, kVectors, 1, 2, 2, Array(turned), 2, b, c, 2, d, 2, nullptr, 0, info, options));
  expect_product(0, 2);
  EXPECT_OK(hipsolverDgesvdjBatched(h_, kVectors, 2, 2, Array(turned), 2, b, c, 2, d, 2, nullptr, 0, info, options, 2));
  expect_product(1, 2);
  o_ = {};
  EXPECT_OK(hipsolverDnDgesvdaStridedBatched(h_, kVectors, 1, 2, 2, Array(turned), 2, 4, b, 2, c, 2, 4, d, 2, 4,
                                             nullptr, 0, info, nullptr, 2));
  expect_product(1, 1);
  EXPECT_OK(hipsolverDestroyGesvdjInfo(options));
}

TEST_F(Hipsolver, TakesTypesAsArguments) {
  auto& [a, b, c, d, e, spare, as, bs, pivots, info, spare_ints, wide_pivots, found] = o_;
  constexpr hipDataType kType = HIP_R_64F;
  std::size_t on_host = 1;
  std::size_t& bytes = work_.wide_size;
  auto* wide_info = reinterpret_cast<std::int64_t*>(spare_ints.data());
  const Array<int> keeps_it = spare_ints;
  COMPARE(1, hipsolverDnXgetrf_bufferSize(h_, params_, kM, kN, kType, a, kLd, kType, &bytes, &on_host),
          hipsolverDnXgetrf(h_, params_, kM, kN, kType, a, kLd, wide_pivots, kType, work_, bytes, nullptr, 0, info),
          rocsolver_dgetrf_64(direct_, kM, kN, a, kLd, wide_pivots, wide_info));
  EXPECT_EQ(on_host, 0U);
  COMPARE(1, 0, hipsolverDnXgetrs(h_, params_, HIPSOLVER_OP_N, kN, kK, kType, a, kLd, wide_pivots, kType, b, kM, info),
          rocsolver_dgetrs_64(direct_, rocblas_operation_none, kN, kK, a, kLd, wide_pivots, b, kM));
  COMPARE(1, hipsolverDnXpotrf_bufferSize(h_, params_, kLower, kN, kType, a, kLd, kType, &bytes, &on_host),
          hipsolverDnXpotrf(h_, params_, kLower, kN, kType, a, kLd, kType, work_, bytes, nullptr, 0, info),
          rocsolver_dpotrf(direct_, rocblas_fill_lower, kN, a, kLd, info));
  COMPARE(1, 0, hipsolverDnXpotrs(h_, params_, kLower, kN, kK, kType, a, kLd, kType, b, kM, info),
          rocsolver_dpotrs(direct_, rocblas_fill_lower, kN, kK, a, kLd, b, kM));
  COMPARE(1, hipsolverDnXgeqrf_bufferSize(h_, params_, kM, kN, kType, a, kLd, kType, b, kType, &bytes, &on_host),
          hipsolverDnXgeqrf(h_, params_, kM, kN, kType, a, kLd, kType, b, kType, work_, bytes, nullptr, 0, info),
          rocsolver_dgeqrf(direct_, kM, kN, a, kLd, b));
  EXPECT_EQ(hipsolverDnXpotrs(h_, params_, kLower, kN, kK, kType, a, kLd, HIP_R_32F, b, kM, info),
            HIPSOLVER_STATUS_INVALID_ENUM);
}

TEST_F(Hipsolver, SolvesIntoAnotherArray) {
  const Array<hipComplex> a{{0, 2}}, b{{4, 6}}, x{{0, 0}, {0, 0}};
  int rounds = 0;
  EXPECT_OK(hipsolverCCgesv(h_, 1, 1, a, 1, o_.pivots, b, 1, x, 1, nullptr, 0, &rounds, o_.info));
  EXPECT_OK(hipsolverCCgels(h_, 1, 1, 1, a, 1, b, 1, x + 1, 1, nullptr, 0, &rounds, o_.info));
  for (const hipComplex& solution : x.values()) EXPECT_EQ(std::pair(solution.x, solution.y), std::pair(3.0F, -2.0F));
  EXPECT_EQ(b.values()[0].x, 4);
}

TEST_F(Hipsolver, HasItsOwnStatuses) {
  const auto query = [&](hipsolverHandle_t handle, int uplo, int n, int* size) {
    return hipsolverDsyevd_bufferSize(handle, kVectors, hipsolverFillMode_t(uplo), n, nullptr, kLd, nullptr, size);
  };
  int size = 0;
  EXPECT_EQ(query(nullptr, kLower, kN, nullptr), HIPSOLVER_STATUS_NOT_INITIALIZED);
  EXPECT_EQ(query(h_, kLower, kN, nullptr), HIPSOLVER_STATUS_INVALID_VALUE);
  EXPECT_EQ(query(h_, kLower, -1, &size), HIPSOLVER_STATUS_INVALID_VALUE);
  EXPECT_EQ(query(h_, HIPBLAS_FILL_MODE_FULL, kN, &size), HIPSOLVER_STATUS_INVALID_ENUM);
  const auto solve = [&](double* work) {
    return hipsolverDsyevd(h_, kVectors, kLower, kN, o_.a, kLd, o_.b, work, 1, o_.info);
  };
  EXPECT_EQ(solve(o_.spare), HIPSOLVER_STATUS_ALLOC_FAILED);
  EXPECT_OK(solve(nullptr));
  hipsolverRfHandle_t sparse = nullptr;
  EXPECT_EQ(hipsolverRfCreate(&sparse), HIPSOLVER_STATUS_NOT_SUPPORTED);
}

}  // namespace
