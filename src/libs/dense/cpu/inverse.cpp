// Inverses of small matrices, each in one go, on a copy X whose columns are padded to whole vectors.
//
// All three parts work from the right, so that the rows of X are independent, and each of its columns is a sum of
// others that stays in registers:
//
//     X := U^-1,    X := X L^-1,    and    X := X X^H in the upper triangle
#include "libs/dense/cpu/copy_matrix.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/pack.hpp"

namespace rukh::linalg::cpu {
namespace {

constexpr int kVectors = 4;
constexpr Index kMostOrder = tuning::cpu::kInvertedWhole;

/// kVectors vectors of each column of X, from row `top` on.
template <class P, class T>
struct Rows {
  T* data;
  Index top, ld;

  /// Column j := finish(its vector, that of the sum of factor(k) times column k, and their first row), for `count`
  /// columns k from `first` on.
  [[gnu::always_inline]] void combine(Index j, Index first, Index count, Index step, const auto& factor,
                                      const auto& finish) const {
    P sums[kVectors], turned[kVectors];
#pragma nounroll
    for (Index k = first; count > 0; --count, k += step) {
      const T own = factor(k);
#pragma unroll
      for (int v = 0; v < kVectors; ++v) {
        const P column = P::load(data + k * ld + v * P::kSize);
        sums[v].parts += real(own) * column.parts;
        if constexpr (kIsComplex<T>) turned[v].parts += own.im * column.parts;
      }
    }
#pragma unroll
    for (int v = 0; v < kVectors; ++v) {
      if constexpr (kIsComplex<T>) sums[v].parts += turned[v].times_i().parts;
      T* const to = data + j * ld + v * P::kSize;
      finish(P::load(to), sums[v], top + v * P::kSize).store(to);
    }
  }
};

template <class T, class Work>
void by_rows(Matrix<T> x, Work work) {
  with_vectors<T>([=]<class P>(P) RUKH_INLINED {
    for (Index top = 0; top < x.rows; top += kVectors * P::kSize)
      work(P(), Rows<P, T>{x.data + top, top, x.col_stride});
  });
}

/// X := U^-1, where X is zero. Returns false, having told `infos`, if U is singular.
template <class T>
bool invert_upper(Matrix<const T> u, Diagonal diagonal, Matrix<T> x, Infos infos, Index b) {
  Divisor<T> pivots[kMostOrder];
  infos.clear(b);
  for (Index j = 0; j < x.rows; ++j) {
    const T pivot = diagonal == Diagonal::unit ? T(1) : u(j, j);
    if (pivot == T(0)) return infos.set(b, j), false;
    pivots[j] = Divisor<T>(pivot);
  }
  by_rows(x, [=, all = &pivots[0]]<class P>(P, auto rows) RUKH_INLINED {
    for (Index j = rows.top; j < x.cols; ++j) {
      rows.combine(
          j, rows.top, j - rows.top, 1, [=](Index k) { return u(k, j); },
          [j, pivot = all[j]](const P&, const P& sum, Index i) RUKH_INLINED {
            return P{(P::unit(j - i).parts - P().after(j - i, sum).parts) * pivot.exact}.times(pivot.rest);
          });
    }
  });
  return true;
}

/// X := X L^-1, for a unit diagonal.
template <class T>
void divide_by_lower(Matrix<const T> l, Matrix<T> x) {
  by_rows(x, [=, n = x.cols]<class P>(P, auto rows) RUKH_INLINED {
    for (Index j = n - 2; j >= 0; --j) {
      rows.combine(
          j, n - 1, n - 1 - j, -1, [=](Index k) { return l(k, j); },
          [](const P& own, const P& sum, Index) RUKH_INLINED { return P{own.parts - sum.parts}; });
    }
  });
}

/// The lower triangle of A := the transpose of X X^H, for an upper triangular X, which is destroyed.
template <class T>
void store_square(Matrix<T> x, Matrix<T> a) {
  by_rows(x, [=, n = x.cols]<class P>(P, auto rows) RUKH_INLINED {
    for (Index j = rows.top; j < n; ++j) {
      rows.combine(
          j, j, n - j, 1, [=](Index k) { return conj(x(j, k)); },
          [](const P&, const P& sum, Index) RUKH_INLINED { return sum; });
    }
  });
  for (Index j = 0; kIsComplex<T> && j < x.cols; ++j) x(j, j) = real(x(j, j));
  copy_part<T>(x.transposed(), a, Fill::lower);
}

/// Calls work(b, X) for each problem, with an X of zeros.
template <class T, class Work>
bool in_one_go(const Device& device, Matrices<T> a, const Work& work) {
  const Index n = a.rows;
  if (n > kMostOrder) return false;
  if (device.only_measures()) return true;
  run_batch(a.count, n * (60.0 + n * n * sizeof(T) / 64.0), [&](Index b, Workers /*workers*/) {
    Scratch scratch;
    work(b, take_padded<T>(scratch, n, n, kVectors));
  });
  return true;
}

}  // namespace

// The transpose of a lower triangle is an upper one.
template <class T>
bool run_inverse(Device device, const Trtri<T>& step) {
  if (step.a.rows <= tuning::cpu::kInvertedInLanesTo && run_in_lanes(device, step)) return true;
  return in_one_go(device, step.a, [&](Index b, Matrix<T> x) {
    const Matrix<T> u = step.a[b].transposed();
    if (!invert_upper<T>(u, step.diagonal, x, step.infos, b)) return;
    const Index unit = step.diagonal == Diagonal::unit, order = u.rows - unit;
    copy_part<T>(x.block(0, unit, order, order), u.block(0, unit, order, order), Fill::upper);
  });
}

template <class T>
bool run_inverse(Device device, const Potri<T>& step) {
  return in_one_go(device, step.a, [&](Index b, Matrix<T> x) {
    if (invert_upper<T>(step.a[b].transposed(), Diagonal::stored, x, step.infos, b)) store_square(x, step.a[b]);
  });
}

template <class T>
bool run_inverse(Device device, const Lauum<T>& step) {
  return in_one_go(device, step.a, [&](Index b, Matrix<T> x) {
    copy_part<T>(step.a[b].transposed(), x, Fill::upper);
    store_square(x, step.a[b]);
  });
}

template <class T>
bool run_inverse(Device device, const Getri<T>& step) {
  if (step.c.rows <= tuning::cpu::kInvertedInLanesTo && run_in_lanes(device, step)) return true;
  return in_one_go(device, step.c, [&](Index b, Matrix<T> x) {
    if (!invert_upper(step.lu[b], Diagonal::stored, x, step.infos, b)) return;
    divide_by_lower(step.lu[b], x);
    const Index n = x.rows;
    const T* columns[kMostOrder];
    for (Index j = 0; j < n; ++j) columns[j] = &x(0, j);
    for (Index j = n - 1; step.pivots && j >= 0; --j) {
      if (const Index other = step.pivots.get(b, j); other >= 0 && other < n) std::swap(columns[j], columns[other]);
    }
    const Matrix<T> c = step.c[b];
    for (Index j = 0; j < n; ++j) std::copy_n(columns[j], n, &c(0, j));
  });
}

#define RUKH_INSTANTIATE(T)                           \
  template bool run_inverse(Device, const Trtri<T>&); \
  template bool run_inverse(Device, const Potri<T>&); \
  template bool run_inverse(Device, const Lauum<T>&); \
  template bool run_inverse(Device, const Getri<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
