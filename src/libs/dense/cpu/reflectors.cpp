// Chooses the direction in which the lanes run for Householder reflectors, and has them run down the columns of C.
//
// Four real reflectors make a block I - V M V^T, which is applied to three columns at a time: twelve dot products in
// registers, and then an update with as many multiply-adds for each load. A complex reflector is two real ones, with
// the vectors v and i v, on the parts of a column. So one kernel serves both.
#include "libs/dense/cpu/reflectors.hpp"

#include <cstring>
#include <memory>

#include "libs/dense/cpu/copy_matrix.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/pack.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

constexpr Index kColumns = 3, kMostSlab = 8 * kColumns;

template <class R>
struct RealBlock {
  const R* v;  ///< four columns, with their ones and zeros
  Index length, ld;
  R m[4][4];  ///< by columns

  /// dots[k] := V^T (column k of C)
  template <class P, int kCount>
  [[gnu::always_inline]] void multiply(const R* c, Index ldc, R (*dots)[4]) const {
    P sums[kCount][4];
    cover<P>(length, [&, c, ldc, v = v, ld = ld](Index i, Index count) RUKH_INLINED {
      P in[kCount];
#pragma unroll
      for (int k = 0; k < kCount; ++k) in[k] = P::load(c + k * ldc + i, count);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const P own = P::load(v + j * ld + i, count);
#pragma unroll
        for (int k = 0; k < kCount; ++k) sums[k][j].parts += own.parts * in[k].parts;
      }
    });
#pragma unroll
    for (int k = 0; k < kCount; ++k) sums_of_parts(sums[k]).store(dots[k]);
  }

  /// Column k of C += V amounts[k]
  template <class P, int kCount>
  [[gnu::always_inline]] void add(R* c, Index ldc, const R (*amounts)[4]) const {
    R factors[kCount][4];
    __builtin_memcpy(factors, amounts, sizeof factors);
    cover<P>(length, [&, c, ldc, v = v, ld = ld](Index i, Index count) RUKH_INLINED {
      P out[kCount];
#pragma unroll
      for (int k = 0; k < kCount; ++k) out[k] = P::load(c + k * ldc + i, count);
#pragma unroll
      for (int j = 0; j < 4; ++j) {
        const P own = P::load(v + j * ld + i, count);
#pragma unroll
        for (int k = 0; k < kCount; ++k) out[k].add(factors[k][j], own);
      }
#pragma unroll
      for (int k = 0; k < kCount; ++k) out[k].store(c + k * ldc + i, count);
    });
  }

  /// The same for up to kMostSlab columns. A column's bits do not depend on the others.
  void multiply(const R* c, Index ldc, Index cols, R (*dots)[4]) const {
    with_vectors<R>([&, c, ldc, cols, dots]<class P>(P) RUKH_INLINED {
      Index k = 0;
      for (; k + kColumns <= cols; k += kColumns) multiply<P, kColumns>(c + k * ldc, ldc, dots + k);
      for (; k < cols; ++k) multiply<P, 1>(c + k * ldc, ldc, dots + k);
    });
  }

  /// Column k of C -= V M dots[k]
  void subtract(R* c, Index ldc, Index cols, const R (*dots)[4]) const {
    with_vectors<R>([&, c, ldc, cols, dots]<class P>(P) RUKH_INLINED {
      R amounts[kMostSlab][4];
      for (Index k = 0; k < cols; ++k) {
        Quad<R> sum;
#pragma unroll
        for (int j = 0; j < 4; ++j) sum.add(-dots[k][j], Quad<R>::load(m[j]));
        sum.store(amounts[k]);
      }
      Index k = 0;
      for (; k + kColumns <= cols; k += kColumns) add<P, kColumns>(c + k * ldc, ldc, amounts + k);
      for (; k < cols; ++k) add<P, 1>(c + k * ldc, ldc, amounts + k);
    });
  }
};

/// For a C whose columns are contiguous, in this direction.
template <class T>
class Downwards : Sequence<T> {
 public:
  Downwards(const Sequence<T>& sequence, Index direction, bool onto_identity)
      : Sequence<T>(sequence), direction_(direction), onto_identity_(onto_identity) {}

  void apply(Matrix<T> c, int threads) const {
    if (c.rows * Index{sizeof(T)} <= kTallReflectorBytes) return apply_by_runs(c, threads);
    for (Index step = 0; step < blocks(); ++step) {
      const Index first = first_of(step), skipped = onto_identity_ ? std::min(first, c.cols) : 0;
      apply_by_stretches(first, c.block(first, skipped, c.rows - first, c.cols - skipped), threads);
    }
  }

 private:
  using R = Real<T>;
  using Dots = R[4];
  using Base = Sequence<T>;
  using Base::kParts, Base::kPerBlock, Base::ascending, Base::blocks, Base::first_of, Base::count_from, Base::cycles;

  static R* parts_of(T& element) { return reinterpret_cast<R*>(&element); }
  static R* parts_of(Matrix<T> c, Index top, Index rows, Index j) {
    return parts_of(*lowest_of(c.block(top, 0, rows, c.cols), j));
  }

  /// So many rows of a block's V, from `top` on. If they must be copied, each column ends with a cache line of `room`.
  RealBlock<R> rows_of(Index first, Index top, Index rows, T* room) const {
    const Matrix<T> stored = this->v.block(first + top, first, rows, count_from(first));
    const bool is_alike = stored.row_stride == direction_ && !stored.conjugate;
    if (is_alike && top > 0 && stored.cols == 4) return {parts_of(*lowest_of(stored, 0)), rows, stored.col_stride, {}};
    const Index ld = leading_dimension<T>(rows);
    const Matrix<T> own{room + ld - (direction_ > 0 ? rows : 1), rows, stored.cols, direction_, ld * kParts};
    if (!is_alike) copy_part<T>(stored, own, Fill::full);
    for (Index k = 0; k < kPerBlock; ++k) {
      T* const column = lowest_of(own, k);
      if (k >= stored.cols) std::fill_n(column, rows, T(0));
      if (k < stored.cols && is_alike) std::copy_n(lowest_of(stored, k), rows, column);
      for (Index i = 0; top == 0 && k < stored.cols && i <= k; ++i) own(i, k) = T(i == k ? 1 : 0);
      if constexpr (kIsComplex<T>) Team::scale(rows, T(0, 1), column, column + ld);
    }
    return {parts_of(*lowest_of(own, 0)), rows * kParts, ld * kParts, {}};
  }

  static void find_gram(const RealBlock<R>& block, Dots* gram) {
    block.multiply(block.v, block.ld * kParts, kPerBlock - 1, gram);
  }

  /// M is what the reflectors, one after the other, make of their dot products with a column.
  void find_m(Index first, const Dots* gram, Dots* m) const {
    const Index count = count_from(first);
    const auto overlap = [&](Index k, Index l) {
      return k > l ? reinterpret_cast<const T*>(gram[l])[k] : conj(reinterpret_cast<const T*>(gram[k])[l]);
    };
    for (Index j = 0; j < 4; ++j) {
      T amounts[kPerBlock] = {};
      parts_of(amounts[0])[j] = 1;
      for (Index step = 0; step < count; ++step) {
        const Index k = ascending ? step : count - 1 - step;
        for (Index l = ascending ? 0 : k + 1; l < (ascending ? k : count); ++l)
          amounts[k] -= overlap(k, l) * amounts[l];
        amounts[k] *= this->scalar(first + k);
      }
      std::copy_n(parts_of(amounts[0]), 4, m[j]);
    }
  }

  /// A run of blocks stays in the second-level cache, while a slab of C goes through them in the first.
  void apply_by_runs(Matrix<T> c, int threads) const {
    const Index size = 4 * leading_dimension<T>(c.rows), bytes = size * sizeof(T), ldc = c.col_stride * kParts;
    const Index run = c.cols <= kColumns ? 1 : std::clamp<Index>(kReflectorRunBytes / bytes, 1, blocks());
    const Index slab = std::clamp<Index>(4 * kReflectedSlabBytes / bytes / kColumns * kColumns, kColumns, kMostSlab);
    Scratch scratch;
    T* const room = scratch.take<T>(run * size);
    RealBlock<R>* const ready = scratch.take<RealBlock<R>>(run);
    for (Index done = 0; done < blocks(); done += run) {
      const Index count = std::min(run, blocks() - done);
      for (Index k = 0; k < count; ++k) {
        const Index first = first_of(done + k);
        Dots gram[kPerBlock];
        ready[k] = rows_of(first, 0, c.rows - first, room + k * size);
        find_gram(ready[k], gram), find_m(first, gram, ready[k].m);
      }
      const auto reflect_slabs = [&](Index begin, Index cols, int) {
        for (Index j = begin; j < begin + cols; j += slab) {
          for (Index k = 0; k < count; ++k) {
            const Index first = first_of(done + k), left = onto_identity_ ? std::max(j, first) : j;
            const Index width = std::min(j + slab, begin + cols) - left;
            if (width <= 0) continue;
            Dots dots[kMostSlab];
            ready[k].multiply(parts_of(c, first, c.rows - first, left), ldc, width, dots);
            ready[k].subtract(parts_of(c, first, c.rows - first, left), ldc, width, dots);
          }
        }
      };
      run_ranges(threads_for(cycles(count * kPerBlock, c.rows, c.cols), threads), c.cols, kColumns, reflect_slabs);
    }
  }

  /// One block on a tall C. A stretch of V stays in the first-level cache for all columns, and threads share the rows.
  void apply_by_stretches(Index first, Matrix<T> c, int threads) const {
    constexpr Index kStretch = kReflectorStretchBytes / sizeof(T);
    const Cut parts(c.rows, ceil_div(c.rows, kReflectorParts), kStretch);
    const Index ldc = c.col_stride * kParts, all = c.cols + kPerBlock;
    const auto for_each_stretch = [&](const auto& visit) {
      run_each(threads, parts.pieces, [&](Index part, int) {
        Scratch scratch;
        T* const room = scratch.take<T>(4 * leading_dimension<T>(kStretch));
        for (Index top = parts.first(part), end = top + parts.length_of(part); top < end; top += kStretch)
          visit(part, top, rows_of(first, top, std::min(kStretch, end - top), room));
      });
    };
    const auto sums = std::make_unique<Dots[]>(parts.pieces * all);  // each part's for C, and then for V
    const auto add = [](const Dots* terms, Index count, Dots* to) {
      for (Index k = 0; k < count; ++k) std::ranges::transform(to[k], terms[k], to[k], std::plus());
    };
    for_each_stretch([&](Index part, Index top, const RealBlock<R>& block) {
      Dots dots[kMostSlab];
      find_gram(block, dots), add(dots, kPerBlock - 1, &sums[part * all + c.cols]);
      for (Index j = 0; j < c.cols; j += kMostSlab) {
        const Index width = std::min(kMostSlab, c.cols - j);
        block.multiply(parts_of(c, top, block.length / kParts, j), ldc, width, dots),
            add(dots, width, &sums[part * all + j]);
      }
    });
    for (Index part = 1; part < parts.pieces; ++part) add(&sums[part * all], all, &sums[0]);
    Dots m[4];
    find_m(first, &sums[c.cols], m);
    for_each_stretch([&](Index /*part*/, Index top, RealBlock<R> block) {
      std::memcpy(block.m, m, sizeof m);
      for (Index j = 0; j < c.cols; j += kMostSlab)
        block.subtract(parts_of(c, top, block.length / kParts, j), ldc, std::min(kMostSlab, c.cols - j), &sums[j]);
    });
  }

  Index direction_;
  bool onto_identity_;
};

/// One reflector and one column at a time. Below their first rows, dot(v, y) is v^H y, and add(a, v, y) adds a v to y.
template <class T, class Dot, class Add>
void reflect_singly(const Sequence<T>& sequence, Matrix<T> c, Dot dot, Add add) {
  for (Index step = 0; step < sequence.tau.size; ++step) {
    const Index k = sequence.ascending ? step : sequence.tau.size - 1 - step, rows = c.rows - k - 1;
    const T tau = sequence.scalar(k);
    const Matrix<T> v = sequence.v.block(k + 1, k, rows, 1);
    for (Index j = 0; j < c.cols && tau != T(0); ++j) {
      const Matrix<T> y = c.block(k + 1, j, rows, 1);
      const T amount = -tau * (c(k, j) + dot(v, y));
      c(k, j) += amount;
      add(amount, v, y);
    }
  }
}

template <class T>
void reflect_plainly(const Sequence<T>& sequence, Matrix<T> c) {
  reflect_singly(
      sequence, c,
      [](Matrix<T> v, Matrix<T> y) {
        T sum = 0;
#pragma clang loop vectorize(disable) unroll(disable)
        for (Index i = 0; i < v.rows; ++i) sum += conj(v.load(i, 0)) * y(i, 0);
        return sum;
      },
      [](T amount, Matrix<T> v, Matrix<T> y) {
#pragma clang loop vectorize(disable) unroll(disable)
        for (Index i = 0; i < v.rows; ++i) y(i, 0) += amount * v.load(i, 0);
      });
}

/// A reflector of order 1 is a number.
template <class T>
void scale_row(T factor, Matrix<T> c, int threads) {
  if (factor == T(1)) return;
  const Index span = c.cols * std::min<Index>(std::abs(c.col_stride) * sizeof(T), kCacheLine);
  run_ranges(span > tuning::kUnsharedPassBytes ? threads : 1, c.cols, kVectorGrainBytes / sizeof(T),
             [&](Index first, Index cols, int) {
               const Matrix<T> own = c.block(0, first, 1, cols).transposed();
               if (std::abs(own.row_stride) == 1)
                 return Team::scale(cols, factor, lowest_of(own, 0), lowest_of(own, 0));
               for (Index i = 0; i < cols; ++i) own(i, 0) *= factor;
             });
}

/// For a V whose columns run as those of C do.
template <class T>
void reflect_by_vectors(const Sequence<T>& sequence, Matrix<T> c, int threads) {
  threads = threads_for(2 * Sequence<T>::cycles(sequence.tau.size, c.rows, c.cols), threads);
  run_ranges(threads, c.cols, 1, [&](Index first, Index cols, int) {
    reflect_singly(
        sequence, c.block(0, first, c.rows, cols),
        [](Matrix<T> v, Matrix<T> y) { return Team::dot<T>(v.rows, lowest_of(v, 0), lowest_of(y, 0)); },
        [](T amount, Matrix<T> v, Matrix<T> y) { Team::axpy<T>(v.rows, amount, lowest_of(v, 0), lowest_of(y, 0)); });
  });
}

}  // namespace

template <class T>
void reflect(const Sequence<T>& sequence, Matrix<T> c, int threads, bool onto_identity) {
  const Index count = sequence.tau.size, height = c.rows * sizeof(T), width = c.cols * sizeof(T);
  if (Sequence<T>::kParts * count * c.rows * c.cols <= kPlainReflections) return reflect_plainly(sequence, c);
  if (c.rows == 1) return scale_row(T(1) - sequence.scalar(0), c, threads);
  const bool is_short = count >= kTransposingReflectors ? c.rows <= kShortColumnRows && width >= kShortColumnBytes / 2
                                                        : height <= kShortColumnBytes && width >= kShortColumnBytes;
  if (std::abs(c.row_stride) != 1 || is_short) return reflect_across(sequence, c, threads);
  const bool is_few = c.cols < kColumns || count * c.cols < kLeastReflections;
  const bool is_tall = height > kTallReflectorBytes && count >= 3 && !kIsComplex<T>;
  if (is_few && !is_tall && sequence.v.row_stride == c.row_stride && !sequence.v.conjugate)
    return reflect_by_vectors(sequence, c, threads);
  Downwards<T>(sequence, c.row_stride, onto_identity).apply(c, threads);
}

// The conjugate of C takes the conjugates of the reflectors.
template <class T>
void run_apply_reflectors(Device /*device*/, const ApplyReflectors<T>& step) {
  const auto& [v, tau, adjoint, c, is_identity] = step;
  const Matrices<T> vectors = c.conjugate ? v.conjugated() : v, stored = c.conjugate ? c.conjugated() : c;
  const double cycles = Sequence<T>::cycles(tau.size + 2, c.rows, c.cols) + kCyclesToReflect * tau.size;
  run_batch(c.count, cycles, [&](Index b, Workers workers) {
    reflect<T>({vectors[b], tau[b], adjoint, adjoint != c.conjugate}, stored[b], workers.threads, is_identity);
  });
}

#define RUKH_INSTANTIATE(T)                                        \
  template void reflect(const Sequence<T>&, Matrix<T>, int, bool); \
  template void run_apply_reflectors(Device, const ApplyReflectors<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
