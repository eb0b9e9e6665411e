// The races that run in double precision alone: the rest of BLAS, on one square problem whose triangles are the lower
// ones, and LU without pivoting.
#pragma once

#include <rocsolver/rocsolver.h>

#include <cmath>

#include "race.hpp"

namespace rukh::bench {

class BlasRaces {
 public:
  BlasRaces(rocblas_handle handle, const std::vector<Peer>& peers, const Case& problem)
      : handle_(handle), peers_(peers), case_(problem), n_(problem.m) {}

  Race make() const {
    const std::string& name = case_.routine;
    if (name == "daxpy") return axpy();
    if (name == "ddot" || name == "dnrm2") return reduction(name == "ddot");
    if (name == "dgemv") return gemv();
    if (name == "dsymv") return symv();
    if (name == "dger") return ger();
    if (name == "dtrsv") return trsv();
    if (name == "dsyrk") return syrk();
    if (name == "dsymm") return symm();
    if (name == "dtrmm") return trmm();
    if (name == "dgetrfnp") return unpivoted_lu();
    throw std::runtime_error("no routine " + name);
  }

 private:
  using Array = Matrices<double>;
  static constexpr double kOne = 1, kZero = 0;
  static constexpr int kStep = 1;
  static constexpr rocblas_fill kLower = rocblas_fill_lower;

  static ExactVector exact(const Array& x) { return {x[0], x[1]}; }

  /// S x, for the symmetric S whose lower triangle is that of `a`.
  static ExactVector symmetric_times(const Array& a, const ExactVector& x) {
    ExactVector y = a.times(0, x, 'N', 'L');
    const ExactVector upper = a.times(0, x, 'T', 'L');
    for (Index i = 0; i < a.rows; ++i) y[i] += upper[i] - a[0][i * a.rows + i] * x[i];
    return y;
  }

  /// `theirs(function)` calls a peer's function, which takes only pointers.
  template <class Result = void>
  Race race(Race made, const auto& ours, const auto& theirs) const {
    made.contenders.push_back(rukh([ours, handle = handle_] { return ours(handle); }));
    for (const Peer& peer : peers_) {
      auto* const address = peer.find<void()>(case_.routine + "_");
      const auto function = [address]<class... Pointers>(Pointers... arguments) {
        return reinterpret_cast<Result (*)(Pointers...)>(address)(arguments...);
      };
      made.contenders.push_back({peer.name(), [=] { theirs(function); }});
    }
    return made;
  }

  /// For a routine that overwrites the vector `y`.
  static Race into(const Array& y, const ExactVector& expected) {
    return {[] {}, fill_with_nan(y), [=] { return close<double>(exact(y), expected, y.rows); }, {}};
  }

  Race axpy() const {
    const int n = n_;
    const Array x = Array::random(n, 1, 1), y(n, 1, 1);
    const auto check = [=] { return std::equal(x[0], x[1], y[0], [](double a, double b) { return 2 * a == b; }); };
    return race(
        {[=] { y.assign(x); }, [] {}, check, {}},
        [=](auto handle) { return rocblas_daxpy(handle, n, &kOne, x[0], 1, y[0], 1); },
        [=](auto axpy) { axpy(&n, &kOne, x[0], &kStep, y[0], &kStep); });
  }

  Race reduction(bool is_dot) const {
    const int n = n_;
    const Array x = Array::random(n, 1, 1), y = is_dot ? Array::random(n, 1, 1) : x, result(1, 1, 1);
    long double sum = 0;
    for (Index i = 0; i < n; ++i) sum += static_cast<long double>(x[0][i]) * y[0][i];
    const double expected = is_dot ? sum : std::sqrt(sum);
    return race<double>(
        {[] {}, fill_with_nan(result), [=] { return close<double>(exact(result), {expected}, n); }, {}},
        [=](auto handle) {
          return is_dot ? rocblas_ddot(handle, n, x[0], 1, y[0], 1, result[0])
                        : rocblas_dnrm2(handle, n, x[0], 1, result[0]);
        },
        [=](auto reduce) { *result[0] = is_dot ? reduce(&n, x[0], &kStep, y[0], &kStep) : reduce(&n, x[0], &kStep); });
  }

  Race gemv() const {
    const int n = n_;
    const char op = case_.options.at(0);
    const Array a = Array::random(n, n, 1), x = Array::random(n, 1, 1), y(n, 1, 1);
    return race(
        into(y, a.times(0, exact(x), op)),
        [=](auto handle) {
          return rocblas_dgemv(handle, operation(op), n, n, &kOne, a[0], n, x[0], 1, &kZero, y[0], 1);
        },
        [=](auto gemv) { gemv(&op, &n, &n, &kOne, a[0], &n, x[0], &kStep, &kZero, y[0], &kStep); });
  }

  Race symv() const {
    const int n = n_;
    const Array a = Array::random(n, n, 1), x = Array::random(n, 1, 1), y(n, 1, 1);
    return race(
        into(y, symmetric_times(a, exact(x))),
        [=](auto handle) { return rocblas_dsymv(handle, kLower, n, &kOne, a[0], n, x[0], 1, &kZero, y[0], 1); },
        [=](auto symv) { symv("L", &n, &kOne, a[0], &n, x[0], &kStep, &kZero, y[0], &kStep); });
  }

  Race ger() const {
    const int n = n_;
    const Array a(n, n, 1), x = Array::random(n, 1, 1), y = Array::random(n, 1, 1);
    const auto check = [=] {
      for (Index j = 0; j < n; ++j)
        for (Index i = 0; i < n; ++i)
          if (a[0][j * n + i] != x[0][i] * y[0][j]) return false;
      return true;
    };
    return race(
        {[=] { std::fill(a[0], a[1], 0); }, [] {}, check, {}},
        [=](auto handle) { return rocblas_dger(handle, n, n, &kOne, x[0], 1, y[0], 1, a[0], n); },
        [=](auto ger) { ger(&n, &n, &kOne, x[0], &kStep, y[0], &kStep, a[0], &n); });
  }

  Race trsv() const {
    const int n = n_;
    const char op = case_.options.at(0);
    const Array a = Array::random(n, n, 1), b = Array::random(n, 1, 1), x(n, 1, 1);
    for (Index j = 0; j < n; ++j) a[0][j * n + j] = 2 * std::sqrt(n);  // well conditioned
    return race(
        {[=] { x.assign(b); }, [] {}, [=] { return close<double>(a.times(0, exact(x), op, 'L'), exact(b), n); }, {}},
        [=](auto handle) {
          return rocblas_dtrsv(handle, kLower, operation(op), rocblas_diagonal_non_unit, n, a[0], n, x[0], 1);
        },
        [=](auto trsv) { trsv("L", &op, "N", &n, a[0], &n, x[0], &kStep); });
  }

  Race syrk() const {
    const int n = n_;
    const Array a = Array::random(n, n, 1), c(n, n, 1);
    const ExactVector x = random_vector(n), expected = a.times(0, a.times(0, x, 'T'));
    return race(
        {[] {}, fill_with_nan(c), [=] { return close<double>(symmetric_times(c, x), expected, n); }, {}},
        [=](auto handle) {
          return rocblas_dsyrk(handle, kLower, operation('N'), n, n, &kOne, a[0], n, &kZero, c[0], n);
        },
        [=](auto syrk) { syrk("L", "N", &n, &n, &kOne, a[0], &n, &kZero, c[0], &n); });
  }

  Race symm() const {
    const int n = n_;
    const Array a = Array::random(n, n, 1), b = Array::random(n, n, 1), c(n, n, 1);
    const ExactVector x = random_vector(n), expected = symmetric_times(a, b.times(0, x));
    return race(
        {[] {}, fill_with_nan(c), [=] { return close<double>(c.times(0, x), expected, n); }, {}},
        [=](auto handle) {
          return rocblas_dsymm(handle, rocblas_side_left, kLower, n, n, &kOne, a[0], n, b[0], n, &kZero, c[0], n);
        },
        [=](auto symm) { symm("L", "L", &n, &n, &kOne, a[0], &n, b[0], &n, &kZero, c[0], &n); });
  }

  Race trmm() const {
    const int n = n_;
    const Array a = Array::random(n, n, 1), b = Array::random(n, n, 1), c(n, n, 1);
    const ExactVector x = random_vector(n), expected = a.times(0, b.times(0, x), 'N', 'L');
    return race(
        {[=] { c.assign(b); }, [] {}, [=] { return close<double>(c.times(0, x), expected, n); }, {}},
        [=](auto handle) {
          return rocblas_dtrmm(handle, rocblas_side_left, kLower, operation('N'), rocblas_diagonal_non_unit, n, n,
                               &kOne, a[0], n, c[0], n, c[0], n);
        },
        [=](auto trmm) { trmm("L", "L", "N", "N", &n, &n, &kOne, a[0], &n, c[0], &n); });
  }

  /// Only MKL has this. It also gets its interleaved form, packed and unpacked a few matrices at a time.
  Race unpivoted_lu() const {
    const int n = n_, count = case_.count;
    const Array a = Array::random(n, n, count), lu(n, n, count);
    for (Index j = 0; j < Index{n} * count; ++j) a[0][j * n + j % n] = n;
    const Matrices<int> infos(1, 1, count);
    const auto check = [=, x = random_vector(n)] {
      for (int b = 0; b < count; ++b)
        if (!close<double>(lu.times(b, lu.times(b, x, 'N', 'U'), 'N', 'l'), a.times(b, x), n)) return false;
      return true;
    };
    Race made{[=] { lu.assign(a); }, [] {}, check, {rukh([=, handle = handle_] {
                return rocsolver_dgetrf_npvt_strided_batched(handle, n, n, lu[0], n, lu.stride, infos[0], count);
              })}};
    for (const Peer& peer : peers_) {
      using Move = void(int, int, int, double* const*, int, double*, int, int, int);
      const auto plain = peer.find<void(Int, Int, double*, Int, int*)>("mkl_dgetrfnp_");
      if (!plain) continue;
      const auto pack = peer.find<Move>("mkl_dgepack_compact"), unpack = peer.find<Move>("mkl_dgeunpack_compact");
      const auto factor = peer.find<void(int, int, int, double*, int, int*, int, int)>("mkl_dgetrfnp_compact");
      const int format = peer.find<int()>("mkl_get_format_compact")();
      const auto loop = [=](int first, int end) {
        for (int b = first; b < end; ++b) plain(&n, &n, lu[b], &n, infos[b]);
      };
      const auto compact = [=](int first, int end) {
        constexpr int kGroup = 8, kColumnMajor = 102;
        std::vector<double> room(kGroup * lu.stride + 8);
        double* const packed = room.data() + -reinterpret_cast<std::uintptr_t>(room.data()) % 64 / 8;
        for (; first < end; first += kGroup) {
          const int size = std::min(kGroup, end - first);
          double* starts[kGroup];
          for (int i = 0; i < size; ++i) starts[i] = lu[first + i];
          pack(kColumnMajor, n, n, starts, n, packed, n, format, size);
          factor(kColumnMajor, n, n, packed, n, infos[first], format, size);
          unpack(kColumnMajor, n, n, starts, n, packed, n, format, size);
        }
      };
      made.contenders.push_back({peer.name() + ", OpenMP loop", [=, &peer] { peer.parallel_ranges(count, loop); }});
      made.contenders.push_back({peer.name() + ", compact", [=, &peer] { peer.parallel_ranges(count, compact); }});
    }
    if (made.contenders.size() == 1) throw std::runtime_error("only MKL has an LU without pivoting");
    return made;
  }

  rocblas_handle handle_;
  const std::vector<Peer>& peers_;
  const Case& case_;
  int n_;
};

}  // namespace rukh::bench
