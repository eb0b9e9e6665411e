// Copy on the CPU. It goes through runs of elements that are all treated alike, so that no loop has a branch.
#include "libs/dense/cpu/copy_matrix.hpp"

#include <cstring>

#include "libs/dense/cpu/forms.hpp"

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
  void for_each_run(Index top, Index bottom, Run run) const {
    for (Index j = first; j < end; ++j) {
      const Index i = std::max(top, j + least), count = std::min(bottom, j + most + 1) - i;
      if (count > 0) run(i, j, count);
    }
  }
};

template <class T, bool kConjugate>
void copy_run(const T* from, Index from_step, T* to, Index to_step, Index count) {
  if (to_step < 0) from += (count - 1) * from_step, to += (count - 1) * to_step, from_step *= -1, to_step *= -1;
  const auto loop = [=](auto in, auto out) {
    for (Index i = 0; i < count; ++i) to[i * out] = kConjugate ? conj(from[i * in]) : from[i * in];
  };
  constexpr std::integral_constant<Index, 1> kForwards;
  constexpr std::integral_constant<Index, -1> kBackwards;
  if (to_step != 1)
    loop(from_step, to_step);
  else if (from_step == 1 && !kConjugate)
    std::memmove(to, from, count * sizeof(T));
  else
    from_step == -1 ? loop(kBackwards, kForwards) : loop(from_step, kForwards);
}

/// A transposing copy takes a few rows at a time, whose cache lines it then finds again.
template <class T>
void copy_region(Matrix<const T> from, Matrix<T> to, Region region) {
  const auto runs_down = [](auto a) { return a.cols == 1 || std::abs(a.row_stride) <= std::abs(a.col_stride); };
  const Index height = runs_down(from) && runs_down(to) ? to.rows : kTransposedRows;
  for (Index top = 0; top < to.rows; top += height) {
    region.for_each_run(top, std::min(top + height, to.rows), [&](Index i, Index j, Index count) {
      if (kIsComplex<T> && from.conjugate)
        copy_run<T, kIsComplex<T>>(&from(i, j), from.row_stride, &to(i, j), to.row_stride, count);
      else
        copy_run<T, false>(&from(i, j), from.row_stride, &to(i, j), to.row_stride, count);
    });
  }
}

/// Transposes both views if that makes `to` run down its columns, or if those are too short to matter.
template <class T>
void orient(Matrix<const T>& from, Matrix<T>& to, Fill& fill) {
  const bool is_narrow = std::min(to.rows, to.cols) < kShortestCopiedRun;
  if (is_narrow ? to.rows < to.cols : std::abs(to.row_stride) > std::abs(to.col_stride))
    from = from.transposed(), to = to.transposed(), fill = flipped(fill);
}

template <class T>
void copy_columns(Matrix<const T> from, Matrix<T> to, Shape shape, Index first, Index end) {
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
  orient(from, to, fill);
  copy_region(from, to, Region::of(fill, 0, to.cols));
}

template <class T>
bool run_copy(Device /*device*/, const Copy<T>& step) {
  if (std::max(step.to.rows, step.to.cols) < kShortestCopiedRun || step.gate.get() == T(0)) return false;
  const double cycles = static_cast<double>(step.to.rows) * step.to.cols * sizeof(T) / kBytesPerCycle;
  run_batch(step.to.count, cycles, [&](Index b, Workers workers) {
    if (step.skips(b)) return;
    auto [from, to] = step.operands(b);
    Shape shape = step.shape;
    orient(from, to, shape.fill);
    run_ranges(workers.threads, to.cols, kCacheLine / sizeof(T),
               [&](Index first, Index cols, int) { copy_columns(from, to, shape, first, first + cols); });
  });
  return true;
}

#define RUKH_INSTANTIATE(T)                                  \
  template void copy_part(Matrix<const T>, Matrix<T>, Fill); \
  template bool run_copy(Device, const Copy<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
