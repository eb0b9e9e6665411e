// What rocSOLVER promises beyond its results: numbers that are not finite, refusals, graphs, the sparse group, the log.
#include <regex.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "libs/rocsolver/dense.hpp"

namespace rukh::test {
namespace {

/// Ones, but for a first element that is infinite or NaN in the first problem.
Array& spoilt(Trial& t, Array& a) {
  a.fill(1).at(0, 0, 0) = t.number % 2 ? kNan : INFINITY;
  return a;
}

TEST(NotFinite, EndsEveryIterationAndSparesTheOtherProblems) {
  trials("sdcz", 4, kBatches, [](Trial& t) {
    const Index n = t.number < 2 ? 3 : 50;
    t.set_count(t.number == 1 ? 17 : 2);
    const Argument zero = Argument::real(t.type, 0);
    Array &a = spoilt(t, t.matrix(n, n)), &w = strided(t, n, real_type(t.type)), &e = strided(t, n, w.type),
          &info = each(t);
    Array &u = strided(t.matrix(n, n)), &v = strided(t.matrix(n, n)), &count = each(t), &residual = each(t, w.type);
    const auto check = [&](const char* name, Index largest, const std::vector<Argument>& arguments) {
      t.call(routine(t, name), arguments);
      EXPECT_GT(info.got[0].real(), 0) << name;
      EXPECT_EQ(info.got[1].real(), 0) << name;
      EXPECT_NEAR(w.got[w.offset(1, 0, largest)].real(), n, 30 * n * n * epsilon(t.type)) << name;
    };
    for (const rocblas_evect evect : {rocblas_evect_original, rocblas_evect_none}) {
      check("syev", n - 1, {evect, kLower, n, a, w, e, info});
      check("syevj", n - 1, {rocblas_esort_ascending, evect, kLower, n, a, zero, residual, 100, count, w, info});
      check("syevx", n - 1,
            {evect, rocblas_erange_all, kLower, n, a, zero, zero, 0, 0, zero, count, w, t.matrix(n, n),
             strided(t, n, 'i'), info});
    }
    for (const rocblas_svect svect : {rocblas_svect_all, rocblas_svect_none}) {
      check("gesvd", 0, {svect, svect, n, n, a, w, u, v, e, rocblas_inplace, info});
      check("gesvdj", 0, {svect, svect, n, n, a, zero, residual, 100, count, w, u, v, info});
    }
  });
}

TEST(NotFinite, EndsTheTridiagonalAndBidiagonalIterations) {
  trials("sd", 4, kPlainOnly, [](Trial& t) {
    const Index n = t.number < 2 ? 3 : 50;
    const Argument zero = Argument::real(t.type, 0);
    Array &d = spoilt(t, t.packed(n)), &e = t.packed(n), &z = t.matrix(n, n), &info = t.info(), &w = t.packed(n);
    Array &count = each(t).fill(2), &blocks = t.packed(n, 'i'), &ends = t.packed(n, 'i');
    const auto check = [&](const char* name, const std::vector<Argument>& arguments) {
      t.call(routine(t, name), arguments);
      EXPECT_GT(info.got[0].real(), 0) << name;
    };
    check("sterf", {n, d, e, info});
    check("stedc", {rocblas_evect_tridiagonal, n, d, e, z, info});
    check("bdsqr", {kUpper, n, n, 0, 0, d, e, z, t.matrix(0, 0), t.matrix(0, 0), info});
    check("stebz", {rocblas_erange_all, rocblas_eorder_entire, n, zero, zero, 0, 0, zero, d, e, count, each(t), w,
                    blocks, ends, info});
    // The numbers of the blocks and their ends are random here.
    check("stein", {n, d, e, count, w, blocks, ends, z, t.packed(n, 'i'), info});
  });
}

TEST(NotFinite, CountsAsIndefiniteInB) {
  trials("sz", 4, kBatches, [](Trial& t) {
    const Index n = t.number < 3 ? 3 : 34, place = t.draw(0, n - 1), form = rocblas_eform_ax + t.number % 3;
    t.set_count(2);
    const rocblas_fill uplo = t.fill();
    const Argument zero = Argument::real(t.type, 0);
    Array &a = t.matrix(n, n), &b = t.matrix(n, n).transform([](Index i, Index j, Z) { return i == j; });
    Array &w = strided(t, n, real_type(t.type)), &info = each(t);
    const auto check = [&](const char* name, const std::vector<Argument>& arguments) {
      t.call(routine(t, name), arguments);
      EXPECT_EQ(info.got[0].real(), n + place + 1) << name;
      EXPECT_EQ(info.got[1].real(), 0) << name;
    };
    for (const double value : {double{INFINITY}, kNan}) {
      b.at(0, place, place) = value;
      check("sygvd", {form, rocblas_evect_original, uplo, n, a, b, w, strided(t, n, w.type), info});
      if (n > 3) continue;
      check("sygvj", {form, rocblas_evect_none, uplo, n, a, b, zero, each(t, w.type), 100, each(t), w, info});
    }
  });
}

TEST(NotFinite, GivesPivotsInRange) {
  trials("sdcz", 4, kPlainOnly, [](Trial& t) {
    const Index n = t.number < 2 ? 8 : 80;
    Array& a =
        t.matrix(n, n).transform([&](Index i, Index j, Z value) { return t.number % 2 || i == j + 1 ? kNan : value; });
    Array &pivots = t.pivots(n), &info = t.info();
    t.call(routine(t, "sytrf", false), {kLower, n, a, pivots, info});
    for (Index j = 0; j < n; ++j) ASSERT_TRUE(std::abs(pivots.got[j]) > j && std::abs(pivots.got[j]) <= n) << j;
    t.call(routine(t, "getrf"), {n, n, a, pivots, info});
    output(a, 0), output(pivots, 0);
    t.call(routine(t, "getri"), {n, a, pivots, info});
    t.expect({}, 0, [&](Index b) { output(a, b), output(info, b); });
  });
}

TEST(Arguments, AreCheckedInRocsolversOrder) {
  const OwnHandle handle;
  const OnDevice<double> a{4}, w{0};
  const OnDevice<int> info{-1};
  EXPECT_STATUS(rocsolver_dsyevd(nullptr, rocblas_evect_tridiagonal, kLower, -1, a, 1, w, w, info), invalid_handle);
  EXPECT_STATUS(rocsolver_dsyevd(handle, rocblas_evect_tridiagonal, kLower, -1, a, 1, w, w, info), invalid_value);
  EXPECT_STATUS(rocsolver_dsyevd(handle, rocblas_evect_none, kLower, 2, nullptr, 1, w, w, info), invalid_size);
  EXPECT_STATUS(rocsolver_dsyevd(handle, rocblas_evect_none, kLower, 0, nullptr, 0, nullptr, nullptr, nullptr),
                invalid_pointer);
  EXPECT_STATUS(rocsolver_dsyevd(handle, rocblas_evect_none, kLower, 0, nullptr, 0, nullptr, nullptr, info), success);
  EXPECT_EQ(info.read()[0], 0);
  EXPECT_STATUS(rocsolver_dpotrf_strided_batched(handle, kLower, 1, a, 1, 1, nullptr, 0), success);
  EXPECT_STATUS(rocsolver_dpotrf_strided_batched(handle, kLower, 1, a, 1, 1, info, -1), invalid_size);
  EXPECT_STATUS(rocsolver_dormqr(handle, rocblas_side_left, kAdjoint, 1, 1, 1, a, 1, w, w, 1), invalid_value);
  EXPECT_STATUS(rocsolver_dormqr(handle, rocblas_side_left, kNone, 1, 1, 2, a, 1, w, w, 1), invalid_size);
  EXPECT_STATUS(rocsolver_dgesvd(handle, rocblas_svect_overwrite, rocblas_svect_overwrite, 1, 1, a, 1, w, w, 1, w, 1, w,
                                 rocblas_inplace, info),
                invalid_value);
  EXPECT_STATUS(rocsolver_dsyevdx(handle, rocblas_evect_none, rocblas_erange_value, kLower, 1, a, 1, 2, 2, 0, 0, info,
                                  w, w, 1, info),
                invalid_size);
  EXPECT_STATUS(rocsolver_dsyevdx(handle, rocblas_evect_none, rocblas_erange_index, kLower, 1, a, 1, 0, 0, 1, 2, info,
                                  w, w, 1, info),
                invalid_size);

  const std::shared_ptr<void> little = device_memory(64);
  ASSERT_STATUS(rocblas_set_workspace(handle, little.get(), 64), success);
  EXPECT_STATUS(rocsolver_dsyevd(handle, rocblas_evect_none, kLower, 1, a, 1, w, w, info), memory_error);
}

/// The answer to a size query of this call.
std::size_t queried(rocblas_handle handle, const std::function<void()>& call) {
  std::size_t bytes = 0;
  EXPECT_STATUS(rocblas_start_device_memory_size_query(handle), success);
  call();
  EXPECT_STATUS(rocblas_stop_device_memory_size_query(handle, &bytes), success);
  return bytes;
}

TEST(Queries, RefuseMatricesThatNoMemoryHolds) {
  const OwnHandle handle;
  constexpr int kMost = INT32_MAX, kLimit = 1 << 20;
  const auto refusals = [&] {
    for (const int n : {kMost, kLimit + 1}) {
      EXPECT_STATUS(rocsolver_dgetri(handle, n, nullptr, n, nullptr, nullptr), invalid_size);
      EXPECT_STATUS(rocsolver_zpotri(handle, kLower, n, nullptr, n, nullptr), invalid_size);
      EXPECT_STATUS(rocsolver_dgeqrf(handle, n, n, nullptr, n, nullptr), invalid_size);
      EXPECT_STATUS(rocsolver_dgesv(handle, n, n, nullptr, n, nullptr, nullptr, n, nullptr), invalid_size);
      EXPECT_STATUS(
          rocsolver_dbdsqr(handle, kUpper, n, 0, 1, 0, nullptr, nullptr, nullptr, 1, nullptr, 1, nullptr, 1, nullptr),
          invalid_size);
    }
    EXPECT_STATUS(rocsolver_dgeblttrf_npvt(handle, 1, kMost, nullptr, 1, nullptr, 1, nullptr, 1, nullptr),
                  size_unchanged);
  };
  EXPECT_EQ(queried(handle, refusals), 0U);
  const auto largest = [&] {
    EXPECT_STATUS(rocsolver_dgetri(handle, kLimit - 16, nullptr, kLimit, nullptr, nullptr), size_increased);
  };
  EXPECT_NEAR(static_cast<double>(queried(handle, largest)), 0x1p43, 0x1p30);
}

TEST(Large, GesvTakesABatchInGroups) {
  // The right-hand sides take 4 KiB each, and fill one group and a little.
  constexpr int kColumns = 1024, kCount = (1 << 16) + 3;
  const OwnHandle handle;
  const auto query = [&] {
    EXPECT_STATUS(rocsolver_dgesv_strided_batched(handle, 64, 64, nullptr, 64, 4096, nullptr, 64, nullptr, 64, 4096,
                                                  nullptr, 100'000),
                  size_increased);
  };
  EXPECT_LE(queried(handle, query), (256U << 20) + 64);

  std::vector<float> divisors(kCount);
  for (int b = 0; b < kCount; ++b) divisors[b] = b == kCount - 2 ? 0 : static_cast<float>(1 << b % 7);
  const OnDevice<float> a(divisors), x(std::vector<float>(std::size_t{kCount} * kColumns, 1));
  const OnDevice<int> pivots((std::vector<int>(kCount))), info((std::vector<int>(kCount)));
  ASSERT_STATUS(rocsolver_sgesv_strided_batched(handle, 1, kColumns, a, 1, 1, pivots, 1, x, 1, kColumns, info, kCount),
                success);
  const std::vector<float> solutions = x.read();
  for (Index b = 0; b < kCount; ++b)
    ASSERT_EQ(solutions[b * kColumns + b % kColumns], divisors[b] == 0 ? 1 : 1 / divisors[b]) << b;
  EXPECT_EQ(info.read()[kCount - 2], 1);
}

TEST(Graphs, CaptureADriverAndReplayIt) {
  const OwnHandle handle;
  const Index n = 200;
  std::vector<double> matrix(n * n);
  for (Index i = 0; i < n; ++i) matrix[i * (n + 1)] = 2, matrix[i * (n + 1) + (i + 1 < n)] -= i + 1 < n;
  const OnDevice<double> a(matrix), w((std::vector<double>(n))), e((std::vector<double>(n)));
  const OnDevice<int> info{-1};
  hipStream_t stream = nullptr;
  hipGraph_t graph = nullptr;
  hipGraphExec_t replay = nullptr;
  ASSERT_EQ(hipStreamCreate(&stream), hipSuccess);
  ASSERT_STATUS(rocblas_set_stream(handle, stream), success);
  ASSERT_EQ(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal), hipSuccess);
  EXPECT_STATUS(rocsolver_dsyevd(handle, rocblas_evect_original, kLower, n, a, n, w, e, info), success);
  ASSERT_EQ(hipStreamEndCapture(stream, &graph), hipSuccess);
  EXPECT_EQ(info.read()[0], -1);
  ASSERT_EQ(hipGraphInstantiate(&replay, graph, nullptr, nullptr, 0), hipSuccess);
  ASSERT_EQ(hipGraphLaunch(replay, stream), hipSuccess);
  const std::vector<double> values = w.read();
  for (Index i = 0; i < n; ++i) ASSERT_NEAR(values[i], 2 - 2 * std::cos(M_PI * (i + 1) / (n + 1)), 1e-13);
  EXPECT_EQ(hipGraphExecDestroy(replay), hipSuccess);
  EXPECT_EQ(hipGraphDestroy(graph), hipSuccess);
  EXPECT_STATUS(rocblas_set_stream(handle, nullptr), success);
  EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
}

TEST(OldNames, StandForRocblasFunctions) {
  rocsolver_handle handle = nullptr;
  hipStream_t stream = nullptr;
  ASSERT_STATUS(rocsolver_create_handle(&handle), success);
  EXPECT_STATUS(rocsolver_set_stream(handle, hipStreamPerThread), success);
  EXPECT_STATUS(rocsolver_get_stream(handle, &stream), success);
  EXPECT_EQ(stream, hipStreamPerThread);
  EXPECT_STATUS(rocsolver_destroy_handle(handle), success);

  const OnDevice<int> x{0, 0, 0, 0};
  std::array values{1, 2, 3, 4};
  EXPECT_STATUS(rocsolver_set_matrix(2, 2, sizeof(int), values.data(), 2, x, 2), success);
  EXPECT_STATUS(rocsolver_set_vector(2, sizeof(int), &values[2], 1, x, 2), success);
  EXPECT_STATUS(rocsolver_get_matrix(2, 2, sizeof(int), x, 2, values.data(), 2), success);
  EXPECT_STATUS(rocsolver_get_vector(1, sizeof(int), x, 1, &values[3], 1), success);
  EXPECT_EQ(values, (std::array{3, 2, 4, 3}));
}

TEST(Sparse, IsNotImplemented) {
  trials("sd", 1, kPlainOnly, [](Trial& t) {
    for (const std::string name : {"analysis", "refactchol", "refactlu", "solve", "splitlu", "sumlu"})
      EXPECT_STATUS(t.attempt(routine(t, "csrrf_" + name), {}), not_implemented);
    rocsolver_rfinfo state = nullptr;
    rocsolver_rfinfo_mode mode = rocsolver_rfinfo_mode_lu;
    EXPECT_STATUS(rocsolver_create_rfinfo(&state, t.handle), not_implemented);
    EXPECT_STATUS(rocsolver_set_rfinfo_mode(state, mode), not_implemented);
    EXPECT_STATUS(rocsolver_get_rfinfo_mode(state, &mode), not_implemented);
    EXPECT_STATUS(rocsolver_destroy_rfinfo(state), not_implemented);
  });
}

bool matches(const std::string& text, const std::string& pattern) {
  regex_t whole;
  if (regcomp(&whole, ("^" + pattern + "$").c_str(), REG_EXTENDED | REG_NOSUB) != 0) return false;
  const bool found = regexec(&whole, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&whole);
  return found;
}

TEST(Log, TracesProfilesAndRefuses) {
  const OwnHandle handle;
  const OnDevice<double> a{4, 9}, w{0};
  const OnDevice<int> info{-1, -1};
  const std::string path = testing::TempDir() + "rocsolver_log_" + std::to_string(getpid());
  const auto factor = [&] {
    EXPECT_STATUS(rocsolver_dpotrf_strided_batched(handle, kLower, 1, a, 1, 1, info, 2), success);
  };
  for (const auto function : {rocsolver_log_end, rocsolver_log_restore_defaults, rocsolver_log_write_profile})
    EXPECT_STATUS(function(), internal_error);
  setenv("ROCSOLVER_LOG_PATH", (path + "/no/such/folder").c_str(), 1);
  EXPECT_STATUS(rocsolver_log_begin(), internal_error);
  EXPECT_STATUS(rocsolver_log_end(), success);
  setenv("ROCSOLVER_LOG_PATH", path.c_str(), 1), setenv("ROCSOLVER_LAYER", "3", 1);
  ASSERT_STATUS(rocsolver_log_begin(), success);
  unsetenv("ROCSOLVER_LOG_PATH"), unsetenv("ROCSOLVER_LAYER");
  EXPECT_STATUS(rocsolver_log_begin(), internal_error);
  EXPECT_STATUS(rocsolver_log_set_max_levels(0), invalid_value);
  EXPECT_STATUS(rocsolver_log_set_max_levels(2), success);

  factor();
  EXPECT_STATUS(rocsolver_log_restore_defaults(), success);
  factor();
  EXPECT_STATUS(rocsolver_log_set_layer_mode(rocblas_layer_mode_log_profile), success);
  factor();
  EXPECT_STATUS(rocsolver_log_write_profile(), success);
  factor();
  EXPECT_STATUS(rocsolver_log_flush_profile(), success);
  factor();
  EXPECT_STATUS(rocsolver_log_end(), success);

  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  std::filesystem::remove(path);
  const auto profile = [](const std::string& calls) {
    return "-+ PROFILE -+\nrocsolver_dpotrf_strided_batched: Calls: " + calls + ", Total Time: [0-9.]+ ms [^\n]*\n\n";
  };
  const std::string pattern =
      "ROCSOLVER LOG FILE\nrocSOLVER Version: 3.27[^\n]*\nrocBLAS Version: 4.3[^\n]*\n"
      "./rocsolver-bench -f potrf_strided_batched -r d --uplo L -n 1 --lda 1 --strideA 1 --batch_count 2\n"
      "-+ ENTER rocsolver_dpotrf_strided_batched trace tree -+\n"
      "rocsolver_dpotrf_strided_batched .uplo: L, n: 1, lda: 1, strideA: 1, batch_count: 2.\n"
      "-+ EXIT rocsolver_dpotrf_strided_batched trace tree -+\n\n" +
      profile("1") + profile("2") + profile("1");
  EXPECT_TRUE(matches(text.str(), pattern)) << text.str();
}

}  // namespace
}  // namespace rukh::test
