#include "dense/cases.hpp"

namespace rukh::bench {

std::vector<Group> dense_cases(bool gpu) {
  // A GPU needs larger problems to keep it busy.
  const auto sized = [gpu](const std::string& start, const char* on_cpu, const char* on_gpu) {
    return start + " " + (gpu ? on_gpu : on_cpu);
  };
  const auto level1 = [&](const char* start) { return sized(start, "2^26", "2^28"); };
  const auto level2 = [&](const char* start) { return sized(start, "8192", "16384"); };
  const auto level3 = [&](const char* start) { return sized(start, "2048", "4096"); };
  const auto narrow = [&](const char* start) { return sized(start, "2048", "8192"); };

  // clang-format off
  return {
      {"basic", {
        level3("sgemm"), level3("dgemm"), sized("zgemm", "1024", "2048"), "sgemm 1024x16x500000", "dgemm 16 x 20000",
        level3("dtrsm"), level3("dtrmm"), level3("dsyrk"), level3("dsymm"),
        sized("dgetrf", "4096", "8192"), "dgetrf 1500 x 8", "dgetrf 65 x 5", sized("dgetrf 65 x", "2000", "10000"),
        sized("dgetrf 16 x", "20000", "100000"),
        level2("dgemv"), level2("dgemv transposed"), level2("dsymv"), level2("dtrsv"), level2("dger"),
        level1("dcopy"), level1("daxpy"), level1("ddot"), level1("dnrm2"),
      }},
      {"variants", {
        "sgemm TN 1024x16x500000", level3("dgemm TT"), sized("dgemm NT", "2047", "4095"), level3("cgemm"),
        sized("zgemm", "2048", "CN 4096"), level3("dtrsm RUT"), level2("dtrsv transposed"),
        sized("dgetrf 32 x", "20000", "100000"), "sgetrf 1500 x 8", level3("zgetrf"), "cgetrf 200 x 500",
        "dgetrf_npvt 16 x 20000", "dgetrf_npvt 65 x 2000",
      }},
      {"narrow", {
        narrow("fp16 gemm NN"), narrow("fp16 gemm TN"), narrow("fp16 gemm NT"), narrow("fp16 gemm TT"),
        narrow("bf16 gemm NN"), narrow("int8 gemm TN"),
        sized("fp16 gemm NN", "256", "1024"), sized("fp16 gemm NN", "1023", "4095"),
      }},
      {"solvers", {
        sized("dpotrf", "4096", "8192"), sized("dpotrf upper", "4096", "8192"), level3("dgeqrf"),
        sized("dsyevd", "1024", "2048"), sized("dgesvd", "1024", "2048"),
        "dpotrf 32 x 10000", "dgeqrf 32 x 10000", "dsyevj 32 x 10000",
      }},
  };
  // clang-format on
}

}  // namespace rukh::bench
