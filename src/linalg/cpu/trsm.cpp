// trsm on the CPU. It halves the triangle as blas/trsm.hpp does, but one problem at a time, so that a problem stays in
// its thread's cache, and it stops at triangles large enough that gemm never sees a short k.
#include "linalg/cpu/trsm.hpp"

#include "linalg/cpu/cpu.hpp"
#include "linalg/cpu/gemm.hpp"
#include "linalg/cpu/parallel.hpp"
#include "linalg/cpu/scratch.hpp"

namespace rukh::linalg {
namespace cpu {
namespace {

template <class T>
double cycles(const Kernels<T>& kernels, double order, double cols) {
  return kernels.cycles(order * order * (cols + kernels.strip_cols) / 2) + order * (cols + 10);
}

template <class T>
void solve_block(const Kernels<T>& kernels, Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<T> b,
                 int threads) {
  Scratch scratch;
  const Index n = a.rows, span = n * std::max(a.row_stride, a.col_stride) * sizeof(T);
  if (a.conjugate || (b.cols > 4 * kernels.strip_cols && span > 32 * 1024))
    a = compact_triangle(fill, diagonal, a, scratch.take<T>(compact_triangle_size(n)));

  const bool large = n * b.cols * sizeof(T) > 128 * 1024;
  const Index stretch = large ? 2 * kernels.strip_cols : b.cols;
  threads = threads_for(cycles(kernels, n, b.cols), threads);
  run_ranges(threads, b.cols, kernels.strip_cols, [&](Index first, Index cols, int) {
    const auto part = [&](Index j) { return b.block(0, j, n, std::min(stretch, first + cols - j)); };
    for (Index j = first; j < first + cols; j += stretch) {
      Lookahead ahead(part(j + stretch));
      kernels.solve(fill, diagonal, alpha, a, part(j), ahead);
    }
  });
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
  const Kernels<T>& kernels = cpu::kernels<T>();
  // With few right-hand sides the kernel has idle lanes, and gemm should get more of the work.
  const Index n = a.rows, block = b.cols >= 2 * kernels.strip_cols ? kMaxSolveOrder : Cpu::kTrsmBlock;
  if (n <= block) return solve_block(kernels, fill, diagonal, alpha, a, b, threads);

  const Index cut = split_point(n, 16);
  const bool lower = fill == Fill::lower;
  const Index i1 = lower ? 0 : cut, n1 = lower ? cut : n - cut;
  const Index i2 = lower ? cut : 0, n2 = n - n1;
  const Matrix<T> b1 = b.block(i1, 0, n1, b.cols), b2 = b.block(i2, 0, n2, b.cols);
  trsm(fill, diagonal, alpha, a.block(i1, i1, n1, n1), b1, threads);
  gemm<T>({T(-1), a.block(i2, i1, n2, n1), b1, alpha, b2}, threads);
  trsm(fill, diagonal, T(1), a.block(i2, i2, n2, n2), b2, threads);
}

}  // namespace cpu

template <class T>
void Cpu::trsm(Fill fill, Diagonal diagonal, ScalarIn<T> alpha_in, MatricesIn<T> a, Matrices<T> b) {
  const T alpha = alpha_in.get();
  if (alpha == T(0)) return gemm<T>(alpha, a, b, alpha, b);
  cpu::run_batch(b.count, cpu::cycles(cpu::kernels<T>(), b.rows, b.cols),
                 [&](Index i, cpu::Team team) { cpu::trsm(fill, diagonal, alpha, a[i], b[i], team.threads); });
}

template <class T>
void Cpu::trsm_block(Fill fill, Diagonal diagonal, ScalarIn<T> alpha, MatricesIn<T> a, Matrices<T> b) {
  trsm(fill, diagonal, alpha, a, b);
}

#define RUKH_INSTANTIATE(T)                                                            \
  template Matrix<const T> cpu::compact_triangle(Fill, Diagonal, Matrix<const T>, T*); \
  template void cpu::trsm(Fill, Diagonal, T, Matrix<const T>, Matrix<T>, int);         \
  template void Cpu::trsm(Fill, Diagonal, ScalarIn<T>, MatricesIn<T>, Matrices<T>);    \
  template void Cpu::trsm_block(Fill, Diagonal, ScalarIn<T>, MatricesIn<T>, Matrices<T>);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg
