// `rukh bench`: times rocBLAS and rocSOLVER on the current device, through their public interface.
#define FMT_HEADER_ONLY
#include <fmt/format.h>
#include <hip/hip_runtime_api.h>
#include <rocsolver/rocsolver.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <memory>
#include <random>
#include <stdexcept>
#include <vector>

#include "runtime/library.hpp"
#include "tools/commands.hpp"

namespace rukh::tools {
namespace {

void check(hipError_t error) {
  if (error != hipSuccess) throw std::runtime_error(hipGetErrorString(error));
}

void check(rocblas_status status) {
  if (status != rocblas_status_success) throw std::runtime_error(rocblas_status_to_string(status));
}

/// The handle and the operands of one case, and its stopwatch.
class Stage {
 public:
  Stage() {
    check(rocblas_create_handle(&handle));
    check(hipEventCreate(&start_));
    check(hipEventCreate(&stop_));
  }
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() {
    static_cast<void>(hipEventDestroy(start_));
    static_cast<void>(hipEventDestroy(stop_));
    rocblas_destroy_handle(handle);
  }

  template <class T>
  T* allocate(std::size_t n) {
    T* memory = nullptr;
    check(hipMalloc(&memory, n * sizeof(T)));
    memory_.emplace_back(memory, hipFree);
    return memory;
  }

  /// Uniform numbers within `bound`. They repeat with a prime period, so that no two columns of a matrix are equal.
  template <class T = double>
  T* random(std::size_t n, T bound = 1) {
    T* const memory = allocate<T>(n);
    std::vector<T> values(std::min<std::size_t>(n, 1'000'003));
    for (T& value : values) value = std::uniform_real_distribution<T>(-bound, bound)(generator_);
    check(hipMemcpy(memory, values.data(), values.size() * sizeof(T), hipMemcpyHostToDevice));
    for (std::size_t done = values.size(); done < n; done *= 2) {
      check(hipMemcpy(memory + done, memory, std::min(done, n - done) * sizeof(T), hipMemcpyDeviceToDevice));
    }
    return memory;
  }

  /// Random numbers that a call overwrites. They are put back, untimed, before each run.
  double* consumed(std::size_t n) {
    double *const original = random(n), *const copy = allocate<double>(n);
    restore_ = [=] { check(hipMemcpyAsync(copy, original, n * sizeof(double), hipMemcpyDeviceToDevice, nullptr)); };
    return copy;
  }

  /// The best time in seconds, after one run to warm up: of at least two runs, and as many as fit in 0.2 s.
  double time(const std::function<rocblas_status()>& call) {
    const auto once = [&] {
      restore_();
      check(hipEventRecord(start_));
      check(call());
      check(hipEventRecord(stop_));
      check(hipEventSynchronize(stop_));
      float ms = 0;
      check(hipEventElapsedTime(&ms, start_, stop_));
      return ms / 1e3;
    };
    once();
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(200);
    double best = once();
    do best = std::min(best, once());
    while (std::chrono::steady_clock::now() < deadline);
    return best;
  }

  rocblas_handle handle = nullptr;

 private:
  hipEvent_t start_ = nullptr, stop_ = nullptr;
  std::vector<std::unique_ptr<void, hipError_t (*)(void*)>> memory_;
  std::function<void()> restore_ = [] {};
  std::mt19937 generator_;
};

struct Case {
  std::string name;
  double work;  ///< floating-point operations, or bytes moved
  const char* unit;
  std::function<double(Stage&)> seconds;
};

constexpr const char *kFlops = "GFLOP/s", *kBytes = "GB/s";
constexpr auto kNone = rocblas_operation_none;
constexpr auto kLower = rocblas_fill_lower;
constexpr auto kLeft = rocblas_side_left;
constexpr auto kUnit = rocblas_diagonal_unit;
constexpr double kOne = 1, kZero = 0;

/// "n x b" in a name is a batch of b matrices of order n.
std::string batch_name(const char* routine, long n, long count) {
  return count == 1 ? fmt::format("{} {}", routine, n) : fmt::format("{} {} x {}", routine, n, count);
}

/// R is the real type of the routine's elements T.
template <class R, class T, class Routine>
Case gemm(std::string name, Routine routine, long m, long n, long k, long count = 1) {
  constexpr long kParts = sizeof(T) == sizeof(R) ? 1 : 2;
  return {std::move(name), 2.0 * kParts * kParts * m * n * k * count, kFlops, [=](Stage& s) {
            const auto matrices = [&](long size) { return reinterpret_cast<T*>(s.random<R>(kParts * size * count)); };
            T *a = matrices(m * k), *b = matrices(k * n), *c = matrices(m * n);
            const R one[] = {1, 0}, zero[] = {0, 0};
            return s.time([&] {
              return routine(s.handle, kNone, kNone, m, n, k, reinterpret_cast<const T*>(one), a, m, m * k, b, k, k * n,
                             reinterpret_cast<const T*>(zero), c, m, m * n, count);
            });
          }};
}

Case getrf(long n, long count) {
  return {batch_name("dgetrf", n, count), 2.0 / 3 * n * n * n * count, kFlops, [=](Stage& s) {
            double* a = s.consumed(n * n * count);
            int *pivots = s.allocate<int>(n * count), *info = s.allocate<int>(count);
            return s.time(
                [&] { return rocsolver_dgetrf_strided_batched(s.handle, n, n, a, n, n * n, pivots, n, info, count); });
          }};
}

/// A routine on a matrix A of order n, small enough to keep a unit triangle well conditioned, and arrays x and y of
/// `size` elements. It may overwrite y.
template <class Call>
Case on_matrix(const char* name, long n, long size, double work, const char* unit, Call call) {
  return {batch_name(name, n, 1), work, unit, [=](Stage& s) {
            double *a = s.random(n * n, 1.0 / n), *x = s.random(size), *y = s.consumed(size);
            return s.time([&] { return call(s.handle, a, x, y); });
          }};
}

/// A routine that makes `passes` passes over vectors x and y of 2^`power` elements, and may have a result.
template <class Call>
Case on_vectors(const char* name, int power, int passes, Call call) {
  const long n = 1L << power;
  return {fmt::format("{} 2^{}", name, power), 8.0 * passes * n, kBytes, [=](Stage& s) {
            double *x = s.random(n), *y = s.random(n), result = 0;
            return s.time([&] { return call(s.handle, n, x, y, &result); });
          }};
}

std::vector<Case> all_cases(bool gpu) {
  const long n = gpu ? 4096 : 2048, wide = 4 * n, many = gpu ? 5 : 1;
  const int power = gpu ? 28 : 26;
  const double cube = 1.0 * n * n * n, area = 8.0 * wide * wide;
  using H = rocblas_handle;
  using P = double*;
  const auto level3 = [&](const char* name, double work, auto call) {
    return on_matrix(name, n, n * n, work, kFlops, call);
  };
  const auto level2 = [&](const char* name, double work, auto call) {
    return on_matrix(name, wide, wide, work, kBytes, call);
  };
  return {
      gemm<float, float>(batch_name("sgemm", n, 1), rocblas_sgemm_strided_batched, n, n, n),
      gemm<double, double>(batch_name("dgemm", n, 1), rocblas_dgemm_strided_batched, n, n, n),
      gemm<double, rocblas_double_complex>(batch_name("zgemm", n / 2, 1), rocblas_zgemm_strided_batched, n / 2, n / 2,
                                           n / 2),
      gemm<float, float>("sgemm 1024x16x500000", rocblas_sgemm_strided_batched, 1024, 16, 500'000),
      gemm<double, double>(batch_name("dgemm", 16, 20'000), rocblas_dgemm_strided_batched, 16, 16, 16, 20'000),
      level3("dtrsm", cube,
             [=](H h, P a, P, P y) { return rocblas_dtrsm(h, kLeft, kLower, kNone, kUnit, n, n, &kOne, a, n, y, n); }),
      level3("dtrmm", cube,
             [=](H h, P a, P x, P y) {
               return rocblas_dtrmm(h, kLeft, kLower, kNone, kUnit, n, n, &kOne, a, n, x, n, y, n);
             }),
      level3("dsyrk", cube,
             [=](H h, P a, P, P y) { return rocblas_dsyrk(h, kLower, kNone, n, n, &kOne, a, n, &kZero, y, n); }),
      level3(
          "dsymm", 2 * cube,
          [=](H h, P a, P x, P y) { return rocblas_dsymm(h, kLeft, kLower, n, n, &kOne, a, n, x, n, &kZero, y, n); }),
      getrf(2 * n, 1),
      getrf(1500, 8),
      getrf(65, 5),
      getrf(65, 2000 * many),
      getrf(16, 20'000 * many),
      level2(
          "dgemv", area,
          [=](H h, P a, P x, P y) { return rocblas_dgemv(h, kNone, wide, wide, &kOne, a, wide, x, 1, &kZero, y, 1); }),
      level2("dgemv transposed", area,
             [=](H h, P a, P x, P y) {
               return rocblas_dgemv(h, rocblas_operation_transpose, wide, wide, &kOne, a, wide, x, 1, &kZero, y, 1);
             }),
      level2("dsymv", area / 2,
             [=](H h, P a, P x, P y) { return rocblas_dsymv(h, kLower, wide, &kOne, a, wide, x, 1, &kZero, y, 1); }),
      level2("dtrsv", area / 2,
             [=](H h, P a, P, P y) { return rocblas_dtrsv(h, kLower, kNone, kUnit, wide, a, wide, y, 1); }),
      level2("dger", 2 * area,
             [=](H h, P a, P x, P y) { return rocblas_dger(h, wide, wide, &kOne, x, 1, y, 1, a, wide); }),
      on_vectors("dcopy", power, 2, [](H h, long size, P x, P y, P) { return rocblas_dcopy(h, size, x, 1, y, 1); }),
      on_vectors("daxpy", power, 3,
                 [](H h, long size, P x, P y, P) { return rocblas_daxpy(h, size, &kOne, x, 1, y, 1); }),
      on_vectors("ddot", power, 2,
                 [](H h, long size, P x, P y, P result) { return rocblas_ddot(h, size, x, 1, y, 1, result); }),
      on_vectors("dnrm2", power, 1,
                 [](H h, long size, P x, P, P result) { return rocblas_dnrm2(h, size, x, 1, result); }),
  };
}

/// Runs the cases, and returns whether all of them could be.
bool run(const std::vector<Case>& cases, const char* device, bool json) {
  // A terminal's progress line is rewritten in place. Elsewhere the table's own rows are the progress.
  const bool terminal = isatty(STDERR_FILENO) != 0;
  if (!json) fmt::print("{}\n\n{:<26}{:>10}{:>12}\n", device, "case", "ms", "speed");
  std::vector<std::string> records;
  bool complete = true;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const Case& c = cases[i];
    std::fflush(stdout);
    if (terminal || json) fmt::print(stderr, "[{}/{}] {}{}", i + 1, cases.size(), c.name, terminal ? "" : "\n");
    std::string row;
    try {
      Stage stage;
      const double seconds = c.seconds(stage), speed = c.work / seconds / 1e9;
      row = fmt::format("{:>10.3f}{:>12.1f} {}", seconds * 1e3, speed, c.unit);
      records.push_back(fmt::format(R"({{"name": {:?}, "ms": {:.6g}, "speed": {:.6g}, "unit": {:?}}})", c.name,
                                    seconds * 1e3, speed, c.unit));
    } catch (const std::runtime_error& error) {
      row = fmt::format("  failed: {}", error.what());
      records.push_back(fmt::format(R"({{"name": {:?}, "error": {:?}}})", c.name, error.what()));
      complete = false;
    }
    if (terminal) fmt::print(stderr, "\r\x1b[K");
    if (!json) fmt::print("{:<26}{}\n", c.name, row);
  }
  if (json) fmt::print("{{\"device\": {:?}, \"cases\": [\n  {}\n]}}\n", device, fmt::join(records, ",\n  "));
  return complete;
}

}  // namespace

int bench(const std::string& filter, bool json) {
  hipDeviceProp_t properties{};
  library::DeviceInfo info{};
  if (hipGetDeviceProperties(&properties, 0) != hipSuccess || library::describe_device(0, info) != 0) {
    fmt::print(stderr, "rukh: there is no device to measure\n");
    return 1;
  }
  std::vector<Case> cases;
  std::vector<std::string> names;
  for (Case& c : all_cases(info.kind == library::DeviceKind::nvidia)) {
    names.push_back(c.name);
    if (c.name.find(filter) != std::string::npos) cases.push_back(std::move(c));
  }
  if (cases.empty()) {
    fmt::print(stderr, "rukh: no case contains {:?}; the cases are {}\n", filter, fmt::join(names, ", "));
    return 2;
  }
  return run(cases, properties.name, json) ? 0 : 1;
}

}  // namespace rukh::tools
