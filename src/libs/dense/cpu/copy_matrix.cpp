// Copy on the CPU. It goes through runs of elements that are all treated alike, so that no loop has a branch.
#include "libs/dense/cpu/copy_matrix.hpp"

#include <cstring>

#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/kernels.hpp"
#include "libs/dense/cpu/pack.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

/// The elements (i, j) of some columns with least <= i - j <= most.
struct Region {
  Index first, end, least, most;

  static Region of(Fill fill, Index first, Index end, Index gap = 0) {
    constexpr Index kFar = tuning::kNever / 2;
    return {first, end, fill == Fill::lower ? gap : -kFar, fill == Fill::upper ? -gap : kFar};
  }
  /// Calls run(i, j, count) for each column's elements among the rows from `top` to `bottom`.
  template <class Run>
  [[gnu::always_inline]] void for_each_run(Index top, Index bottom, Run run) const {
    for (Index j = first; j < end; ++j) {
      const Index i = std::max(top, j + least), count = std::min(bottom, j + most + 1) - i;
      if (count > 0) run(i, j, count);
    }
  }
};

/// For columns that are contiguous in both, in either direction. A run's last vector may overlap the one before it.
template <class T>
void copy_contiguous(Matrix<const T> from, Matrix<T> to, Region region) {
  with_vectors<T>([=]<class P>(P) RUKH_INLINED {
    const bool turns = from.row_stride != to.row_stride, conjugates = kIsComplex<T> && from.conjugate;
    region.for_each_run(0, to.rows, [&](Index i, Index j, Index count) RUKH_INLINED {
      const T* const in = &from(from.row_stride > 0 ? i : i + count - 1, j);
      T* const out = &to(to.row_stride > 0 ? i : i + count - 1, j);
      if (count < P::kSize) {
#pragma clang loop vectorize(disable) unroll(disable)
        for (Index k = i; k < i + count; ++k) to(k, j) = from.load(k, j);
        return;
      }
      if (!turns && !conjugates && count * Index{sizeof(T)} >= kLongRunBytes)
        return void(std::memmove(out, in, count * sizeof(T)));
      const Index last = count - P::kSize;
      const auto load = [&](Index k) RUKH_INLINED {
        const P own = turns ? P::load(in + last - k).reversed() : P::load(in + k);
        return conjugates ? own.conjugated() : own;
      };
      const P end = load(last);
#pragma nounroll
      for (Index k = 0; k < last; k += P::kSize) load(k).store(out + k);
      end.store(out + last);
    });
  });
}

/// For any strides, and for a region that is too small to repay a choice of loops.
template <class T>
[[gnu::always_inline]] inline void copy_plainly(Matrix<const T> from, Matrix<T> to, Region region, Index top,
                                                Index bottom) {
  region.for_each_run(top, bottom, [=](Index first, Index j, Index count) RUKH_INLINED {
#pragma clang loop vectorize(disable) unroll(disable)
    for (Index i = first; i < first + count; ++i) to(i, j) = from.load(i, j);
  });
}

/// to := from, whose rows are contiguous, where the columns of `to` are. Either may run backwards.
template <class T>
void transpose_tile(Matrix<const T> from, Matrix<T> to) {
  if (to.row_stride < 0) {
    from.data = &from(from.rows - 1, 0), from.row_stride *= -1;
    to.data = &to(to.rows - 1, 0), to.row_stride = 1;
  }
  if (from.col_stride < 0) {
    from.data = &from(0, from.cols - 1), from.col_stride = 1;
    to.data = &to(0, to.cols - 1), to.col_stride *= -1;
  }
  kernels<T>().copy(from.data, from.row_stride, 1, to.data, to.col_stride, to.rows, to.cols);
  if (kIsComplex<T> && from.conjugate)
    copy_contiguous<T>({to.data, to.rows, to.cols, 1, to.col_stride, true}, to, Region::of(Fill::full, 0, to.cols));
}

/// The same for a region, by tiles. What the diagonal cuts goes element by element.
template <class T>
void transpose_region(Matrix<const T> from, Matrix<T> to, Region region) {
  const bool is_whole = region.least < -to.cols && region.most > to.rows;
  const Index width = is_whole ? kTransposedRows : kTransposedStrip;
  for (Index j = region.first; j < region.end; j += width) {
    const Region strip{j, std::min(j + width, region.end), region.least, region.most};
    const Index top = std::clamp<Index>(strip.end - 1 + region.least, 0, to.rows), cols = strip.end - j;
    const Index bottom = std::clamp<Index>(j + region.most + 1, top, to.rows);
    for (Index i = top; i < bottom; i += kTransposedRows) {
      const Index rows = std::min(kTransposedRows, bottom - i);
      transpose_tile(from.block(i, j, rows, cols), to.block(i, j, rows, cols));
    }
    if (!is_whole) copy_plainly(from, to, strip, 0, top), copy_plainly(from, to, strip, bottom, to.rows);
  }
}

/// A copy with long strides takes a few rows at a time, whose cache lines it then finds again.
template <class T>
void copy_large(Matrix<const T> from, Matrix<T> to, Region region) {
  if (std::abs(from.col_stride) == 1 && std::abs(from.row_stride) > 1 && std::abs(to.row_stride) == 1 &&
      std::min(to.rows, to.cols) * Index{sizeof(T)} >= kShortestTransposedBytes)
    return transpose_region(from, to, region);
  if (std::abs(from.row_stride) == 1 && std::abs(to.row_stride) == 1) return copy_contiguous(from, to, region);
  const Index height = to.cols == 1 ? to.rows : kTransposedRows;
  for (Index top = 0; top < to.rows; top += height)
    copy_plainly(from, to, region, top, std::min(top + height, to.rows));
}

template <class T>
[[gnu::always_inline]] inline void copy_region(Matrix<const T> from, Matrix<T> to, Region region) {
  to.rows* to.cols <= kPlainCopy ? copy_plainly(from, to, region, 0, to.rows) : copy_large(from, to, region);
}

/// Transposes both views if that makes `to` run down its columns, or if those are too short to matter.
template <class T>
void orient(Matrix<const T>& from, Matrix<T>& to, Fill& fill) {
  const bool is_narrow = std::min(to.rows, to.cols) * Index{sizeof(T)} < kShortestTransposedBytes;
  if (is_narrow ? to.rows < to.cols : std::abs(to.row_stride) > std::abs(to.col_stride))
    from = from.transposed(), to = to.transposed(), fill = flipped(fill);
}

template <class T>
[[gnu::always_inline]] inline void copy_columns(Matrix<const T> from, Matrix<T> to, Shape shape, Index first,
                                                Index end) {
  const bool is_unit = shape.kind == Shape::unit_triangular;
  copy_region(from, to, Region::of(shape.fill, first, end, is_unit));
  if (shape.fill == Fill::full) return;
  for (Index j = first; j < std::min(end, to.rows); ++j) {
    if (is_unit) to(j, j) = T(1);
    if (shape.kind == Shape::hermitian || shape.kind == Shape::hermitian_part) to(j, j) = real(to(j, j));
  }
  const Region other = Region::of(flipped(shape.fill), first, end, 1);
  if (shape.kind >= Shape::triangular) {
    other.for_each_run(0, to.rows, [&](Index i, Index j, Index count) {
      for (Index k = i; k < i + count; ++k) to(k, j) = T(0);
    });
  } else if (shape.kind >= Shape::symmetric) {
    from.conjugate = from.conjugate != (shape.kind == Shape::hermitian);
    copy_region(from.transposed(), to, other);
  }
}

}  // namespace

template <class T>
void copy_part(Matrix<const T> from, Matrix<T> to, Fill fill) {
  if (to.rows * to.cols > kPlainCopy) orient(from, to, fill);
  copy_region(from, to, Region::of(fill, 0, to.cols));
}

template <class T>
bool run_copy(Device /*device*/, const Copy<T>& step) {
  if (step.gate.get() == T(0)) return false;
  const double cycles = static_cast<double>(step.to.rows) * step.to.cols * sizeof(T) / kBytesPerCycle;
  run_batch(step.to.count, cycles + kCyclesToStart, [&](Index b, Workers workers) {
    if (step.skips(b)) return;
    auto [from, to] = step.operands(b);
    Shape shape = step.shape;
    if (to.rows * to.cols <= kPlainCopy) return copy_columns(from, to, shape, 0, to.cols);
    orient(from, to, shape.fill);
    run_ranges(workers.threads, to.cols, kCacheLine / sizeof(T),
               [&](Index first, Index cols, int) { copy_columns(from, to, shape, first, first + cols); });
  });
  return true;
}

template <class T>
bool run_set_diagonal(Device /*device*/, const SetDiagonal<T>& step) {
  const Matrices<T>& a = step.as;
  if (a.row_stride != 1) return false;
  const double cycles = static_cast<double>(a.rows) * a.cols * sizeof(T) / kCachedBytesPerCycle;
  run_batch(a.count, cycles + kCyclesToStart, [&](Index b, Workers workers) {
    run_ranges(workers.threads, a.cols, 1, [x = a[b], value = step.value](Index first, Index cols, int) {
      const Index together = x.col_stride == x.rows ? cols : 1;
      for (Index j = first; j < first + cols; j += together) std::fill_n(&x(0, j), x.rows * together, T(0));
      for (Index j = first; j < std::min(first + cols, x.rows); ++j) x(j, j) = value;
    });
  });
  return true;
}

#define RUKH_INSTANTIATE(T)                                  \
  template void copy_part(Matrix<const T>, Matrix<T>, Fill); \
  template bool run_copy(Device, const Copy<T>&);            \
  template bool run_set_diagonal(Device, const SetDiagonal<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
