// What the libraries promise of a handle and of themselves, and their transfers.
#include <dlfcn.h>
#include <xmmintrin.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cfenv>
#include <cstdlib>
#include <span>
#include <thread>

#include "libs/rocblas/calls.hpp"
#include "libs/rocblas/child.hpp"

std::string rocblas_internal_get_arch_name();
extern "C" rocblas_status scale_from_c(rocblas_handle handle, const rocblas_float_complex* a, rocblas_float_complex* c);

namespace rukh::test {
namespace {

TEST(Handle, KeepsItsModes) {
  const OwnHandle handle;
  rocblas_pointer_mode pointers{};
  rocblas_atomics_mode atomics{};
  rocblas_math_mode math{};
  rocblas_performance_metric metric{};
  const auto read = [&] {
    EXPECT_STATUS(rocblas_get_pointer_mode(handle, &pointers), success);
    EXPECT_STATUS(rocblas_get_atomics_mode(handle, &atomics), success);
    EXPECT_STATUS(rocblas_get_math_mode(handle, &math), success);
    EXPECT_STATUS(rocblas_get_performance_metric(handle, &metric), success);
    return std::array<unsigned, 4>{pointers, atomics, math, metric};
  };
  EXPECT_EQ(read(), (std::array<unsigned, 4>{0, 1, 0, 0}));
  EXPECT_STATUS(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device), success);
  EXPECT_STATUS(rocblas_set_atomics_mode(handle, rocblas_atomics_not_allowed), success);
  EXPECT_STATUS(rocblas_set_math_mode(handle, rocblas_xf32_xdl_math_op), success);
  EXPECT_STATUS(rocblas_set_performance_metric(handle, rocblas_cu_efficiency_performance_metric), success);
  EXPECT_STATUS(rocblas_set_performance_metric(handle, static_cast<rocblas_performance_metric>(3)), invalid_value);
  EXPECT_EQ(read(), (std::array<unsigned, 4>{1, 0, 0, 2}));
  EXPECT_STATUS(rocblas_get_pointer_mode(handle, nullptr), invalid_pointer);
}

TEST(Handle, NullAndDestroyedOnesAreRefused) {
  rocblas_handle handle = nullptr;
  EXPECT_STATUS(rocblas_create_handle(nullptr), invalid_handle);
  EXPECT_STATUS(rocblas_scopy(nullptr, 0, nullptr, 1, nullptr, 1), invalid_handle);
  EXPECT_STATUS(rocsolver_create_handle(&handle), success);
  EXPECT_STATUS(rocsolver_destroy_handle(handle), success);
  EXPECT_STATUS(rocblas_destroy_handle(handle), invalid_handle);
  EXPECT_STATUS(rocblas_set_stream(handle, nullptr), invalid_handle);
  EXPECT_STATUS(rocsolver_sgetrf(handle, 0, 0, nullptr, 0, nullptr, nullptr), invalid_handle);
  EXPECT_FALSE(rocblas_is_managing_device_memory(handle));
}

TEST(Handle, WorksOnItsStreamWithoutWaiting) {
  const OwnHandle handle;
  const OnDevice<double> a{3}, c{0}, alpha{0}, later{2}, zero{0};
  const auto multiply = [&] { return rocblas_dgemm(handle, kNone, kNone, 1, 1, 1, alpha, a, 1, a, 1, zero, c, 1); };
  EXPECT_STATUS(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device), success);
  // Loading a GPU's kernels may wait, so that is done first.
  EXPECT_STATUS(multiply(), success);
  EXPECT_STATUS(rocblas_dcopy(handle, 1, zero, 1, alpha, 1), success);
  ASSERT_EQ(hipDeviceSynchronize(), hipSuccess);

  hipStream_t stream = nullptr, seen = nullptr;
  ASSERT_EQ(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking), hipSuccess);
  EXPECT_STATUS(rocsolver_set_stream(handle, stream), success);
  EXPECT_STATUS(rocsolver_get_stream(handle, &seen), success);
  EXPECT_EQ(seen, stream);
  std::atomic<bool> open = false;
  const auto gate = [](hipStream_t, hipError_t, void* flag) {
    while (!*static_cast<std::atomic<bool>*>(flag)) std::this_thread::yield();
  };
  ASSERT_EQ(hipStreamAddCallback(stream, gate, &open, 0), hipSuccess);
  EXPECT_STATUS(rocblas_dcopy(handle, 1, later, 1, alpha, 1), success);
  EXPECT_STATUS(multiply(), success);
  open = true;
  ASSERT_EQ(hipStreamSynchronize(stream), hipSuccess);
  EXPECT_EQ(c.read()[0], 18);

  EXPECT_STATUS(rocblas_set_stream(handle, nullptr), success);
  ASSERT_EQ(hipStreamDestroy(stream), hipSuccess);
  EXPECT_STATUS(rocblas_set_stream(handle, stream), invalid_value);
}

// On the CPU the caller's own thread may do so small a call.
TEST(Handle, IgnoresTheCallersRoundingMode) {
  const OwnHandle handle;
  const OnDevice<float> x{0x1p-30}, y{1};
  const float one = 1;
  ASSERT_EQ(std::fesetround(FE_UPWARD), 0);
  for (int call = 0; call < 100; ++call) EXPECT_STATUS(rocblas_saxpy(handle, 1, &one, x, 1, y, 1), success);
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(y.read()[0], 1);
}

TEST(Handle, IgnoresAndKeepsTheCallersTrapsAndFlushing) {
  constexpr unsigned kFlushes = 0x8040, kTrapsAndRoundsUp = 0x5000 | kFlushes;
  const OwnHandle handle;
  const OnDevice<float> x{1, 2}, diagonal{0x1p-140F}, w{0};
  const OnDevice<int> integers{0, 0, 0, 0, 0};
  const auto work = [&] {
    std::array<float, 8> numbers{0.1F, 0.7F, 0, 0, HUGE_VALF, HUGE_VALF};
    static constexpr float kSubnormal = 0x1p-140F;
    for (float* at : {&numbers[0], &numbers[4]})
      EXPECT_STATUS(rocblas_srotg(handle, at, at + 1, at + 2, at + 3), success);
    EXPECT_STATUS(rocblas_saxpy(handle, 1, &kSubnormal, x, 1, diagonal, 1), success);
    EXPECT_STATUS(
        rocsolver_sstebz(handle, rocblas_erange_value, rocblas_eorder_entire, 1, 0, 0x1p-130F, 0, 0, 0, diagonal,
                         nullptr, integers, integers + 1, w, integers + 2, integers + 3, integers + 4),
        success);
    return std::bit_cast<std::array<std::uint32_t, 8>>(numbers);
  };
  const auto plain = work();
  const unsigned own = _mm_getcsr();
  _mm_setcsr(kTrapsAndRoundsUp);
  const auto trapped = work();
  const unsigned after = _mm_getcsr();
  _mm_setcsr(own);
  EXPECT_EQ(after, kTrapsAndRoundsUp);
  EXPECT_EQ(trapped, plain);
  EXPECT_EQ(w.read()[0], 3 * 0x1p-140F);
}

TEST(Handle, ThreadsThatShareAStreamTakeTurns) {
  constexpr int kThreads = 3, kCalls = 1000, kSize = 500;
  const OnDevice<float> x(std::vector<float>(kSize, 1)), y(std::vector<float>(kSize, 0));
  {
    std::array<std::jthread, kThreads> threads;
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        const OwnHandle handle;
        const float one = 1;
        for (int call = 0; call < kCalls; ++call)
          EXPECT_STATUS(rocblas_saxpy(handle, kSize, &one, x, 1, y, 1), success);
      });
    }
  }
  EXPECT_EQ(y.read(), std::vector<float>(kSize, kThreads * kCalls));
}

TEST(Handle, ItsCallsCanBeCapturedAndReplayed) {
  constexpr int kOrder = 300;
  const OwnHandle handle;
  hipStream_t stream = nullptr;
  ASSERT_EQ(hipStreamCreate(&stream), hipSuccess);
  EXPECT_STATUS(rocblas_set_stream(handle, stream), success);
  std::vector<double> values(kOrder * kOrder);
  std::mt19937 random(1);
  for (double& value : values) value = std::uniform_real_distribution<>(-1, 1)(random);
  const OnDevice<double> a(values), c(values), x(values), alpha{0}, zero{0}, norm{0};
  const OnDevice<int> integers(std::vector<int>(kOrder + 1));
  const auto set_alpha = [&](double value) { EXPECT_STATUS(rocblas_set_vector(1, 8, &value, 1, alpha, 1), success); };
  const auto work = [&] {
    EXPECT_STATUS(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_device), success);
    EXPECT_STATUS(
        rocblas_dsymm(handle, rocblas_side_left, kLower, kOrder, kOrder, alpha, a, kOrder, a, kOrder, zero, c, kOrder),
        success);
    EXPECT_STATUS(rocblas_dgemv(handle, kNone, kOrder, kOrder, alpha, a, kOrder, a, 1, zero, x, 1), success);
    EXPECT_STATUS(rocsolver_dgetrf(handle, kOrder, kOrder, c, kOrder, integers + 1, integers), success);
    EXPECT_STATUS(rocblas_dtrsv(handle, kLower, kNone, rocblas_diagonal_unit, kOrder, c, kOrder, x, 1), success);
    EXPECT_STATUS(rocblas_dnrm2(handle, kOrder, x, 1, norm), success);
  };

  hipGraph_t graph = nullptr;
  hipGraphExec_t executable = nullptr;
  ASSERT_EQ(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal), hipSuccess);
  work();
  double on_host = 0;
  EXPECT_STATUS(rocblas_set_pointer_mode(handle, rocblas_pointer_mode_host), success);
  EXPECT_STATUS(rocblas_dnrm2(handle, kOrder, x, 1, &on_host), internal_error);
  ASSERT_EQ(hipStreamEndCapture(stream, &graph), hipSuccess);
  ASSERT_EQ(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0), hipSuccess);
  EXPECT_EQ(norm.read()[0], 0);
  for (const double factor : {3.0, 5.0}) {
    set_alpha(factor);
    ASSERT_EQ(hipGraphLaunch(executable, stream), hipSuccess);
    const double replayed = norm.read()[0];
    work();
    EXPECT_GT(replayed, 0);
    EXPECT_EQ(replayed, norm.read()[0]);
  }
  EXPECT_EQ(hipGraphExecDestroy(executable), hipSuccess);
  EXPECT_EQ(hipGraphDestroy(graph), hipSuccess);
  EXPECT_EQ(hipStreamDestroy(stream), hipSuccess);
}

TEST(Handle, RecordsItsEventsAroundACall) {
  const OwnHandle handle;
  const OnDevice<float> x{1, 2};
  hipEvent_t start = nullptr, stop = nullptr;
  ASSERT_EQ(hipEventCreate(&start), hipSuccess);
  ASSERT_EQ(hipEventCreate(&stop), hipSuccess);
  EXPECT_STATUS(rocblas_set_start_stop_events(handle, start, stop), success);
  EXPECT_STATUS(rocblas_scopy(handle, 1, x, 1, x + 1, 1), success);
  float ms = -1;
  EXPECT_EQ(hipEventSynchronize(stop), hipSuccess);
  EXPECT_EQ(hipEventElapsedTime(&ms, start, stop), hipSuccess);
  EXPECT_GE(ms, 0);
  EXPECT_EQ(hipEventDestroy(start), hipSuccess);
  EXPECT_EQ(hipEventDestroy(stop), hipSuccess);
}

TEST(Handle, LeavesTheLastHipErrorAlone) {
  const OnDevice<float> x{1, 2};
  ASSERT_EQ(hipSetDevice(-1), hipErrorInvalidDevice);
  {
    const OwnHandle handle;
    EXPECT_STATUS(rocblas_scopy(handle, 1, x, 1, x + 1, 1), success);
  }
  EXPECT_EQ(hipGetLastError(), hipErrorInvalidDevice);
}

TEST(Handle, ReadsTheEnvironment) {
  setenv("ROCBLAS_DEVICE_MEMORY_SIZE", "1000", 1);
  setenv("ROCBLAS_DEFAULT_ATOMICS_MODE", "0", 1);
  const OwnHandle fixed;
  setenv("ROCBLAS_DEVICE_MEMORY_SIZE", "0", 1);
  const OwnHandle empty;
  unsetenv("ROCBLAS_DEVICE_MEMORY_SIZE");
  unsetenv("ROCBLAS_DEFAULT_ATOMICS_MODE");
  rocblas_atomics_mode atomics = rocblas_atomics_allowed;
  EXPECT_STATUS(rocblas_get_atomics_mode(fixed, &atomics), success);
  EXPECT_EQ(atomics, rocblas_atomics_not_allowed);
  EXPECT_EQ(workspace_size(fixed), 1000U);
  EXPECT_TRUE(rocblas_is_user_managing_device_memory(fixed));
  EXPECT_EQ(workspace_size(empty), 0U);
  EXPECT_TRUE(rocblas_is_managing_device_memory(empty));
}

TEST(Handle, ThreadsWithOneEachAgree) {
  constexpr int kOrder = 150;
  std::vector<double> matrix(kOrder * kOrder);
  std::mt19937 random(1);
  for (double& value : matrix) value = std::uniform_real_distribution<>(-1, 1)(random);
  std::array<std::vector<double>, 4> factors;
  {
    std::vector<std::jthread> threads;
    for (std::vector<double>& result : factors) {
      threads.emplace_back([&] {
        const OwnHandle handle;
        const OnDevice<double> a(matrix);
        const OnDevice<int> integers(std::vector<int>(kOrder + 1));
        EXPECT_STATUS(rocblas_set_stream(handle, hipStreamPerThread), success);
        EXPECT_STATUS(rocsolver_dgetrf(handle, kOrder, kOrder, a, kOrder, integers + 1, integers), success);
        result = a.read();
      });
    }
  }
  EXPECT_TRUE(factors[0] != matrix);
  for (const std::vector<double>& result : factors) EXPECT_TRUE(result == factors[0]);
}

TEST(Library, DescribesItself) {
  std::size_t size = 0;
  std::array<char, 64> text{};
  rocblas_initialize();
  EXPECT_STATUS(rocblas_get_version_string_size(&size), success);
  EXPECT_STATUS(rocblas_get_version_string(text.data(), size - 1), invalid_size);
  EXPECT_STATUS(rocblas_get_version_string(text.data(), size), success);
  EXPECT_STREQ(text.data(), "4.3.0.rukh");
  EXPECT_STATUS(rocsolver_get_version_string_size(&size), success);
  EXPECT_STATUS(rocsolver_get_version_string(text.data(), size), success);
  EXPECT_STREQ(text.data(), "3.27.0.rukh");
  EXPECT_EQ(rocblas_internal_get_arch_name(), "gfx1030");
  EXPECT_EQ(rocblas_pointer_to_mode(OnDevice<float>{1}), rocblas_pointer_mode_device);
  EXPECT_EQ(rocblas_pointer_to_mode(&size), rocblas_pointer_mode_host);
}

TEST(Library, OwnsUpToWhatItLacks) {
  const OwnHandle handle;
  for (const std::string name : {"hgemm_kernel_name", "sgemm_kernel_name", "dgemm_kernel_name", "gemm_ex3",
                                 "gemm_batched_ex3", "gemm_strided_batched_ex3", "gemm_ex_get_solutions",
                                 "gemm_ex_get_solutions_by_type", "gemm_batched_ex_get_solutions",
                                 "gemm_batched_ex_get_solutions_by_type", "gemm_strided_batched_ex_get_solutions"}) {
    void* const function = dlsym(RTLD_DEFAULT, ("rocblas_" + name).c_str());
    ASSERT_NE(function, nullptr) << name;
    EXPECT_STATUS(reinterpret_cast<rocblas_status (*)(rocblas_handle)>(function)(handle), not_implemented) << name;
  }
  double fitness = 0;
  EXPECT_STATUS(rocblas_set_solution_fitness_query(handle, &fitness), not_implemented);
  EXPECT_STATUS(rocblas_set_solution_fitness_query(handle, nullptr), success);
}

// CTest also runs this one on a stand-in for the oldest NVIDIA driver, which computes nothing.
TEST(Library, FindsKernelsThatTheDriverTakes) {
  constexpr int kOrder = 256;
  const OwnHandle handle;
  const std::shared_ptr<void> memory = device_memory(sizeof(double) * 2 * kOrder * kOrder);
  auto* const a = static_cast<double*>(memory.get());
  const double zero = 0, one = 1;
  EXPECT_STATUS(rocblas_dgemm(handle, kNone, kNone, kOrder, kOrder, kOrder, &one, a, kOrder, a, kOrder, &zero,
                              a + kOrder * kOrder, kOrder),
                success);
}

TEST(Library, IsCallableFromC) {
  const OnDevice<rocblas_float_complex> a{{1, 2}}, c{{0, 0}};
  EXPECT_STATUS(scale_from_c(OwnHandle(), a, c), success);
  EXPECT_EQ(c.read()[0].x, -4);
  EXPECT_EQ(c.read()[0].y, -3);
}

TEST(Transfer, MovesStridedVectorsAndPaddedMatrices) {
  using Values = std::vector<short>;
  const Values source{1, 2, 3, 4, 5, 6};
  const auto check = [&](auto set_vector, auto get_vector, auto set_matrix, auto get_matrix, auto... stream) {
    const OnDevice<short> device(Values(8));
    Values back(5);
    EXPECT_STATUS(set_vector(3, 2, source.data(), 2, device, 3, stream...), success);
    EXPECT_EQ(device.read(), (Values{1, 0, 0, 3, 0, 0, 5, 0}));
    EXPECT_STATUS(get_vector(4, 2, device, 1, back.data(), 1, stream...), success);
    EXPECT_STATUS(set_matrix(2, 2, 2, source.data(), 3, device, 4, stream...), success);
    EXPECT_EQ(device.read(), (Values{1, 2, 0, 3, 4, 5, 5, 0}));
    EXPECT_EQ(back, (Values{1, 0, 0, 3, 0}));
    EXPECT_STATUS(get_matrix(2, 2, 2, device, 4, back.data(), 3, stream...), success);
    EXPECT_EQ(hipDeviceSynchronize(), hipSuccess);
    EXPECT_EQ(back, (Values{1, 2, 0, 4, 5}));
    EXPECT_STATUS(set_vector(0, -1, nullptr, 0, nullptr, 0, stream...), success);
    EXPECT_STATUS(get_vector(1, 2, nullptr, 0, nullptr, 1, stream...), invalid_size);
    EXPECT_STATUS(set_matrix(2, 1, 2, nullptr, 1, nullptr, 2, stream...), invalid_size);
    EXPECT_STATUS(get_matrix(1, 1, 2, device, 1, nullptr, 1, stream...), invalid_pointer);
  };
  check(rocblas_set_vector, rocblas_get_vector, rocblas_set_matrix, rocblas_get_matrix);
  check(rocsolver_set_vector, rocsolver_get_vector, rocsolver_set_matrix, rocsolver_get_matrix);
  check(rocblas_set_vector_64, rocblas_get_vector_64, rocblas_set_matrix_64, rocblas_get_matrix_64);
  check(rocblas_set_vector_async, rocblas_get_vector_async, rocblas_set_matrix_async, rocblas_get_matrix_async,
        nullptr);
  check(rocblas_set_vector_async_64, rocblas_get_vector_async_64, rocblas_set_matrix_async_64,
        rocblas_get_matrix_async_64, nullptr);
}

}  // namespace
}  // namespace rukh::test
