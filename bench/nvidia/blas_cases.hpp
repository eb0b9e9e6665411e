// The cases for the rest of BLAS, on square problems whose triangles are the lower ones. Results are checked at a
// sample of their entries.
#pragma once

#include "track.hpp"

namespace rukh::bench {

class BlasCases : public Track {
 public:
  using Track::Track;

  void level1(int log_size) {
    const int n = 1 << log_size;
    const auto wanted = [&](const char* routine) { return begin(fmt::format("{} 2^{}", routine, log_size)); };
    if (wanted("daxpy")) {
      const Array x(n, 1, 1);
      Buffer<double> y(n);
      race(
          0, [&] { y.write(x.data(), 0, n); },
          [&] { return rocblas_daxpy(rocblas_, n, &kOne, x.data(), 1, y.data(), 1); },
          [&] { return cublasDaxpy_v2(cublas_, n, &kOne, x.data(), 1, y.data(), 1); },
          entries(y, n, 1, kEpsilon<double>, [&](Index i, Index) { return 2.0 * x(i, 0); }));
    }
    for (const bool is_dot : {true, false}) {
      if (!wanted(is_dot ? "ddot" : "dnrm2")) continue;
      const Array x(n, 1, 1);
      Buffer<double> y(n), result(1);
      y.write(x.data(), 0, n);
      const double squares = x.sum_of_squares(), expected = is_dot ? squares : std::sqrt(squares);
      set_pointer_modes(true);
      race(
          0, [&] { result.poison(); },
          [&] {
            return is_dot ? rocblas_ddot(rocblas_, n, x.data(), 1, y.data(), 1, result.data())
                          : rocblas_dnrm2(rocblas_, n, x.data(), 1, result.data());
          },
          [&] {
            return is_dot ? cublasDdot_v2(cublas_, n, x.data(), 1, y.data(), 1, result.data())
                          : cublasDnrm2_v2(cublas_, n, x.data(), 1, result.data());
          },
          entries(result, 1, 1, 1000 * kEpsilon<double> * expected, [&](Index, Index) { return expected; }));
      set_pointer_modes(false);
    }
  }

  void level2(int n) {
    const Array a(n, n, 1), x(n, 1, 1);
    Buffer<double> y(n), c(a.size());
    const auto wanted = [&](const std::string& routine) { return begin(fmt::format("{} {}", routine, n)); };
    const auto times_x = [&](auto matrix) { return product(y, n, 1, n, n * kEpsilon<double>, matrix, std::cref(x)); };
    const auto poison = [&] { y.poison(); };
    for (const char op : {'N', 'T'}) {
      if (!wanted(std::string("dgemv ") + op)) continue;
      race(
          0, poison,
          [&] {
            return rocblas_dgemv(rocblas_, operation(op), n, n, &kOne, a.data(), n, x.data(), 1, &kZero, y.data(), 1);
          },
          [&] {
            return cublasDgemv_v2(cublas_, cublas_operation(op), n, n, &kOne, a.data(), n, x.data(), 1, &kZero,
                                  y.data(), 1);
          },
          times_x([&](Index i, Index j) { return entry(a, op, i, j); }));
    }
    if (wanted("dsymv")) {
      race(
          0, poison,
          [&] { return rocblas_dsymv(rocblas_, kLower, n, &kOne, a.data(), n, x.data(), 1, &kZero, y.data(), 1); },
          [&] { return cublasDsymv_v2(cublas_, 0, n, &kOne, a.data(), n, x.data(), 1, &kZero, y.data(), 1); },
          times_x([&](Index i, Index j) { return a(std::max(i, j), std::min(i, j)); }));
    }
    if (wanted("dger")) {
      race(
          0, [&] { c.write(a.data(), 0, a.size()); },
          [&] { return rocblas_dger(rocblas_, n, n, &kOne, x.data(), 1, x.data(), 1, c.data(), n); },
          [&] { return cublasDger_v2(cublas_, n, n, &kOne, x.data(), 1, x.data(), 1, c.data(), n); },
          entries(c, n, n, kEpsilon<double>, [&](Index i, Index j) { return a(i, j) + x(i, 0) * x(j, 0); }));
    }
    for (const char op : {'N', 'T'}) {
      if (!wanted(std::string("dtrsv ") + op)) continue;
      const std::vector<double> diagonal(n, 2 * std::sqrt(n));  // well conditioned
      c.write(a.data(), 0, a.size());
      require(rocblas_set_vector(n, sizeof(double), diagonal.data(), 1, c.data(), n + 1));
      const auto residual = [&](std::size_t& hash) {
        const std::vector<double> solution = hashed(y.read(0, n), hash);
        double worst = 0;
        for (int sample = 0; sample < kSamples; ++sample) {
          const Index i = random_below(n);
          Exact rest = x(i, 0) - diagonal[i] * solution[i];
          for (Index j = op == 'N' ? 0 : i + 1; j < (op == 'N' ? i : n); ++j) rest -= entry(a, op, i, j) * solution[j];
          worst = worse(worst, std::abs(rest) / (n * kEpsilon<double>));
        }
        return worst;
      };
      race(
          0, [&] { y.write(x.data(), 0, n); },
          [&] {
            return rocblas_dtrsv(rocblas_, kLower, operation(op), rocblas_diagonal_non_unit, n, c.data(), n, y.data(),
                                 1);
          },
          [&] { return cublasDtrsv_v2(cublas_, 0, cublas_operation(op), 0, n, c.data(), n, y.data(), 1); }, residual);
    }
  }

  void level3(int n) {
    const Array a(n, n, 1), b(n, n, 1);
    Buffer<double> c(a.size());
    const double cube = std::pow(n, 3), unit = n * kEpsilon<double>;
    const auto wanted = [&](const char* routine) { return begin(fmt::format("{} {}", routine, n)); };
    const auto poison = [&] { c.poison(); };
    if (wanted("dsyrk")) {
      race(
          cube, poison,
          [&] {
            return rocblas_dsyrk(rocblas_, kLower, operation('N'), n, n, &kOne, a.data(), n, &kZero, c.data(), n);
          },
          [&] { return cublasDsyrk_v2(cublas_, 0, 0, n, n, &kOne, a.data(), n, &kZero, c.data(), n); },
          product(c, n, n, n, unit, std::cref(a), [&](Index i, Index j) { return a(j, i); }, true));
    }
    if (wanted("dsymm")) {
      race(
          2 * cube, poison,
          [&] {
            return rocblas_dsymm(rocblas_, rocblas_side_left, kLower, n, n, &kOne, a.data(), n, b.data(), n, &kZero,
                                 c.data(), n);
          },
          [&] { return cublasDsymm_v2(cublas_, 0, 0, n, n, &kOne, a.data(), n, b.data(), n, &kZero, c.data(), n); },
          product(c, n, n, n, unit, [&](Index i, Index j) { return a(std::max(i, j), std::min(i, j)); }, std::cref(b)));
    }
    if (wanted("dtrmm")) {
      race(
          cube, poison,
          [&] {
            return rocblas_dtrmm(rocblas_, rocblas_side_left, kLower, operation('N'), rocblas_diagonal_non_unit, n, n,
                                 &kOne, a.data(), n, b.data(), n, c.data(), n);
          },
          [&] { return cublasDtrmm_v2(cublas_, 0, 0, 0, 0, n, n, &kOne, a.data(), n, b.data(), n, c.data(), n); },
          product(c, n, n, n, unit, [&](Index i, Index j) { return i >= j ? a(i, j) : 0; }, std::cref(b)));
    }
  }

  /// Sums are in float, or in 32-bit integers.
  template <class In>
  void narrow_gemm(std::string_view operations, int n) {
    constexpr bool kInteger = std::is_integral_v<In>, kHalf = std::is_same_v<In, _Float16>;
    using Out = std::conditional_t<kInteger, std::int32_t, In>;
    if (!begin(fmt::format("{} gemm {} {}", kInteger ? "int8" : kHalf ? "fp16" : "bf16", operations, n))) return;
    const RandomMatrices<In> a(n, n, 1), b(n, n, 1);
    Buffer<Out> c(a.size());
    const char op_a = operations[0], op_b = operations[1];
    const std::conditional_t<kInteger, std::int32_t, float> one = 1, zero = 0;
    const auto in = kInteger ? rocblas_datatype_i8_r : kHalf ? rocblas_datatype_f16_r : rocblas_datatype_bf16_r;
    const auto out = kInteger ? rocblas_datatype_i32_r : in, sum = kInteger ? out : rocblas_datatype_f32_r;
    // cudaDataType, cublasComputeType_t and cublasGemmAlgo_t
    constexpr int kIn = kInteger ? 3 : kHalf ? 2 : 14, kOut = kInteger ? 10 : kIn, kSum = kInteger ? 72 : 68, kAny = -1;
    race(
        2 * std::pow(n, 3), [&] { c.poison(); },
        [&] {
          return rocblas_gemm_ex(rocblas_, operation(op_a), operation(op_b), n, n, n, &one, a.data(), in, n, b.data(),
                                 in, n, &zero, c.data(), out, n, c.data(), out, n, sum, rocblas_gemm_algo_standard, 0,
                                 0);
        },
        [&] {
          return cublasGemmEx(cublas_, cublas_operation(op_a), cublas_operation(op_b), n, n, n, &one, a.data(), kIn, n,
                              b.data(), kIn, n, &zero, c.data(), kOut, n, kSum, kAny);
        },
        product(
            c, n, n, n, kInteger ? 0.1 : std::sqrt(n) * (kHalf ? 0x1p-12 : 0x1p-9),
            [&](Index i, Index j) { return entry(a, op_a, i, j); },
            [&](Index i, Index j) { return entry(b, op_b, i, j); }));
  }

 private:
  using Array = RandomMatrices<double>;
  using Entries = std::function<Exact(Index i, Index j)>;
  using Error = decltype(Race::error);
  static constexpr double kOne = 1, kZero = 0;
  static constexpr rocblas_fill kLower = rocblas_fill_lower;
  static constexpr int kSamples = 32;

  void set_pointer_modes(bool on_device) {
    require(rocblas_set_pointer_mode(rocblas_, on_device ? rocblas_pointer_mode_device : rocblas_pointer_mode_host));
    require(cublasSetPointerMode_v2(cublas_, on_device));
  }

  void race(double flops, const std::function<void()>& reset, const std::function<int()>& ours,
            const std::function<int()>& theirs, const Error& error) {
    time({flops, reset, {{"Rukh", [&] { require(ours()); }}, {"cuBLAS", [&] { require(theirs()); }}}, error});
  }

  /// The greatest error, in this `unit`, of some entries of `result`, or of its lower triangle.
  template <class T>
  static Error entries(const Buffer<T>& result, Index rows, Index cols, double unit, const Entries& expected,
                       bool lower = false) {
    return [=, &result](std::size_t& hash) {
      hashed(result.read(0, std::min<Index>(rows, 1 << 14)), hash);
      double worst = 0;
      for (int sample = 0; sample < kSamples; ++sample) {
        Index i = sample == 0 ? rows - 1 : random_below(rows), j = sample == 0 ? cols - 1 : random_below(cols);
        if (lower && i < j) std::swap(i, j);
        worst = worse(worst, std::abs(Element<T>::exact(result.read(j * rows + i, 1)[0]) - expected(i, j)) / unit);
      }
      return worst;
    };
  }

  template <class T>
  static Error product(const Buffer<T>& result, Index m, Index n, Index k, double unit, const Entries& a,
                       const Entries& b, bool lower = false) {
    const auto sum = [=](Index i, Index j) {
      Exact total = 0;
      for (Index l = 0; l < k; ++l) total += a(i, l) * b(l, j);
      return total;
    };
    return entries(result, m, n, unit, sum, lower);
  }
};

}  // namespace rukh::bench
