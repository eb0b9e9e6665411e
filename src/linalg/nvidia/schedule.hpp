// The order in which trsm and LU queue their kernels. Nothing here reads the device's memory or needs a workspace.
#pragma once

#include <algorithm>
#include <limits>

#include "linalg/nvidia/routines.hpp"
#include "linalg/nvidia/side_stream.hpp"
#include "linalg/primitives.hpp"

namespace rukh::linalg::gpu {

template <Tier tier, class T>
class Schedule : public Routines<tier, T> {
  using Kernels = Routines<tier, T>;
  static constexpr Index kSweep = sweep_limit(tier);

 public:
  static void swap_rows(const Queue& queue, Matrices<T> a, Pivots pivots, Index steps, Order order) {
    require_short_columns(a);
    for (Index done = 0; done < steps; done += kSweep) {
      const int count = std::min(kSweep, steps - done);
      const Index first = order == Order::forward ? done : steps - done - count;
      Kernels::sweep(queue, {a, first, count, a.cols, a.cols, pivots, order});
    }
  }

  /// Recursive halving, as in blas/trsm.hpp, down to triangles that one sweep takes.
  static void trsm(const Queue& queue, Gpu* lender, Fill fill, Diagonal diagonal, Scalar<T> alpha, Matrices<const T> a,
                   Matrices<T> b) {
    const Index n = a.rows;
    const bool lower = fill == Fill::lower;
    if (n <= kSweep) {
      // An upper triangle is a lower one with its rows and columns in reverse.
      if (!lower) {
        a = {a.block(n - 1, n - 1, n, n).start, a.count, n, n, -a.row_stride, -a.col_stride, a.conjugate};
        b = {b.row_range(n - 1, n).start, b.count, n, b.cols, -b.row_stride, b.col_stride};
      }
      return Kernels::sweep(queue, {b, 0, static_cast<int>(n), 0, 0, {}, Order::forward, a, diagonal, alpha});
    }
    const Index cut = split_point(n, kSweep);
    const Index i1 = lower ? 0 : cut, n1 = lower ? cut : n - cut;
    const Index i2 = lower ? cut : 0, n2 = n - n1;
    const Matrices<T> b1 = b.row_range(i1, n1), b2 = b.row_range(i2, n2);
    trsm(queue, lender, fill, diagonal, alpha, a.block(i1, i1, n1, n1), b1);
    Kernels::gemm(queue, lender, alpha.gating(T(-1)), a.block(i2, i1, n2, n1), b1, alpha, b2, Fill::full);
    trsm(queue, lender, fill, diagonal, alpha.gating(T(1)), a.block(i2, i2, n2, n2), b2);
  }

  /// Right-looking LU, by blocks within blocks. The whole batch advances together.
  static void getrf(const Queue& queue, SideStream& side, const Factorisation<T>& job) {
    require_short_columns(job.a);
    if (Kernels::factor_small(queue, job)) return;
    const Index steps = std::min(job.a.rows, job.a.cols);
    const Index width = steps >= 4096 ? 256 : 128;
    if (tier == Tier::hopper && steps > 3 * width)
      factor_looking_ahead(queue, side, job, width);
    else
      factor_blocks(queue, job, width);
  }

 private:
  /// Kernels count rows in 32 bits.
  static void require_short_columns(Matrices<T> a) {
    constexpr int kNotSupported = 801;
    if (a.rows > std::numeric_limits<int>::max()) throw DeviceError{kNotSupported};
  }

  /// The `width` columns from the diagonal entry j down.
  static Factorisation<T> panel_at(const Factorisation<T>& job, Index j, Index width) {
    return {job.a.block(j, j, job.a.rows - j, width), job.pivots.trailing(j), job.infos.trailing(j),
            job.clear_infos && j == 0};
  }

  /// Applies the factored panel at j to the columns [0, left) and [begin, end): all get its swaps, and the latter
  /// U12 = L11^-1 A12 and A22 -= L21 U12.
  static void apply(const Queue& queue, const Factorisation<T>& job, Index j, Index width, Index left, Index begin,
                    Index end) {
    const Matrices<T> a = job.a.block(j, 0, job.a.rows - j, end);
    const Matrices<T> l11 = a.block(0, j, width, width), a12 = a.block(0, begin, width, end - begin);
    const Pivots pivots = job.pivots.trailing(j);
    if (!pivots) left = 0;
    if (left == 0 && begin == end) return;

    // The first sweep also solves; a wide panel's other swaps do not touch its rows.
    for (Index first = 0; first < width; first += kSweep) {
      const int count = std::min(kSweep, width - first);
      if (first == 0) {
        Kernels::sweep(queue, {a, 0, count, left, begin, pivots, Order::forward, l11});
      } else if (pivots) {
        Kernels::sweep(queue, {a, first, count, left, begin, pivots, Order::forward});
      }
    }
    if (begin == end) return;
    if (const Index rest = width - kSweep; rest > 0) {
      Kernels::gemm(queue, nullptr, T(-1), l11.block(kSweep, 0, rest, kSweep), a12.row_range(0, kSweep), T(1),
                    a12.row_range(kSweep, rest), Fill::full);
      trsm(queue, nullptr, Fill::lower, Diagonal::unit, T(1), l11.block(kSweep, kSweep, rest, rest),
           a12.row_range(kSweep, rest));
    }
    if (const Index below = a.rows - width; below > 0)
      Kernels::gemm(queue, nullptr, T(-1), a.block(width, j, below, width), a12, T(1),
                    a.block(width, begin, below, end - begin), Fill::full);
  }

  static void factor_panel(const Queue& queue, const Factorisation<T>& job) {
    const Index cols = job.a.cols, width = Kernels::panel_width(queue, job.a.rows);
    if (cols <= width) return Kernels::factor_panel(queue, job);
    factor_blocks(queue, job, cols > 4 * width ? 4 * width : width);
  }

  static void factor_blocks(const Queue& queue, const Factorisation<T>& job, Index block) {
    const Index steps = std::min(job.a.rows, job.a.cols);
    for (Index j = 0; j < steps; j += block) {
      const Index width = std::min(block, steps - j);
      factor_panel(queue, panel_at(job, j, width));
      apply(queue, job, j, width, j, j + width, job.a.cols);
    }
  }

  /// The side stream updates and factors the next block, while the user's stream updates the rest.
  static void factor_looking_ahead(const Queue& queue, SideStream& side, const Factorisation<T>& job, Index block) {
    const Index steps = std::min(job.a.rows, job.a.cols);
    Queue ahead = queue;
    ahead.stream = side.get();
    factor_panel(queue, panel_at(job, 0, block));
    for (Index j = 0; j < steps; j += block) {
      const Index width = std::min(block, steps - j), next = j + width, rest = std::min(next + block, steps);
      side.meet(queue.stream);
      if (next < steps) {
        apply(ahead, job, j, width, 0, next, rest);
        factor_panel(ahead, panel_at(job, next, rest - next));
      }
      apply(queue, job, j, width, j, rest, job.a.cols);
    }
  }
};

}  // namespace rukh::linalg::gpu
