// Solves and inverses of the tiniest orders. Each order has its own code, without loops, which keeps a vector in
// registers from one triangle to the next. An inverse is a solve with the identity.
#include "libs/dense/cpu/forms.hpp"

namespace rukh::linalg::cpu {
namespace {

/// A copy of the two triangles of a matrix, which share its diagonal.
template <class T, int kOrder>
class Triangles {
 public:
  using Column = std::array<T, kOrder>;

  /// Reads only the part `fill`, and the diagonal only if it is `stored`.
  [[gnu::always_inline]] explicit Triangles(Matrix<const T> a, Fill fill = Fill::full,
                                            Diagonal diagonal = Diagonal::stored) {
#pragma unroll
    for (int j = 0; j < kOrder; ++j) {
      pivots_[j] = Divisor<T>(diagonal == Diagonal::stored ? a.load(j, j) : T(1));
#pragma unroll
      for (int i = 0; i < kOrder; ++i) a_[i][j] = i != j && contains(fill, i, j) ? a.load(i, j) : T(0);
    }
  }

  /// x := the triangle's inverse times x, of which the first `zeros` elements that it meets are zero.
  template <Fill kFill>
  [[gnu::always_inline]] void solve(Diagonal diagonal, Column& x, int zeros = 0) const {
    const auto at = [](int step) { return kFill == Fill::lower ? step : kOrder - 1 - step; };
#pragma unroll
    for (int i = 0; i < kOrder; ++i) {
#pragma unroll
      for (int j = 0; j < i; ++j) {
        if (j >= zeros) x[at(i)] -= a_[at(i)][at(j)] * x[at(j)];
      }
      if (i >= zeros && diagonal == Diagonal::stored) x[at(i)] = pivots_[at(i)].divide(x[at(i)]);
    }
  }

  [[gnu::always_inline]] static void for_each(const auto& visit) {
#pragma unroll
    for (int i = 0; i < kOrder; ++i) visit(i);
  }
  [[gnu::always_inline]] static Column unit(int k) {
    Column x;
    for_each([&](int i) { x[i] = T(i == k ? 1 : 0); });
    return x;
  }

  /// For each row of P A, that of A.
  [[gnu::always_inline]] static std::array<int, kOrder> rows_of(Pivots pivots, Index b) {
    std::array<int, kOrder> rows;
    for_each([&](int i) { rows[i] = i; });
    if (!pivots) return rows;
    for_each([&](int i) {
      const Index other = pivots.get(b, i);
      std::swap(rows[i], rows[other >= 0 && other < kOrder ? other : i]);
    });
    return rows;
  }

 private:
  T a_[kOrder][kOrder];
  Divisor<T> pivots_[kOrder];
};

/// Sets `infos`, and says whether the diagonal has no zero.
template <class T>
[[gnu::always_inline]] inline bool is_regular(Matrix<const T> a, Index order, Infos infos, Index b) {
  infos.clear(b);
  for (Index j = 0; j < order; ++j) {
    if (a(j, j) == T(0)) return infos.set(b, j), false;
  }
  return true;
}

template <class T>
constexpr int kMostSolved = kIsComplex<T> ? tuning::cpu::kPlainComplexOrder : tuning::cpu::kPlainRealOrder;
/// An inverse has enough columns to gain from vectors sooner.
template <class T>
constexpr int kMostInverted = kMostSolved<T> - 2;

/// Calls work.operator()<the order>(b) for each problem, unless the order is over kOrder.
template <int kOrder, class T>
bool for_tiny_order(const Device& device, Matrices<T> results, const auto& work) {
  if constexpr (kOrder > 1) {
    if (results.rows < kOrder) return for_tiny_order<kOrder - 1>(device, results, work);
  }
  if (results.rows > kOrder) return false;
  if (device.only_measures()) return true;
  const double cycles = results.count * (results.cols + 2.0) * (kOrder * kOrder + 8) * (kIsComplex<T> ? 2 : 0.5);
  run_ranges(threads_for(cycles, library::worker_count()), results.count, 1, [&](Index first, Index count, int) {
    for (Index b = first; b < first + count; ++b) work.template operator()<kOrder>(b);
  });
  return true;
}

}  // namespace

template <class T>
bool run_tiny(Device device, const Getrs<T>& step) {
  if (step.b.cols > tuning::cpu::kPlainColumns) return false;
  return for_tiny_order<kMostSolved<T>>(device, step.b, [&]<int kOrder>(Index problem) {
    using Own = Triangles<T, kOrder>;
    const Own lu(step.lu[problem]);
    const Matrix<T> b = step.b[problem];
    const auto rows = Own::rows_of(step.pivots, problem);
    const bool transposed = step.transposed;
    for (Index j = 0; j < b.cols; ++j) {
      typename Own::Column x;
      T* const column = &b(0, j);
      Own::for_each([&](int i) { x[i] = column[transposed ? i : rows[i]]; });
      lu.template solve<Fill::lower>(transposed ? Diagonal::stored : Diagonal::unit, x);
      lu.template solve<Fill::upper>(transposed ? Diagonal::unit : Diagonal::stored, x);
      Own::for_each([&](int i) { column[transposed ? rows[i] : i] = x[i]; });
    }
  });
}

// Row by row, which makes X A - I small, as LAPACK does.
template <class T>
bool run_tiny(Device device, const Getri<T>& step) {
  return for_tiny_order<kMostInverted<T>>(device, step.c, [&]<int kOrder>(Index b) {
    using Own = Triangles<T, kOrder>;
    if (!is_regular(step.lu[b], kOrder, step.infos, b)) return;
    const Own lu(step.lu[b].transposed());
    const Matrix<T> c = step.c[b];
    const auto columns = Own::rows_of(step.pivots, b);
#pragma unroll
    for (int i = 0; i < kOrder; ++i) {
      auto x = Own::unit(i);
      lu.template solve<Fill::lower>(Diagonal::stored, x, i);
      lu.template solve<Fill::upper>(Diagonal::unit, x);
      Own::for_each([&](int j) { c(i, columns[j]) = x[j]; });
    }
  });
}

template <class T>
bool run_tiny(Device device, const Trtri<T>& step) {
  return for_tiny_order<kMostInverted<T>>(device, step.a, [&]<int kOrder>(Index b) {
    using Own = Triangles<T, kOrder>;
    const Matrix<T> a = step.a[b];
    const bool is_unit = step.diagonal == Diagonal::unit;
    if (!is_regular<T>(a, is_unit ? 0 : kOrder, step.infos, b)) return;
    const Own l(a, Fill::lower, step.diagonal);
#pragma unroll
    for (int j = 0; j < kOrder; ++j) {
      auto x = Own::unit(j);
      l.template solve<Fill::lower>(Diagonal::stored, x, j);
      Own::for_each([&](int i) {
        if (i >= j + is_unit) a(i, j) = x[i];
      });
    }
  });
}

#define RUKH_INSTANTIATE(T)                        \
  template bool run_tiny(Device, const Getrs<T>&); \
  template bool run_tiny(Device, const Getri<T>&); \
  template bool run_tiny(Device, const Trtri<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
