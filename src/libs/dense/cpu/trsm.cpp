// trsm and trmm on the CPU. They take one problem at a time, so that it stays in its thread's cache, and they stop
// halving at triangles large enough that gemm never sees a short k.
#include "libs/dense/cpu/trsm.hpp"

#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/gemm.hpp"
#include "libs/dense/cpu/level2.hpp"
#include "libs/dense/cpu/scratch.hpp"
#include "libs/dense/cpu/vector_kernels.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

template <class T>
double cycles(const Kernels<T>& kernels, double order, double cols) {
  return kernels.cycles(order * order * (cols + kernels.strip_cols) / 2) + order * (cols + 10);
}

template <class T>
void apply_block(typename Kernels<T>::Triangular kernel, Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a,
                 Matrix<const T> b, Matrix<T> c, int threads) {
  const Kernels<T>& kernels = cpu::kernels<T>();
  Scratch scratch;
  const Index n = a.rows, span = n * std::max(a.row_stride, a.col_stride) * sizeof(T);
  if (a.conjugate || (b.cols > 4 * kernels.strip_cols && span > kCompactedBytes))
    a = compact_triangle(fill, diagonal, a, scratch.take<T>(compact_triangle_size(n)));

  const bool large = n * b.cols * sizeof(T) > kCachedRightBytes;
  const Index stretch = large ? round_up(kFetchedRightBytes / sizeof(T) / n + 1, 2 * kernels.strip_cols) : b.cols;
  threads = threads_for(cycles(kernels, n, b.cols), threads);
  run_ranges(threads, b.cols, kernels.strip_cols, [&](Index first, Index cols, int) {
    const auto part = [&](Index j) { return b.block(0, j, n, std::min(stretch, first + cols - j)); };
    for (Index j = first; j < first + cols; j += stretch) {
      Lookahead ahead(part(j + stretch));
      kernel(fill, diagonal, alpha, a, part(j), c.block(0, j, n, part(j).cols), ahead);
    }
  });
}

/// What trsm_by_halves and trmm_by_halves ask of the CPU, for one problem.
template <class T>
struct Blocks {
  static constexpr Index kGrain = kTriangleGrain;
  int threads;

  /// With few columns a kernel has idle lanes, and gemm should get more.
  static bool takes(Matrix<T> c) {
    return c.rows <= (c.cols >= 2 * kernels<T>().strip_cols ? kMaxSolveOrder : kTriangleOfFewColumns);
  }
  void solve(Fill fill, Diagonal diagonal, Scalar<T> alpha, Matrix<const T> a, Matrix<T> b) const {
    apply_block<T>(kernels<T>().solve, fill, diagonal, alpha.get(), a, b, b, threads);
  }
  void multiply(Fill fill, Diagonal diagonal, Scalar<T> alpha, Matrix<const T> a, Matrix<const T> b,
                Matrix<T> c) const {
    apply_block<T>(kernels<T>().multiply_triangle, fill, diagonal, alpha.get(), a, b, c, threads);
  }
  void gemm(Scalar<T> alpha, Matrix<const T> a, Matrix<const T> b, Scalar<T> beta, Matrix<T> c) const {
    cpu::gemm<T>({alpha.get(), a, b, beta.get(), c}, threads);
  }
};

/// The triangle for level 2, if B has too few columns to fill the lanes of the kernels here.
template <class T>
std::optional<OneOperator<T>> for_few_columns(Fill fill, Matrix<const T> a, Index cols) {
  const Index lanes = kernels<T>().vector_bytes / sizeof(T);
  return a.rows > 1 && cols <= std::min(lanes / 2, kFewColumns) ? as_operator(a, fill) : std::nullopt;
}

template <class T>
void solve(Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<T> b, int threads) {
  const std::optional<OneOperator<T>> m = for_few_columns(fill, a, b.cols);
  if (!m) return trsm(fill, diagonal, alpha, a, b, threads);
  for (Index j = 0; j < b.cols; ++j) {
    if (alpha != T(1)) vector_kernels<T>().scale(alpha, column(b, j));
    trsv(diagonal, *m, column(b, j), threads);
  }
}

template <class T>
void multiply(Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<const T> b, Matrix<T> c, int threads) {
  std::optional<OneOperator<T>> m = for_few_columns(fill, a, b.cols);
  if (!m || a.rows * Index{sizeof(T)} > kPanelBytes)
    return trmm_by_halves(Blocks<T>{threads}, fill, diagonal, Scalar<T>(alpha), a, b, c);
  if (diagonal == Diagonal::unit) (m->a.above == 0 ? m->a.above : m->a.below) = -1, m->diagonal = OneOperator<T>::ones;
  Scratch scratch;
  const Vector<T> before{scratch.take<T>(b.rows), b.rows, 1};
  for (Index j = 0; j < b.cols; ++j) {
    vector_kernels<T>().copy(column(b, j), before);
    gemv<T>(alpha, *m, constant(before), T(0), column(c, j), threads);
  }
}

}  // namespace

template <class T>
Matrix<const T> compact_triangle(Fill fill, Diagonal diagonal, Matrix<const T> a, T* buffer) {
  const Index n = a.rows, skip = diagonal == Diagonal::unit;
  const Matrix<T> copy{buffer, n, n, compact_triangle_size(n) / n, 1};
  const bool by_columns = a.row_stride == 1;
  const Matrix<const T> from = by_columns ? a : a.transposed();
  const Matrix<T> to = by_columns ? copy : copy.transposed();
  const bool lower = (fill == Fill::lower) == by_columns;
  for (Index j = 0; j < n; ++j)
    for (Index i = lower ? j + skip : 0, end = lower ? n : j + 1 - skip; i < end; ++i) to(i, j) = from.load(i, j);
  return copy;
}

template <class T>
void trsm(Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<T> b, int threads) {
  trsm_by_halves(Blocks<T>{threads}, fill, diagonal, Scalar<T>(alpha), a, b);
}

template <class T>
void run_trsm(Device device, const Trsm<T>& step) {
  const auto& [fill, diagonal, alpha_in, a, b] = step;
  const T alpha = alpha_in.get();
  if (alpha == T(0)) return run_gemm<T>(device, {alpha, a, b, alpha, b});
  run_batch(b.count, cycles(kernels<T>(), b.rows, b.cols),
            [&](Index i, Workers workers) { solve(fill, diagonal, alpha, a[i], b[i], workers.threads); });
}

template <class T>
void run_trmm(Device device, const Trmm<T>& step) {
  const auto& [fill, diagonal, alpha_in, a, b, c] = step;
  const T alpha = alpha_in.get();
  if (alpha == T(0)) return run_gemm<T>(device, {alpha, a, b, alpha, c});
  run_batch(c.count, cycles(kernels<T>(), c.rows, c.cols),
            [&](Index i, Workers workers) { multiply(fill, diagonal, alpha, a[i], b[i], c[i], workers.threads); });
}

#define RUKH_INSTANTIATE(T)                                                       \
  template Matrix<const T> compact_triangle(Fill, Diagonal, Matrix<const T>, T*); \
  template void trsm(Fill, Diagonal, T, Matrix<const T>, Matrix<T>, int);         \
  template void run_trsm(Device, const Trsm<T>&);                                 \
  template void run_trmm(Device, const Trmm<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
