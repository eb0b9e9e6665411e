// Times rocBLAS and rocSOLVER on the NVIDIA device beside cuBLAS and cuSOLVER, and prints a Markdown table.
//
//     linalg_nvidia [TEXT]      the cases whose names contain TEXT
//     linalg_nvidia --random    seeded random shapes, precisions and transpositions, and their geometric mean
//
// The contenders take turns on the same operands, each timed by its own runtime's events, and keep their best time.
// Every contender's result is checked on the host, and Rukh's must have the same bits in its first and last runs.
#include <fmt/format.h>

#include <array>
#include <cmath>
#include <cstring>
#include <functional>
#include <string_view>

#include "libraries.hpp"
#include "operands.hpp"

namespace rukh::bench {
namespace {

constexpr int kRounds = 7;

struct Contender {
  std::string name;
  std::function<void()> run;
};

/// One comparison. Rukh is the first contender.
struct Race {
  double flops;
  std::function<void()> reset;
  std::vector<Contender> contenders;
  /// The result's error, in units of what rounding may cause. It also adds what it reads to a hash.
  std::function<double(std::size_t& hash)> error;
};

template <class T>
std::vector<T> hashed(std::vector<T> values, std::size_t& hash) {
  hash = 31 * hash + std::hash<std::string_view>()({reinterpret_cast<char*>(values.data()), values.size() * sizeof(T)});
  return values;
}

/// The greater of two errors, or NaN.
double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

template <class T>
constexpr double kEpsilon = std::numeric_limits<typename Element<T>::Real>::epsilon();
template <class T>
constexpr double kFlopsPerProduct = std::is_class_v<T> ? 8 : 2;

Index random_below(Index limit) { return static_cast<Index>((uniform() + 1) / 2 * limit) % limit; }

/// cuBLAS numbers N, T and C from 0, and rocBLAS from rocblas_operation_none.
int cublas_operation(char letter) { return static_cast<int>(std::string_view("NTC").find(letter)); }
rocblas_operation operation(char letter) {
  return rocblas_operation(rocblas_operation_none + cublas_operation(letter));
}

template <class T>
Exact entry(const RandomMatrices<T>& a, char operation, Index i, Index j, Index problem = 0) {
  return operation == 'N' ? a(i, j, problem) : operation == 'T' ? a(j, i, problem) : std::conj(a(j, i, problem));
}

class Benchmark {
 public:
  explicit Benchmark(std::string_view filter) : filter_(filter) {
    hipDeviceProp_t device;
    require(hipGetDeviceProperties(&device, 0));
    require(rocblas_create_handle(&rocblas_));
    require(cublasCreate_v2(&cublas_));
    for (void*& solver : cusolver_) {
      void* stream = nullptr;  // a blocking stream, so the events in the default stream bracket its work
      require(cudaStreamCreate(&stream));
      require(cusolverDnCreate(&solver));
      require(cusolverDnSetStream(solver, stream));
    }
    for (hipEvent_t& event : hip_events_) require(hipEventCreate(&event));
    for (void*& event : cuda_events_) require(cudaEventCreate(&event));
    fmt::print("{}\n\n| case | Rukh, ms | TFLOP/s | best peer | its ms | ratio |\n|---|--:|--:|---|--:|--:|\n",
               device.name);
  }

  double geometric_mean() const { return std::exp(log_ratios_ / races_); }

  template <class T>
  void copy(int log_size) {
    using R = Routines<T>;
    if (!begin(fmt::format("{}copy 2^{}", R::kLetter, log_size))) return;
    const int n = 1 << log_size;
    const RandomMatrices<T> x(n, 1, 1);
    Buffer<T> y(n);
    time({0,
          [&] { y.poison(); },
          {{"Rukh", [&] { require(R::copy(rocblas_, n, x.data(), 1, y.data(), 1)); }},
           {"cuBLAS", [&] { require(R::cublas_copy(cublas_, n, x.data(), 1, y.data(), 1)); }}},
          [&](std::size_t& /*hash*/) {
            for (const Index i : {Index{0}, random_below(n), random_below(n), Index{n - 1}})
              if (Element<T>::exact(y.read(i, 1)[0]) != x(i, 0)) return HUGE_VAL;
            return 0.0;
          }});
  }

  template <class T>
  void gemm(std::string_view operations, int m, int n, int k, int count = 1) {
    using R = Routines<T>;
    const std::string shape = m == n && n == k ? std::to_string(m) : fmt::format("{}×{}×{}", m, n, k);
    if (!begin(fmt::format("{}gemm {} {}{}", R::kLetter, operations, shape, times(count)))) return;
    const char op_a = operations[0], op_b = operations[1];
    const int lda = op_a == 'N' ? m : k, ldb = op_b == 'N' ? k : n;
    const Index a_size = Index{m} * k, b_size = Index{k} * n, c_size = Index{m} * n;
    const RandomMatrices<T> a(lda, a_size / lda, count), b(ldb, b_size / ldb, count);
    Buffer<T> c(c_size * count);
    const T one = Element<T>::of(1), zero = Element<T>::of(0);

    const auto ours = [&] {
      require(R::gemm(rocblas_, operation(op_a), operation(op_b), m, n, k, &one, a.data(), lda, a_size, b.data(), ldb,
                      b_size, &zero, c.data(), m, c_size, count));
    };
    const auto theirs = [&] {
      const int ta = cublas_operation(op_a), tb = cublas_operation(op_b);
      require(count == 1
                  ? R::cublas_gemm(cublas_, ta, tb, m, n, k, &one, a.data(), lda, b.data(), ldb, &zero, c.data(), m)
                  : R::cublas_gemm_batched(cublas_, ta, tb, m, n, k, &one, a.data(), lda, a_size, b.data(), ldb, b_size,
                                           &zero, c.data(), m, c_size, count));
    };
    const auto error = [&](std::size_t& hash) {
      double worst = 0;
      for (const int problem : {0, count - 1}) {
        const std::vector<T> result = hashed(c.read(problem * c_size + c_size - m, m), hash);
        for (Index sample = 0; sample < std::min(32, 1 + 500'000 / k); ++sample) {
          const Index i = random_below(m), j = sample == 0 ? n - 1 : random_below(n);
          Exact sum = Element<T>::exact(sample == 0 ? result[i] : c.read(problem * c_size + j * m + i, 1)[0]);
          for (Index l = 0; l < k; ++l) sum -= entry(a, op_a, i, l, problem) * entry(b, op_b, l, j, problem);
          worst = worse(worst, std::abs(sum) / (kEpsilon<T> * (k + 2)));
        }
      }
      return worst;
    };
    time({kFlopsPerProduct<T> * c_size * k * count, [&] { c.poison(); }, {{"Rukh", ours}, {"cuBLAS", theirs}}, error});
  }

  /// `options` are LAPACK's letters for the side, the triangle and the operation.
  template <class T>
  void trsm(std::string_view options, int m, int n) {
    using R = Routines<T>;
    if (!begin(
            fmt::format("{}trsm {} {}", R::kLetter, options, m == n ? std::to_string(m) : fmt::format("{}×{}", m, n))))
      return;
    const bool left = options[0] == 'L', lower = options[1] == 'L';
    const char op = options[2];
    const int order = left ? m : n;
    RandomMatrices<T> a(order, order, 1, true);
    a.make_dominant();
    const RandomMatrices<T> b(m, n, 1);
    Buffer<T> x(b.size());
    const T one = Element<T>::of(1);

    const auto ours = [&] {
      require(R::trsm(rocblas_, left ? rocblas_side_left : rocblas_side_right,
                      lower ? rocblas_fill_lower : rocblas_fill_upper, operation(op), rocblas_diagonal_non_unit, m, n,
                      &one, a.data(), order, x.data(), m));
    };
    const auto theirs = [&] {
      require(R::cublas_trsm(cublas_, left ? 0 : 1, lower ? 0 : 1, cublas_operation(op), 0, m, n, &one, a.data(), order,
                             x.data(), m));
    };
    const auto triangle = [&](Index i, Index j) {
      return i == j || (i > j) == (lower == (op == 'N')) ? entry(a, op, i, j) : 0;
    };
    const auto error = [&](std::size_t& hash) {
      const std::vector<T> result = hashed(x.read(0, x.size()), hash);
      double worst = 0;
      for (int sample = 0; sample < 64; ++sample) {
        const Index i = random_below(m), j = random_below(n);
        Exact residual = b(i, j);
        for (Index l = 0; l < order; ++l)
          residual -= left ? triangle(i, l) * Element<T>::exact(result[j * m + l])
                           : Element<T>::exact(result[l * m + i]) * triangle(l, j);
        worst = worse(worst, std::abs(residual) / (kEpsilon<T> * (order + 2)));
      }
      return worst;
    };
    time({kFlopsPerProduct<T> / 2 * order * m * n,
          [&] { x.write(b.data(), 0, b.size()); },
          {{"Rukh", ours}, {"cuBLAS", theirs}},
          error});
  }

  template <class T>
  void getrf(int n, int count = 1) {
    using R = Routines<T>;
    if (!begin(fmt::format("{}getrf {}{}", R::kLetter, n, times(count)))) return;
    const Index size = Index{n} * n;
    const RandomMatrices<T> a(n, n, count, true);
    Buffer<T> lu(a.size());
    Buffer<int> pivots(Index{n} * count), infos(count);
    std::vector<T*> starts(count);
    for (int problem = 0; problem < count; ++problem) starts[problem] = lu.data() + problem * size;
    Buffer<T*> pointers(count);
    pointers.write(starts.data(), 0, count);
    int work_size = 0;
    require(R::cusolver_getrf_size(cusolver_[0], n, n, lu.data(), n, &work_size));
    const Index work_stride = (work_size / 256 + 1) * 256;
    const Buffer<T> work(work_stride * std::min<Index>(count, cusolver_.size()));

    const auto on_streams = [&](int streams) {
      return [&, streams] {
        for (int problem = 0; problem < count; ++problem)
          require(R::cusolver_getrf(cusolver_[problem % streams], n, n, starts[problem], n,
                                    work.data() + problem % streams * work_stride, pivots.data() + problem * n,
                                    infos.data() + problem));
      };
    };
    std::vector<Contender> contenders{
        {"Rukh",
         [&] { require(R::getrf(rocblas_, n, n, lu.data(), n, size, pivots.data(), n, infos.data(), count)); }}};
    // Each peer is left out where it is many times slower than another.
    if (count <= 64) contenders.push_back({"cuSOLVER", on_streams(1)});
    if (count > 1 && count <= 64) contenders.push_back({"cuSOLVER, 8 streams", on_streams(cusolver_.size())});
    if (n <= 512)
      contenders.push_back(
          {"cuBLAS batched", [&] {
             require(R::cublas_getrf_batched(cublas_, n, pointers.data(), n, pivots.data(), infos.data(), count));
           }});

    const auto error = [&](std::size_t& hash) {
      double worst = 0;
      for (int problem = count - 1; problem >= 0; problem -= std::max(1, count / 2)) {
        if (infos.read(problem, 1)[0] != 0) return HUGE_VAL;
        worst = worse(worst,
                      lu_error(a, problem, hashed(lu.read(problem * size, size), hash), pivots.read(problem * n, n)));
      }
      return worst;
    };
    time({kFlopsPerProduct<T> / 3 * size * n * count, [&] { lu.write(a.data(), 0, a.size()); }, contenders, error});
  }

 private:
  static std::string times(int count) { return count == 1 ? "" : fmt::format(" × {}", count); }

  /// Compares P A x with L U x for a random x.
  template <class T>
  static double lu_error(const RandomMatrices<T>& a, int problem, const std::vector<T>& lu,
                         const std::vector<int>& pivots) {
    const Index n = pivots.size();
    std::vector<Exact> ax(n), ux(n);
    for (Index j = 0; j < n; ++j) {
      const double x = uniform();
      for (Index i = 0; i < n; ++i) ax[i] += a(i, j, problem) * x;
      for (Index i = 0; i <= j; ++i) ux[i] += Element<T>::exact(lu[j * n + i]) * x;
    }
    for (Index i = 0; i < n; ++i) std::swap(ax[i], ax.at(pivots[i] - 1));
    double worst = 0;
    for (Index j = 0; j < n; ++j) {
      for (Index i = j + 1; i < n; ++i) ax[i] -= Element<T>::exact(lu[j * n + i]) * ux[j];
      worst = worse(worst, std::abs(ax[j] - ux[j]) / (kEpsilon<T> * (n + 2) * std::sqrt(n)));
    }
    return worst;
  }

  bool begin(const std::string& name) {
    name_ = name;
    return name.find(filter_) != std::string::npos;
  }

  float milliseconds(const Contender& contender, bool ours) {
    float elapsed = 0;
    require(hipDeviceSynchronize());
    if (ours) {
      require(hipEventRecord(hip_events_[0], nullptr));
      contender.run();
      require(hipEventRecord(hip_events_[1], nullptr));
      require(hipDeviceSynchronize());
      require(hipEventElapsedTime(&elapsed, hip_events_[0], hip_events_[1]));
    } else {
      require(cudaEventRecord(cuda_events_[0], nullptr));
      contender.run();
      require(cudaEventRecord(cuda_events_[1], nullptr));
      require(cudaDeviceSynchronize());
      require(cudaEventElapsedTime(&elapsed, cuda_events_[0], cuda_events_[1]));
    }
    return elapsed;
  }

  void time(const Race& race) {
    constexpr double kTolerance = 4;
    std::vector<float> best(race.contenders.size(), HUGE_VALF);
    std::size_t first_hash = 0;
    for (int round = 0; round < kRounds; ++round) {
      for (std::size_t i = 0; i < best.size(); ++i) {
        race.reset();
        best[i] = std::min(best[i], milliseconds(race.contenders[i], i == 0));
        if (round > 0 && (i > 0 || round < kRounds - 1)) continue;
        std::size_t hash = 0;
        if (const double error = race.error(hash); !(error <= kTolerance))
          throw std::runtime_error(fmt::format("{}: {} is off by {} roundings", name_, race.contenders[i].name, error));
        if (i == 0 && round == 0) first_hash = hash;
        if (i == 0 && hash != first_hash) throw std::runtime_error(name_ + ": the bits changed between runs");
      }
    }
    const auto peer = std::min_element(best.begin() + 1, best.end());
    const std::string rate = race.flops > 0 ? fmt::format("{:.1f}", race.flops / best[0] / 1e9) : "";
    fmt::print("| {} | {:#.3g} | {} | {} | {:#.3g} | {:.2f} |\n", name_, best[0], rate,
               race.contenders[peer - best.begin()].name, *peer, *peer / best[0]);
    std::fflush(stdout);
    log_ratios_ += std::log(*peer / best[0]);
    ++races_;
  }

  std::string filter_, name_;
  rocblas_handle rocblas_ = nullptr;
  void* cublas_ = nullptr;
  std::array<void*, 8> cusolver_{};
  std::array<hipEvent_t, 2> hip_events_{};
  std::array<void*, 2> cuda_events_{};
  double log_ratios_ = 0;
  int races_ = 0;
};

using ComplexFloat = rocblas_float_complex;
using ComplexDouble = rocblas_double_complex;

void listed_cases(Benchmark& benchmark) {
  benchmark.getrf<double>(1500, 8);
  benchmark.getrf<double>(8192);
  benchmark.getrf<double>(65, 5);
  benchmark.getrf<double>(65, 10'000);
  benchmark.getrf<double>(16, 100'000);
  benchmark.getrf<double>(32, 100'000);
  benchmark.getrf<float>(1500, 8);
  benchmark.getrf<ComplexDouble>(4096);
  benchmark.getrf<ComplexFloat>(200, 500);
  for (const char* operations : {"NN", "TN"}) benchmark.gemm<float>(operations, 1024, 16, 500'000);
  benchmark.gemm<float>("NN", 4096, 4096, 4096);
  for (const char* operations : {"NN", "TT"}) benchmark.gemm<double>(operations, 4096, 4096, 4096);
  benchmark.gemm<double>("NT", 4095, 4095, 4095);
  benchmark.gemm<ComplexFloat>("NN", 4096, 4096, 4096);
  benchmark.gemm<ComplexDouble>("CN", 4096, 4096, 4096);
  benchmark.gemm<double>("NN", 16, 16, 16, 20'000);
  benchmark.copy<double>(28);
  for (const char* options : {"LLN", "RUT"}) benchmark.trsm<double>(options, 4096, 4096);
}

template <class T>
void random_cases(Benchmark& benchmark) {
  const auto size = [] { return static_cast<int>(8 * std::pow(500, (uniform() + 1) / 2)); };
  const auto pick = [](std::string_view letters) { return letters[random_below(letters.size())]; };
  const std::string_view operations = std::is_class_v<T> ? "NTC" : "NT";
  for (int round = 0; round < 5; ++round) {
    for (int product = 0; product < 3; ++product) {
      const std::array sizes{size(), size(), size()};
      benchmark.gemm<T>(std::string{pick(operations), pick(operations)}, sizes[0], sizes[1], sizes[2]);
    }
    const std::array sizes{size(), size(), size()};
    benchmark.trsm<T>(std::string{pick("LR"), pick("LU"), pick(operations)}, sizes[0], sizes[1]);
    benchmark.getrf<T>(sizes[2]);
  }
}

}  // namespace
}  // namespace rukh::bench

int main(int argc, char** argv) try {
  using namespace rukh::bench;
  const std::string_view argument = argc > 1 ? argv[1] : "";
  Benchmark benchmark(argument == "--random" ? "" : argument);
  if (argument != "--random") {
    listed_cases(benchmark);
    return 0;
  }
  random_cases<float>(benchmark);
  random_cases<double>(benchmark);
  random_cases<ComplexFloat>(benchmark);
  random_cases<ComplexDouble>(benchmark);
  fmt::print("\nGeometric mean: {:.2f}\n", benchmark.geometric_mean());
} catch (const std::exception& error) {
  fmt::print(stderr, "linalg_nvidia: {}\n", error.what());
  return 1;
}
