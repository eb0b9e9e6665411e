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
      // Drawn once: three parts gemm to one of trsm and one of getrf, with sizes from 8 to 4000 on a logarithmic scale.
      {"random", {
        "dgemm TT 12x17x906", "sgemm NT 90x349x941", "dgemm TN 58x9x453", "ztrsm RLC 921x2741", "zgetrf 106",
        "cgemm NN 709x665x2695", "zgemm CT 311x10x36", "cgemm TC 529x82x122", "ztrsm RLT 148x54", "dgetrf 229x1679",
        "cgemm TT 744x87x1644", "sgemm NN 251x2772x104", "cgemm TN 33x24x302", "strsm LLN 9x876", "sgetrf 2968",
        "zgemm TN 88x109x26", "dgemm TN 3436x32x95", "zgemm TN 3437x1139x198", "ctrsm LUT 782x17", "sgetrf 814",
        "dgemm TT 23x1759x3398", "sgemm NT 118x27x15", "sgemm NT 2144x9x28", "dtrsm RLN 84x241", "sgetrf 2300x30",
        "sgemm NT 341x3011x1985", "zgemm NC 1072x1378x67", "dgemm TT 77x50x221", "strsm LLT 9x516", "zgetrf 551",
        "cgemm TC 56x29x58", "cgemm CN 91x95x12", "dgemm TT 2034x1757x147", "dtrsm RLN 13x46", "cgetrf 54x61",
        "sgemm NN 36x13x246", "sgemm NT 172x1704x21", "dgemm NN 19x1734x53", "dtrsm LLT 1018x1315", "dgetrf 37",
        "zgemm CT 94x66x40", "sgemm NN 19x17x40", "dgemm TN 8x214x180", "ztrsm RLC 671x65", "sgetrf 79x192",
        "cgemm CT 625x777x322", "cgemm TC 700x1034x173", "dgemm TT 208x14x39", "strsm LUT 993x1498", "dgetrf 1174x118",
        "zgemm CN 334x101x17", "sgemm TT 292x10x3384", "cgemm NN 55x886x1411", "ztrsm LLT 29x1885", "sgetrf 906x3393",
        "cgemm CN 17x693x71", "zgemm NC 86x255x3874", "zgemm CC 3703x631x131", "ztrsm LUT 65x381", "dgetrf 400",
        "sgemm TT 70x41x652", "cgemm TT 11x191x819", "zgemm NT 2862x584x97", "dtrsm RUN 12x617", "sgetrf 674",
        "dgemm NN 355x685x40", "zgemm NT 909x1054x26", "dgemm TN 211x19x19", "ztrsm RUN 695x53", "sgetrf 1224",
        "zgemm TC 17x592x14", "zgemm CC 35x47x240", "cgemm NT 2279x3863x11", "ztrsm LLC 27x22", "dgetrf 267x39",
        "sgemm TN 2644x1024x118", "dgemm TT 1533x493x90", "dgemm NT 1071x24x115", "dtrsm LUT 2432x12", "sgetrf 1620",
        "sgemm TN 218x126x18", "cgemm NC 14x10x87", "cgemm CC 1633x53x112", "ctrsm RLT 2092x159", "cgetrf 90x60",
        "cgemm TN 44x839x203", "cgemm CT 133x45x135", "sgemm TT 18x207x286", "ctrsm RLT 436x98", "cgetrf 2241",
        "cgemm CN 12x278x430", "dgemm TN 314x2149x165", "zgemm CC 113x533x236", "ctrsm LUT 218x85", "zgetrf 138",
        "cgemm CT 280x246x210", "dgemm TT 244x3458x22", "sgemm NN 2696x2087x513", "ztrsm RUN 1029x416", "sgetrf 20",
      }},
  };
  // clang-format on
}

}  // namespace rukh::bench
