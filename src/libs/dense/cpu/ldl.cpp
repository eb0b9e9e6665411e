// The last columns of an indefinite factorisation, on a copy whose columns are padded to whole vectors.
//
// They fit the cache, so each pivot updates them at once. That leaves no column to bring up to date while the next
// pivot waits. Vectors that cross the diagonal are updated whole, and what lies above it is never used.
#include "libs/dense/cpu/copy_matrix.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/pack.hpp"

namespace rukh::linalg::cpu {
namespace {

template <class P, class T>
class LdlRest {
 public:
  using R = Real<T>;

  [[gnu::always_inline]] LdlRest(const LdlPanel<T>& step, Index b, Matrix<T> w) : step_(step), b_(b), w_(w) {}

  /// `begin` is the first of these columns in the whole matrix.
  [[gnu::always_inline]] void factor(Index begin) const {
    for (Index k = 0, width = 0; k < w_.rows; k += width) {
      const Largest<R> below = largest_below(k);
      const Index r = below.key;
      const LdlPivot kind = choose_ldl_pivot(abs1(at(k, k)), below.size, [&]() RUKH_INLINED {
        R beside = largest_below(r).size;
#pragma clang loop vectorize(disable) unroll(disable)
        for (Index j = k; j < r; ++j) beside = std::max(beside, Largest<R>::of(abs1(at(r, j))).size);
        return std::pair(abs1(at(r, r)), beside);
      });
      if (kind == LdlPivot::none) step_.infos.report(b_, step_.position(begin + k));
      width = kind == LdlPivot::both ? 2 : 1;
      const Index pivot = kind == LdlPivot::other || kind == LdlPivot::both ? r : k;
      if (pivot != k + width - 1) swap(k, k + width - 1, pivot);
      step_.record(b_, begin + k, width, begin + pivot);
      width == 1 ? eliminate<1>(k) : eliminate<2>(k);
    }
  }

 private:
  [[gnu::always_inline]] T& at(Index i, Index j) const { return w_.data[i + j * w_.col_stride]; }

  [[gnu::always_inline]] Largest<R> largest_below(Index j) const {
    LargestOf<P> most(step_.mirrored);
    for (Index i = (j + 1) & -P::kSize; i < w_.rows; i += P::kSize) most.add(P::load(&at(i, j)).after(j + 1 - i), i);
    return most.get();
  }

  /// Rows and columns p and q > p, from column k on.
  [[gnu::always_inline]] void swap(Index k, Index p, Index q) const {
    std::swap(at(p, p), at(q, q));
    if (k < p) std::swap(at(p, k), at(q, k));
#pragma clang loop vectorize(disable) unroll(disable)
    for (Index i = p + 1; i < w_.rows; ++i) {
      if (i != q) std::swap(at(i, p), i < q ? at(q, i) : at(i, q));
    }
  }

  /// From the last rows up, so that the columns that a row needs still hold L D in place of L.
  template <int kWidth>
  [[gnu::always_inline]] void eliminate(Index k) const {
    const Index n = w_.rows, first = k + kWidth, ld = w_.col_stride;
    if (first == n) return;
    T* const x = &at(0, k);
    const LdlBlock<T> d = kWidth == 1 ? LdlBlock<T>(x[k]) : LdlBlock<T>(x[k], x[k + 1], x[k + 1 + ld]);
    for (Index i = (n - 1) & -P::kSize; i + P::kSize > first; i -= P::kSize) {
      P given[kWidth], l[kWidth], turned[kWidth];
#pragma unroll
      for (int c = 0; c < kWidth; ++c) given[c] = P::load(x + i + c * ld);
#pragma unroll
      for (int c = 0; c < kWidth; ++c) {
        P own = given[c].after(first - i);
        if constexpr (kWidth == 2) own = P{own.times(c == 0 ? d.q : d.p).parts - given[1 - c].after(first - i).parts};
        l[c] = P{own.parts * d.divisor.exact}.times(d.divisor.rest);
        if constexpr (kWidth == 2) l[c] = l[c].times(d.scale);
        if constexpr (kIsComplex<T>) turned[c] = l[c].times_i();
      }
      T* to = &at(i, first);
#pragma clang loop vectorize(disable) unroll(disable)
      for (Index j = first, end = std::min(i + P::kSize, n); j < end; ++j, to += ld) {
        P sum = P::load(to);
#pragma unroll
        for (int c = 0; c < kWidth; ++c) {
          sum.parts -= real(x[j + c * ld]) * l[c].parts;
          if constexpr (kIsComplex<T>) sum.parts -= x[j + c * ld].im * turned[c].parts;
        }
        sum.store(to);
      }
#pragma unroll
      for (int c = 0; c < kWidth; ++c) l[c].after(first - i, given[c]).store(x + i + c * ld);
    }
  }

  const LdlPanel<T>& step_;
  Index b_;
  Matrix<T> w_;
};

}  // namespace

template <class T>
bool run_ldl_rest(Device device, const LdlPanel<T>& step) {
  const Index n = step.as.rows, size = n - step.begin;
  if (step.end < n || size > tuning::kLdlRest(device)) return false;
  run_batch(step.as.count, size * (200.0 + size * size * sizeof(T) / 192.0), [&](Index b, Workers /*workers*/) {
    const Index begin = step.begin == 0 ? 0 : step.done[b][0];
    if (step.begin == 0) step.infos.clear(b);
    const Matrix<T> a = trailing(step.as[b], begin);
    Scratch scratch;
    const Matrix<T> w = take_padded<T>(scratch, a.rows, a.rows);
    copy_part<T>(a, w, Fill::lower);
    with_vectors<T>([&]<class P>(P) RUKH_INLINED { LdlRest<P, T>(step, b, w).factor(begin); });
    copy_part<T>(w, a, Fill::lower);
    step.done[b][0] = n;
  });
  return true;
}

#define RUKH_INSTANTIATE(T) template bool run_ldl_rest(Device, const LdlPanel<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
