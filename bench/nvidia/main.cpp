// Times rocBLAS and rocSOLVER on the NVIDIA device beside cuBLAS and cuSOLVER, and prints a Markdown table.
//
//     linalg_nvidia [REGEX]     the listed cases, or those whose names match
//     linalg_nvidia --random    seeded random shapes, precisions and transpositions, and their geometric mean
#include <numeric>

#include "blas_cases.hpp"

namespace rukh::bench {
namespace {

/// Adds copy, gemm, trsm and getrf, in every precision.
class Benchmark : public BlasCases {
 public:
  using BlasCases::BlasCases;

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

  void unpivoted_getrf(int n, int count) {
    if (!begin(fmt::format("dgetrf_npvt {}{}", n, times(count)))) return;
    const Index size = Index{n} * n;
    RandomMatrices<double> one(n, n, 1);
    one.make_dominant();
    Buffer<double> a(size * count), lu(a.size());
    a.write(one.data(), 0, size);
    a.repeat(size);
    const Buffer<int> infos(count);
    std::vector<double*> starts(count);
    for (int problem = 0; problem < count; ++problem) starts[problem] = lu.data() + problem * size;
    Buffer<double*> pointers(count);
    pointers.write(starts.data(), 0, count);
    std::vector<int> diagonal(n);
    std::iota(diagonal.begin(), diagonal.end(), 1);
    time({2.0 / 3 * size * n * count,
          [&] { lu.write(a.data(), 0, a.size()); },
          {{"Rukh",
            [&] {
              require(rocsolver_dgetrf_npvt_strided_batched(rocblas_, n, n, lu.data(), n, size, infos.data(), count));
            }},
           {"cuBLAS batched",
            [&] { require(cublasDgetrfBatched(cublas_, n, pointers.data(), n, nullptr, infos.data(), count)); }}},
          [&](std::size_t& hash) { return lu_error(one, 0, hashed(lu.read(a.size() - size, size), hash), diagonal); }});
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
  benchmark.unpivoted_getrf(16, 20'000);
  benchmark.unpivoted_getrf(65, 2000);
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
  benchmark.level1(28);
  benchmark.level2(16384);
  benchmark.level3(4096);
  for (const char* operations : {"NN", "TN", "NT", "TT"}) benchmark.narrow_gemm<_Float16>(operations, 8192);
  benchmark.narrow_gemm<Bfloat16>("NN", 8192);
  benchmark.narrow_gemm<std::int8_t>("TN", 8192);
  for (const int n : {1024, 4095}) benchmark.narrow_gemm<_Float16>("NN", n);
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
  Benchmark benchmark(argument == "--random" ? "" : argument.data());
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
