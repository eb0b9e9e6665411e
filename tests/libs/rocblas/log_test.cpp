// What the environment makes rocBLAS report: logs of calls, and checks of numbers.
#include <csignal>
#include <cstdlib>

#include "libs/rocblas/child.hpp"
#include "libs/rocblas/trial.hpp"

extern "C" void rocblas_shutdown();

namespace rukh::test {
namespace {

TEST(Layers, TraceBenchAndProfileEachCall) {
  const auto calls = [] {
    const OwnHandle handle;
    const rocblas_double_complex alpha{2, -0.5};
    const float half = 0.5;
    EXPECT_STATUS(rocblas_zgemv_strided_batched_64(handle, kAdjoint, 3, 4, &alpha, nullptr, 5, 20, nullptr, 1, 3,
                                                   nullptr, nullptr, -2, 8, 6),
                  invalid_pointer);
    for (int i = 0; i < 2; ++i) {
      EXPECT_STATUS(rocblas_scal_ex(handle, 0, &half, rocblas_datatype_f32_r, nullptr, rocblas_datatype_f16_r, 1,
                                    rocblas_datatype_f32_r),
                    success);
    }
  };
  expect_stderr("ROCBLAS_LAYER", "1", calls,
                "rocblas_create_handle,atomics_allowed\n"
                "rocblas_zgemv_strided_batched_64,C,3,4,\\(2,-0.5\\),0x0,5,20,0x0,1,3,nan,0x0,-2,8,6,atomics_allowed\n"
                "(rocblas_scal_ex,0,0.5,f32_r,0x0,f16_r,1,f32_r,atomics_allowed\n){2}"
                "rocblas_destroy_handle,atomics_allowed\n");
  expect_stderr(
      "ROCBLAS_LAYER", "2", calls,
      "./rocblas-bench --api 1 -f gemv_strided_batched -r f64_c --transposeA C -m 3 -n 4 --alpha 2 --alphai -0.5 "
      "--lda 5 --stride_a 20 --incx 1 --stride_x 3 --beta nan --incy -2 --stride_y 8 --batch_count 6\n"
      "(./rocblas-bench -f scal_ex -n 0 --alpha 0.5 --a_type f32_r --b_type f16_r --incx 1 --compute_type f32_r\n){2}");
  expect_stderr("ROCBLAS_LAYER", "4", calls,
                "- . rocblas_function: .rocblas_scal_ex., atomics_mode: atomics_allowed, N: 0, .*, call_count: 2 .\n"
                "- . rocblas_function: .rocblas_zgemv_strided_batched_64., .*transA: 'C', M: 3, .*, call_count: 1 .\n");
}

TEST(Layers, WriteTheProfileBeforeAnAbruptEnd) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto call = [] {
    setenv("ROCBLAS_LAYER", "4", 1);
    EXPECT_STATUS(rocblas_scopy(OwnHandle(), 0, nullptr, 1, nullptr, 1), success);
  };
  EXPECT_EXIT((call(), rocblas_abort()), testing::KilledBySignal(SIGABRT), "rocblas_scopy.*call_count: 1");
  EXPECT_EXIT((call(), rocblas_shutdown(), _exit(0)), testing::ExitedWithCode(0), "rocblas_scopy.*call_count: 1");
}

TEST(Numerics, AreCheckedInWhatACallTouches) {
  const auto calls = [] {
    const OwnHandle handle;
    sweep("sz", 6, [&](Trial& t) {
      t.handle = handle;
      Array &a = t.matrix(9, 9).keep(kLower), &x = t.vector(9, -2), &y = t.vector(9, 1).fill(kNan);
      const auto symv = [&](rocblas_fill uplo, double alpha) {
        return t.attempt("rocblas_?symv", {uplo, 9, t.scalar(alpha), a, x, t.scalar(0.0), y});
      };
      EXPECT_STATUS(symv(kLower, 1), success);
      EXPECT_STATUS(symv(kUpper, 0), success);
      EXPECT_STATUS(symv(kUpper, 1), check_numerics_fail);
      x.at(t.count - 1, 8) = t.type == 's' ? Z(1e-40) : Z(1, 1e-310);
      EXPECT_STATUS(symv(kLower, 1), check_numerics_fail);
    });
  };
  expect_stderr("ROCBLAS_CHECK_NUMERICS", "4", calls, "");
  const auto overflow = [] {
    const float alpha = 1e30;
    EXPECT_STATUS(rocblas_sscal(OwnHandle(), 3, &alpha, OnDevice<float>{0, 1e30, 1e-40}, 1), success);
  };
  expect_stderr("ROCBLAS_CHECK_NUMERICS", "10", overflow,
                "Function name:\trocblas_sscal :- Output :\t has_NaN 0 has_zero 1 has_Inf 1 has_denorm 0\n");
}

TEST(Numerics, AreCheckedInRotationsAndInTheResultsOfReductions) {
  const auto calls = [] {
    const OwnHandle handle;
    sweep("s", 12, [&](Trial& t) {
      t.handle = handle;
      Array &x = t.vector(4, 1).fill(1), &result = t.result();
      EXPECT_STATUS(t.attempt("rocblas_?dot", {4, x, x, kBatchCount, result}), success);
      x.at(t.count - 1, 0) = x.at(t.count - 1, 1) = 3e38;
      EXPECT_STATUS(t.attempt("rocblas_?dot", {4, x, x, kBatchCount, result}), check_numerics_fail);
      EXPECT_STATUS(t.attempt("rocblas_?asum", {4, x, kBatchCount, result}), check_numerics_fail);
      EXPECT_STATUS(t.attempt("rocblas_?nrm2", {4, x, kBatchCount, result}), check_numerics_fail);
    });
    for (const rocblas_pointer_mode mode : {rocblas_pointer_mode_host, rocblas_pointer_mode_device}) {
      EXPECT_STATUS(rocblas_set_pointer_mode(handle, mode), success);
      const auto rotate = [&](bool modified, float first, float second) {
        std::vector<float> host{first, second, 1, 1, NAN, NAN, NAN, NAN, NAN};
        const OnDevice<float> device(host);
        float* const p = mode == rocblas_pointer_mode_host ? host.data() : device;
        return modified ? rocblas_srotmg(handle, p, p + 1, p + 2, p + 3, p + 4)
                        : rocblas_srotg(handle, p, p + 1, p + 4, p + 5);
      };
      for (const bool modified : {false, true}) {
        EXPECT_STATUS(rotate(modified, 3, 4), success);
        EXPECT_STATUS(rotate(modified, NAN, 4), check_numerics_fail);
        EXPECT_STATUS(rotate(modified, 3, INFINITY), check_numerics_fail);
      }
      EXPECT_STATUS(rotate(false, 3e38, 3e38), check_numerics_fail);
    }
  };
  expect_stderr("ROCBLAS_CHECK_NUMERICS", "4", calls, "");
}

}  // namespace
}  // namespace rukh::test
