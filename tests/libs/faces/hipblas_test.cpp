// hipBLAS on problems that are small enough to do by hand. rocBLAS's tests cover the arithmetic.
#include <hipblas/hipblas.h>
#include <rocblas/rocblas.h>

#include "libs/faces/arrays.hpp"

#if hipblasVersionMajor < 3
#define WITH_HIP_TYPES(name) name##_v2
#else
#define WITH_HIP_TYPES(name) name
#endif

namespace {

using Doubles = std::vector<double>;
using Floats = std::vector<float>;
using Ints = std::vector<int>;

class Hipblas : public testing::Test {
 protected:
  Hipblas() { EXPECT_OK(hipblasCreate(&handle_)); }
  ~Hipblas() override { EXPECT_OK(hipblasDestroy(handle_)); }

  hipblasHandle_t handle_ = nullptr;
  const float one_ = 1, two_ = 2;
  const Array<float> a_{1, 2, 3, 4}, b_{5, 6, 7, 8}, c_{1, 1, 1, 1};
};

TEST_F(Hipblas, MultipliesInEveryForm) {
  EXPECT_OK(hipblasSgemm(handle_, HIPBLAS_OP_T, HIPBLAS_OP_N, 2, 2, 2, &one_, a_, 2, b_, 2, &two_, c_, 2));
  EXPECT_EQ(c_.values(), (Floats{19, 41, 25, 55}));
  EXPECT_OK(hipblasSgemmStridedBatched_64(handle_, HIPBLAS_OP_N, HIPBLAS_OP_N, 1, 1, 2, &one_, a_, 1, 2, b_, 2, 0,
                                          &one_, c_, 1, 3, 2));
  EXPECT_EQ(c_.values(), (Floats{36, 41, 25, 94}));
  const Array<float*> xs{a_, b_}, ys{c_, c_ + 2};
  EXPECT_OK(hipblasSaxpyBatched(handle_, 2, &two_, xs, 2, ys, 1, 2));
  EXPECT_EQ(c_.values(), (Floats{38, 47, 35, 108}));
}

TEST_F(Hipblas, TakesHipsComplexNumbers) {
  const Array<hipComplex> x{{1, 2}, {3, 4}};
  hipComplex sum{};
  EXPECT_OK(WITH_HIP_TYPES(hipblasCdotu)(handle_, 2, x, 1, x, 1, &sum));
  EXPECT_EQ((Floats{sum.x, sum.y}), (Floats{-10, 28}));
  const hipComplex i{0, 1}, zero{};
  const Array<hipComplex> product{zero};
  EXPECT_OK(WITH_HIP_TYPES(hipblasGemmEx)(handle_, HIPBLAS_OP_C, HIPBLAS_OP_N, 1, 1, 2, &i, x, HIP_C_32F, 2, x,
                                          HIP_C_32F, 2, &zero, product, HIP_C_32F, 1, HIPBLAS_COMPUTE_32F,
                                          HIPBLAS_GEMM_DEFAULT));
  EXPECT_EQ(product.values()[0].y, 30);
}

TEST_F(Hipblas, TakesHipsNamesOfTypes) {
  const Array<hipblasHalf> halves{0x3c00, 0x4000};
  const Array<const void*> inputs{halves.data(), halves.data()};
  const Array<void*> outputs{c_.data(), c_ + 1};
  const auto gemm = [&](hipDataType type, hipblasComputeType_t compute, hipblasGemmFlags_t flags) {
    return WITH_HIP_TYPES(hipblasGemmBatchedExWithFlags)(handle_, HIPBLAS_OP_N, HIPBLAS_OP_N, 1, 1, 2, &two_, inputs,
                                                         type, 1, inputs, type, 2, &one_, outputs, HIP_R_32F, 1, 2,
                                                         compute, HIPBLAS_GEMM_DEFAULT, flags);
  };
  EXPECT_OK(gemm(HIP_R_16F, HIPBLAS_COMPUTE_32F, HIPBLAS_GEMM_FLAGS_NONE));
  EXPECT_EQ(c_.values(), (Floats{11, 11, 1, 1}));
  EXPECT_EQ(gemm(HIP_R_16F, HIPBLAS_COMPUTE_64F, {}), HIPBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(gemm(HIP_R_16F, HIPBLAS_COMPUTE_32F_FAST_TF32, {}), HIPBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(gemm(HIP_R_4I, HIPBLAS_COMPUTE_32F, {}), HIPBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(gemm(HIP_R_16F, HIPBLAS_COMPUTE_32F, hipblasGemmFlags_t(1)), HIPBLAS_STATUS_INVALID_ENUM);
  const auto scale = WITH_HIP_TYPES(hipblasScalEx);
  EXPECT_OK(scale(handle_, 2, &two_, HIP_R_32F, a_, HIP_R_32F, 2, HIP_R_32F));
  EXPECT_EQ(a_.values(), (Floats{2, 2, 6, 4}));
  EXPECT_EQ(scale(handle_, 2, &two_, HIP_R_4I, a_, HIP_R_32F, 2, HIP_R_32F), HIPBLAS_STATUS_INVALID_ENUM);
}

#if hipblasVersionMajor < 3
TEST_F(Hipblas, TakesItsOwnTypes) {
  const auto gemm = [&](hipblasDatatype_t type) {
    return hipblasGemmEx(handle_, HIPBLAS_OP_N, HIPBLAS_OP_N, 2, 2, 2, &one_, a_, type, 2, b_, type, 2, &one_, c_, type,
                         2, type, HIPBLAS_GEMM_DEFAULT);
  };
  EXPECT_OK(gemm(HIPBLAS_R_32F));
  EXPECT_EQ(c_.values(), (Floats{24, 35, 32, 47}));
  EXPECT_EQ(gemm(HIPBLAS_DATATYPE_INVALID), HIPBLAS_STATUS_INVALID_ENUM);
  const Array<hipblasComplex> x{{3, 4}};
  float norm = 0;
  EXPECT_OK(hipblasScnrm2(handle_, 1, x, 1, &norm));
  EXPECT_EQ(norm, 5);
}
#endif

TEST_F(Hipblas, FactorsSolvesAndInverts) {
  const Array<double> a{1, 2, 2, 8, 4, 2, 4, 6}, b{13, 46, 12, 10}, inverses = filled(8, 0.0);
  const Array<double*> as{a, a + 4}, bs{b, b + 2}, cs{inverses, inverses + 4};
  const Array<int> pivots = filled(4, 0), infos{-1, -1};
  EXPECT_OK(hipblasDgetrfBatched(handle_, 2, as, 2, pivots, infos, 2));
  EXPECT_EQ(pivots.values(), (Ints{2, 2, 1, 2}));
  int info = 1;
  EXPECT_OK(hipblasDgetrsBatched(handle_, HIPBLAS_OP_N, 2, 1, as, 2, pivots, bs, 2, &info, 2));
  EXPECT_EQ(b.values(), (Doubles{3, 5, 2, 1}));
  EXPECT_EQ(info, 0);
  EXPECT_OK(hipblasDgetriBatched(handle_, 2, as, 2, pivots, cs, 2, infos, 2));
  EXPECT_EQ(inverses.values(), (Doubles{2, -0.5, -0.5, 0.25, 0.375, -0.125, -0.25, 0.25}));
  EXPECT_EQ(infos.values(), (Ints{0, 0}));

  const Array<double> unpivoted{1, 2, 2, 8};
  const Array<double*> only{unpivoted};
  EXPECT_OK(hipblasDgetrf(handle_, 2, unpivoted, 2, nullptr, infos));
  EXPECT_EQ(unpivoted.values(), (Doubles{1, 2, 2, 4}));
  EXPECT_OK(hipblasDgetriBatched(handle_, 2, only, 2, nullptr, cs, 2, infos, 1));
  EXPECT_EQ(inverses.values()[0], 2);
}

TEST_F(Hipblas, FindsReflectorsAndLeastSquares) {
  const Array<double> a{3, 4, 0, 2}, tau{0, 0};
  const Array<double*> as{a, a + 2}, taus{tau + 1, tau};
  int info = 1;
  EXPECT_OK(hipblasDgeqrfBatched(handle_, 2, 1, as, 2, taus, &info, 2));
  EXPECT_EQ(a.values(), (Doubles{-5, 0.5, -2, 1}));
  EXPECT_EQ(tau.values(), (Doubles{1, 1.6}));

  const Array<double> columns{1, 1, 2, 0}, b{1, 3, 6, 5};
  const Array<int> infos{-1, -1};
  EXPECT_OK(hipblasDgelsStridedBatched(handle_, HIPBLAS_OP_N, 2, 1, 1, columns, 2, 2, b, 2, 2, &info, infos, 2));
  EXPECT_NEAR(b.values()[0], 2, 1e-15);
  EXPECT_NEAR(b.values()[2], 3, 1e-15);
  EXPECT_EQ(infos.values(), (Ints{0, 0}));
}

TEST_F(Hipblas, InfoCountsTheArgumentsOfEachForm) {
  const Array<float*> as{a_};
  const Array<int> pivots{1, 2};
  int info = 0;
  EXPECT_EQ(hipblasSgetrs(handle_, HIPBLAS_OP_N, 2, 1, a_, 2, pivots, b_, 1, &info), HIPBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(info, -8);
  hipblasSgetrsStridedBatched(handle_, HIPBLAS_OP_N, 2, 1, a_, 2, 4, pivots, 2, b_, 1, 2, &info, 1);
  EXPECT_EQ(info, -10);
  hipblasSgetrsBatched(handle_, HIPBLAS_OP_N, 2, 1, as, 2, pivots, as, 2, &info, -1);
  EXPECT_EQ(info, -10);
  hipblasSgeqrfStridedBatched(handle_, 2, 2, a_, 2, 4, nullptr, 2, &info, 1);
  EXPECT_EQ(info, -6);
  hipblasSgels(handle_, HIPBLAS_OP_C, 2, 2, 1, a_, 2, b_, 2, &info, pivots);
  EXPECT_EQ(info, -1);
  EXPECT_EQ(hipblasSgeqrf(handle_, 2, 2, a_, 2, b_, nullptr), HIPBLAS_STATUS_INVALID_VALUE);
}

TEST_F(Hipblas, HasItsOwnStatuses) {
  const auto solve = [&](hipblasHandle_t handle, int uplo, int lda) {
    return hipblasStrsv(handle, hipblasFillMode_t(uplo), HIPBLAS_OP_N, HIPBLAS_DIAG_UNIT, 2, a_, lda, b_, 1);
  };
  EXPECT_EQ(solve(nullptr, HIPBLAS_FILL_MODE_LOWER, 2), HIPBLAS_STATUS_NOT_INITIALIZED);
  EXPECT_EQ(solve(handle_, HIPBLAS_FILL_MODE_LOWER, 1), HIPBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(solve(handle_, HIPBLAS_FILL_MODE_FULL, 2), HIPBLAS_STATUS_INVALID_VALUE);
  EXPECT_EQ(solve(handle_, HIPBLAS_OP_N, 2), HIPBLAS_STATUS_INVALID_ENUM);
  EXPECT_EQ(hipblasCreate(nullptr), HIPBLAS_STATUS_HANDLE_IS_NULLPTR);
  EXPECT_EQ(hipblasSetMathMode(handle_, HIPBLAS_TENSOR_OP_MATH), HIPBLAS_STATUS_NOT_SUPPORTED);
  EXPECT_EQ(hipblasGetPointerMode(handle_, nullptr), HIPBLAS_STATUS_INVALID_VALUE);
  EXPECT_STREQ(hipblasStatusToString(HIPBLAS_STATUS_INVALID_ENUM), "HIPBLAS_STATUS_INVALID_ENUM");
}

TEST_F(Hipblas, CopiesWithinTheHostOnlyInRocm6) {
  const hipblasStatus_t expected = hipblasVersionMajor < 3 ? HIPBLAS_STATUS_SUCCESS : HIPBLAS_STATUS_INTERNAL_ERROR;
  Floats from(2), to(2);
  EXPECT_EQ(hipblasSetVector(2, sizeof(float), from.data(), 1, to.data(), 1), expected);
  EXPECT_EQ(hipblasGetMatrix(2, 1, sizeof(float), from.data(), 2, to.data(), 2), expected);
  EXPECT_OK(hipblasSetVector(2, sizeof(float), from.data(), 1, c_, 1));
}

TEST_F(Hipblas, SharesItsHandleWithRocblas) {
  hipblasAtomicsMode_t atomics{};
  EXPECT_OK(hipblasGetAtomicsMode(handle_, &atomics));
  EXPECT_EQ(atomics, hipblasVersionMajor < 3 ? HIPBLAS_ATOMICS_ALLOWED : HIPBLAS_ATOMICS_NOT_ALLOWED);
  EXPECT_OK(hipblasSetPointerMode(handle_, HIPBLAS_POINTER_MODE_DEVICE));
  EXPECT_OK(rocblas_sasum(static_cast<rocblas_handle>(handle_), 4, a_, 1, c_));
  EXPECT_EQ(c_.values()[0], 10);
  Floats host(2);
  EXPECT_OK(hipblasGetVector(2, sizeof(float), b_, 3, host.data(), 1));
  EXPECT_EQ(host, (Floats{5, 8}));
}

}  // namespace
