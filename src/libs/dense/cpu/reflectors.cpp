// Householder reflectors on the CPU, for operands that are too small or too narrow to repay gemm.
//
// Four real reflectors make a block I - V M V^T, which is applied to three columns at a time: twelve dot products in
// registers, and then an update with as many multiply-adds for each load. A complex reflector is two real ones, with
// the vectors v and i v, on the parts of a column. So one kernel serves both.
#include <cstring>
#include <memory>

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

/// The reflectors of a plain V, which are applied from the first to the last if `adjoint`.
template <class T>
class Sequence {
 public:
  static constexpr Index kParts = kIsComplex<T> ? 2 : 1, kPerBlock = 4 / kParts;

  Sequence(Matrix<T> v, Vector<T> tau, bool adjoint, bool onto_identity = false)
      : v_(v), tau_(tau), adjoint_(adjoint), onto_identity_(onto_identity), blocks_(ceil_div(tau.size, kPerBlock)) {}

  /// About how long so many reflectors take on C.
  static double cycles(Index reflectors, Index rows, Index cols) {
    return static_cast<double>(reflectors) * kParts * rows * cols * sizeof(T) / 32;
  }

  void apply(Matrix<T> c, int threads) const {
    if (c.rows * Index{sizeof(T)} <= kTallReflectorBytes) return apply_by_runs(c, threads);
    for (Index step = 0; step < blocks_; ++step) {
      const Index first = first_of(step), skipped = onto_identity_ ? std::min(first, c.cols) : 0;
      apply_by_stretches(first, c.block(first, skipped, c.rows - first, c.cols - skipped), threads);
    }
  }

 private:
  using R = Real<T>;
  using Dots = R[4];

  static R* parts_of(T& element) { return reinterpret_cast<R*>(&element); }
  /// An odd number of cache lines keeps the columns out of each other's way.
  static Index leading_dimension(Index rows) {
    constexpr Index kLine = kCacheLine / sizeof(T);
    return (ceil_div(rows, kLine) | 1) * kLine;
  }

  /// The first reflector of the block that is applied in this step.
  Index first_of(Index step) const { return (adjoint_ ? step : blocks_ - 1 - step) * kPerBlock; }
  Index count_from(Index first) const { return std::min(kPerBlock, tau_.size - first); }

  /// So many rows of a block's V, from `top` on. If they must be copied, each column ends with a cache line of `room`.
  RealBlock<R> rows_of(Index first, Index top, Index rows, T* room) const {
    const Matrix<T> stored = v_.block(first + top, first, rows, count_from(first));
    if (top > 0 && stored.cols == 4) return {parts_of(*stored.data), rows, stored.col_stride, {}};
    const Index ld = leading_dimension(rows);
    const Matrix<T> own{room + ld - rows, rows, 4, 1, ld};
    for (Index k = 0; k < kPerBlock; ++k) {
      T* const column = &own(0, k * kParts);
      const Index zeros = k >= stored.cols ? rows : top > 0 ? 0 : k + 1;
      std::fill_n(column, zeros, T(0));
      if (k < stored.cols) std::copy_n(&stored(0, k) + zeros, rows - zeros, column + zeros);
      if (k < stored.cols && top == 0) column[k] = T(1);
      if constexpr (kIsComplex<T>) Team::scale(rows, T(0, 1), column, column + ld);
    }
    return {parts_of(*own.data), rows * kParts, ld * kParts, {}};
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
        const Index k = adjoint_ ? step : count - 1 - step;
        for (Index l = adjoint_ ? 0 : k + 1; l < (adjoint_ ? k : count); ++l) amounts[k] -= overlap(k, l) * amounts[l];
        amounts[k] *= adjoint_ ? conj(tau_[first + k]) : tau_[first + k];
      }
      std::copy_n(parts_of(amounts[0]), 4, m[j]);
    }
  }

  /// A run of blocks stays in the second-level cache, while a slab of C goes through them in the first.
  void apply_by_runs(Matrix<T> c, int threads) const {
    const Index size = 4 * leading_dimension(c.rows), bytes = size * sizeof(T), ldc = c.col_stride * kParts;
    const Index run = c.cols <= kColumns ? 1 : std::clamp<Index>(kReflectorRunBytes / bytes, 1, blocks_);
    const Index slab = std::clamp<Index>(4 * kReflectedSlabBytes / bytes / kColumns * kColumns, kColumns, kMostSlab);
    Scratch scratch;
    T* const room = scratch.take<T>(run * size);
    RealBlock<R>* const blocks = scratch.take<RealBlock<R>>(run);
    for (Index done = 0; done < blocks_; done += run) {
      const Index count = std::min(run, blocks_ - done);
      for (Index k = 0; k < count; ++k) {
        const Index first = first_of(done + k);
        Dots gram[kPerBlock];
        blocks[k] = rows_of(first, 0, c.rows - first, room + k * size);
        find_gram(blocks[k], gram), find_m(first, gram, blocks[k].m);
      }
      const auto reflect = [&](Index begin, Index cols, int) {
        for (Index j = begin; j < begin + cols; j += slab) {
          for (Index k = 0; k < count; ++k) {
            const Index first = first_of(done + k), left = onto_identity_ ? std::max(j, first) : j;
            const Index width = std::min(j + slab, begin + cols) - left;
            if (width <= 0) continue;
            Dots dots[kMostSlab];
            blocks[k].multiply(parts_of(c(first, left)), ldc, width, dots);
            blocks[k].subtract(parts_of(c(first, left)), ldc, width, dots);
          }
        }
      };
      run_ranges(threads_for(cycles(count * kPerBlock, c.rows, c.cols), threads), c.cols, kColumns, reflect);
    }
  }

  /// One block on a tall C. A stretch of V stays in the first-level cache for all columns, and threads share the rows.
  void apply_by_stretches(Index first, Matrix<T> c, int threads) const {
    constexpr Index kStretch = kReflectorStretchBytes / sizeof(T);
    const Cut parts(c.rows, ceil_div(c.rows, kReflectorParts), kStretch);
    const Index ldc = c.col_stride * kParts, all = c.cols + kPerBlock;
    const auto for_each_stretch = [&](const auto& visit) {
      run_jobs(threads, parts.pieces, [&](Index part, int) {
        Scratch scratch;
        T* const room = scratch.take<T>(4 * leading_dimension(kStretch));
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
        block.multiply(parts_of(c(top, j)), ldc, width, dots), add(dots, width, &sums[part * all + j]);
      }
    });
    for (Index part = 1; part < parts.pieces; ++part) add(&sums[part * all], all, &sums[0]);
    Dots m[4];
    find_m(first, &sums[c.cols], m);
    for_each_stretch([&](Index /*part*/, Index top, RealBlock<R> block) {
      std::memcpy(block.m, m, sizeof m);
      for (Index j = 0; j < c.cols; j += kMostSlab)
        block.subtract(parts_of(c(top, j)), ldc, std::min(kMostSlab, c.cols - j), &sums[j]);
    });
  }

  Matrix<T> v_;
  Vector<T> tau_;
  bool adjoint_, onto_identity_;
  Index blocks_;
};

}  // namespace

template <class T>
bool run_apply_reflectors(Device /*device*/, const ApplyReflectors<T>& step) {
  const auto& [v, tau, adjoint, c, is_identity] = step;
  if (c.cols < kColumns || tau.size * c.cols < kLeastReflections) return false;
  run_batch(c.count, Sequence<T>::cycles(tau.size, c.rows, c.cols), [&](Index b, Workers workers) {
    Sequence<T>(v[b], tau[b], adjoint, is_identity).apply(c[b], workers.threads);
  });
  return true;
}

template <class T>
bool run_qr_panel(Device device, const QrPanel<T>& step) {
  if constexpr (!kIsComplex<T>) {
    if (run_in_lanes(device, step)) return true;
  }
  constexpr Index kWidth = Sequence<T>::kPerBlock;
  const auto& [a, tau] = step;
  if (a.cols < 2 * kWidth + kColumns) return false;
  run_batch(a.count, Sequence<T>::cycles(tau.size, a.rows, a.cols), [&](Index b, Workers workers) {
    for (Index j = 0; j < tau.size; j += kWidth) {
      const Index cols = std::min(kWidth, tau.size - j);
      const QrPanel<T> narrow{a.block(j, j, a.rows - j, cols), tau.segment(j, cols)};
      narrow(Team(workers.threads), b);
      if (j + cols == a.cols) break;
      Sequence<T>(narrow.as[b], narrow.taus[b], true)
          .apply(a[b].block(j, j + cols, a.rows - j, a.cols - j - cols), workers.threads);
    }
  });
  return true;
}

#define RUKH_INSTANTIATE(T)                                              \
  template bool run_apply_reflectors(Device, const ApplyReflectors<T>&); \
  template bool run_qr_panel(Device, const QrPanel<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
