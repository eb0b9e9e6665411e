// For copy, gemm, trsm and getrf: the operands, every way in which Rukh and the peers can run the routine, and the
// check of a result.
#pragma once

#include <rocsolver/rocsolver.h>

#include <tuple>

#include "blas_races.hpp"

namespace rukh::bench {

template <class T>
class Races {
 public:
  Races(rocblas_handle handle, const std::vector<Peer>& peers, const Case& problem)
      : handle_(handle), peers_(peers), case_(problem) {}

  Race make() {
    const std::string name = case_.routine.substr(1);
    if (name == "copy") return copy();
    if (name == "gemm") return gemm();
    if (name == "trsm") return trsm();
    if (name == "getrf") return getrf();
    return BlasRaces(handle_, peers_, case_).make();
  }

 private:
  using Roc = std::conditional_t<!kIsComplex<T>, T,
                                 std::conditional_t<sizeof(T) == 8, rocblas_float_complex, rocblas_double_complex>>;
  using Scalar = std::conditional_t<kIsComplex<T>, const T&, T>;  // as CBLAS passes it
  static constexpr T kOne = 1, kZero = 0;
  static constexpr int kColumnMajor = 102;  // of CBLAS, which numbers the operations as rocBLAS does

  static Roc* roc(const T* p) { return reinterpret_cast<Roc*>(const_cast<T*>(p)); }
  static auto pick(auto... functions) {
    return std::get<2 * kIsComplex<T> + (sizeof(Real<T>) == 8)>(std::tuple(functions...));
  }

  /// A peer's call of one problem, in a plain loop and in an OpenMP loop.
  void add_loops(Race& race, const Peer& peer, const auto& call) const {
    const auto range = [call](int first, int end) {
      for (int b = first; b < end; ++b) call(b);
    };
    const int count = case_.count;
    race.contenders.push_back({peer.name(), [=] { range(0, count); }});
    if (count > 1)
      race.contenders.push_back({peer.name() + ", OpenMP loop", [=, &peer] { peer.parallel_ranges(count, range); }});
  }

  Race copy() const {
    const int n = case_.m, one = 1;
    const auto x = Matrices<T>::random(n, 1, 1);
    const Matrices<T> y(n, 1, 1);
    const auto ours = pick(rocblas_scopy, rocblas_dcopy, rocblas_ccopy, rocblas_zcopy);
    Race race{[] {}, fill_with_nan(y), [=] { return std::equal(x[0], x[1], y[0]); }, {rukh([=, this] {
                return ours(handle_, n, roc(x[0]), 1, roc(y[0]), 1);
              })}};
    for (const Peer& peer : peers_) {
      const auto theirs = peer.find<void(Int, const T*, Int, T*, Int)>(case_.routine + "_");
      const auto range = [=](int first, int end) {
        const int size = end - first;
        theirs(&size, x[0] + first, &one, y[0] + first, &one);
      };
      race.contenders.push_back({peer.name(), [=] { range(0, n); }});
      race.contenders.push_back({peer.name() + ", OpenMP loop", [=, &peer] { peer.parallel_ranges(n, range); }});
    }
    return race;
  }

  Race gemm() const {
    const int m = case_.m, n = case_.n, k = case_.k, count = case_.count;
    const char op_a = case_.options.at(0), op_b = case_.options.at(1);
    const auto a = Matrices<T>::random(op_a == 'N' ? m : k, op_a == 'N' ? k : m, count);
    const auto b = Matrices<T>::random(op_b == 'N' ? k : n, op_b == 'N' ? n : k, count);
    const Matrices<T> c(m, n, count);
    const ExactVector x = random_vector(n);
    std::vector<ExactVector> expected(count);
    for (int i = 0; i < count; ++i) expected[i] = a.times(i, b.times(i, x, op_b), op_a);

    const auto check = [=] {
      for (int i = 0; i < count; ++i)
        if (!close<T>(c.times(i, x), expected[i], k)) return false;
      return true;
    };
    const auto ours = pick(rocblas_sgemm_strided_batched, rocblas_dgemm_strided_batched, rocblas_cgemm_strided_batched,
                           rocblas_zgemm_strided_batched);
    Race race{[] {}, fill_with_nan(c), check, {rukh([=, this] {
                return ours(handle_, operation(op_a), operation(op_b), m, n, k, roc(&kOne), roc(a[0]), a.rows, a.stride,
                            roc(b[0]), b.rows, b.stride, roc(&kZero), roc(c[0]), m, c.stride, count);
              })}};
    for (const Peer& peer : peers_) {
      using Plain = void(Char, Char, Int, Int, Int, const T*, const T*, Int, const T*, Int, const T*, T*, Int);
      const auto plain = peer.find<Plain>(case_.routine + "_");
      add_loops(race, peer,
                [=](int i) { plain(&op_a, &op_b, &m, &n, &k, &kOne, a[i], &a.rows, b[i], &b.rows, &kZero, c[i], &m); });
      if (count == 1 || peer.name() != "MKL") continue;  // OpenBLAS 0.3.34's strided batch fails the check
      using Batched =
          void(int, int, int, int, int, int, Scalar, const T*, int, int, const T*, int, int, Scalar, T*, int, int, int);
      if (const auto batched = peer.find<Batched>("cblas_" + case_.routine + "_batch_strided"))
        race.contenders.push_back({peer.name() + ", batched", [=] {
                                     batched(kColumnMajor, operation(op_a), operation(op_b), m, n, k, kOne, a[0],
                                             a.rows, a.stride, b[0], b.rows, b.stride, kZero, c[0], m, c.stride, count);
                                   }});
      if constexpr (!kIsComplex<T>) add_compact_gemm(race, peer, a, b, c);
    }
    return race;
  }

  /// MKL's interleaved form, packed and unpacked a few matrices at a time, in the cache. It has no pivoted LU.
  void add_compact_gemm(Race& race, const Peer& peer, const Matrices<T>& a, const Matrices<T>& b,
                        const Matrices<T>& c) const {
    constexpr int kGroup = 16;
    using Move = void(int, int, int, T* const*, int, T*, int, int, int);
    using Multiply = void(int, int, int, int, int, int, T, T*, int, T*, int, T, T*, int, int, int);
    const std::string prefix = "mkl_" + case_.routine.substr(0, 1);
    const auto pack = peer.find<Move>(prefix + "gepack_compact"), unpack = peer.find<Move>(prefix + "geunpack_compact");
    const auto multiply = peer.find<Multiply>(prefix + "gemm_compact");
    if (!multiply || std::max({case_.m, case_.n, case_.k}) > 32) return;
    const int format = peer.find<int()>("mkl_get_format_compact")();

    const auto range = [=, this](int first, int end) {
      alignas(64) T packed[3][kGroup * 32 * 32];
      for (; first < end; first += kGroup) {
        const int count = std::min(kGroup, end - first);
        const auto move = [&](Move* how, const Matrices<T>& matrices, T* compact) {
          T* starts[kGroup];
          for (int i = 0; i < count; ++i) starts[i] = matrices[first + i];
          how(kColumnMajor, matrices.rows, matrices.cols, starts, matrices.rows, compact, matrices.rows, format, count);
        };
        move(pack, a, packed[0]);
        move(pack, b, packed[1]);
        multiply(kColumnMajor, operation(case_.options[0]), operation(case_.options[1]), c.rows, c.cols, case_.k, 1,
                 packed[0], a.rows, packed[1], b.rows, 0, packed[2], c.rows, format, count);
        move(unpack, c, packed[2]);
      }
    };
    race.contenders.push_back({peer.name() + ", compact", [=, &peer] { peer.parallel_ranges(c.count, range); }});
  }

  Race trsm() const {
    const int m = case_.m, n = case_.n, count = case_.count;
    const char side = case_.options.at(0), part = case_.options.at(1), op = case_.options.at(2);
    const int order = side == 'L' ? m : n;
    const auto a = Matrices<T>::random(order, order, count), b = Matrices<T>::random(m, n, count);
    for (int i = 0; i < count; ++i)
      for (Index j = 0; j < order; ++j) a[i][j * order + j] = 2 * std::sqrt(order);  // well conditioned
    const Matrices<T> x(m, n, count);

    const auto check = [=, v = random_vector(n)] {
      for (int i = 0; i < count; ++i) {
        const ExactVector y = side == 'L' ? a.times(i, x.times(i, v), op, part) : x.times(i, a.times(i, v, op, part));
        if (!close<T>(y, b.times(i, v), order)) return false;
      }
      return true;
    };
    const auto ours = pick(rocblas_strsm_strided_batched, rocblas_dtrsm_strided_batched, rocblas_ctrsm_strided_batched,
                           rocblas_ztrsm_strided_batched);
    Race race{[=] { x.assign(b); }, [] {}, check, {rukh([=, this] {
                return ours(handle_, side == 'L' ? rocblas_side_left : rocblas_side_right,
                            part == 'L' ? rocblas_fill_lower : rocblas_fill_upper, operation(op),
                            rocblas_diagonal_non_unit, m, n, roc(&kOne), roc(a[0]), order, a.stride, roc(x[0]), m,
                            x.stride, count);
              })}};
    for (const Peer& peer : peers_) {
      const auto plain =
          peer.find<void(Char, Char, Char, Char, Int, Int, const T*, const T*, Int, T*, Int)>(case_.routine + "_");
      add_loops(race, peer, [=](int i) { plain(&side, &part, &op, "N", &m, &n, &kOne, a[i], &order, x[i], &m); });
    }
    return race;
  }

  Race getrf() const {
    const int m = case_.m, n = case_.n, count = case_.count, steps = std::min(m, n);
    const auto a = Matrices<T>::random(m, n, count);
    const Matrices<T> lu(m, n, count);
    const Matrices<int> pivots(steps, 1, count), infos(1, 1, count);

    const auto check = [=, x = random_vector(n)] {
      for (int b = 0; b < count; ++b) {
        ExactVector permuted = a.times(b, x), ux = lu.times(b, x, 'N', 'U');
        for (int i = 0; i < steps; ++i) std::swap(permuted[i], permuted.at(pivots[b][i] - 1));
        ux.resize(n);
        if (*infos[b] != 0 || !close<T>(lu.times(b, ux, 'N', 'l'), permuted, steps)) return false;
      }
      return true;
    };
    const auto ours = pick(rocsolver_sgetrf_strided_batched, rocsolver_dgetrf_strided_batched,
                           rocsolver_cgetrf_strided_batched, rocsolver_zgetrf_strided_batched);
    Race race{[=] { lu.assign(a); }, [=] { std::fill(pivots[0], pivots[count], 1); }, check, {rukh([=, this] {
                return ours(handle_, m, n, roc(lu[0]), m, lu.stride, pivots[0], steps, infos[0], count);
              })}};
    for (const Peer& peer : peers_) {
      const auto plain = peer.find<void(Int, Int, T*, Int, int*, int*)>(case_.routine + "_");
      add_loops(race, peer, [=](int b) { plain(&m, &n, lu[b], &m, pivots[b], infos[b]); });
      const auto batched =
          peer.find<void(Int, Int, T*, Int, Int, int*, Int, Int, int*)>(case_.routine + "_batch_strided_");
      if (batched && count > 1)
        race.contenders.push_back({peer.name() + ", batched", [=] {
                                     const int stride = lu.stride;
                                     batched(&m, &n, lu[0], &m, &stride, pivots[0], &steps, &count, infos[0]);
                                   }});
    }
    return race;
  }

  rocblas_handle handle_;
  const std::vector<Peer>& peers_;
  const Case& case_;
};

}  // namespace rukh::bench
