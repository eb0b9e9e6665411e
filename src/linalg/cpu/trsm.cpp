// trsm and trmm on the CPU. They halve the triangle as blas/trsm.hpp does, but one problem at a time, so that a problem
// stays in its thread's cache, and they stop at triangles large enough that gemm never sees a short k.
#include "linalg/cpu/trsm.hpp"

#include "linalg/cpu/blas.hpp"
#include "linalg/cpu/cpu.hpp"
#include "linalg/cpu/gemm.hpp"
#include "linalg/cpu/parallel.hpp"
#include "linalg/cpu/scratch.hpp"
#include "linalg/halves.hpp"

namespace rukh::linalg {
namespace cpu {
namespace {

constexpr Index kGrain = 16;

template <class T>
double cycles(const Kernels<T>& kernels, double order, double cols) {
  return kernels.cycles(order * order * (cols + kernels.strip_cols) / 2) + order * (cols + 10);
}

/// Whether a kernel should take the whole triangle. With few columns it has idle lanes, and gemm should get more.
template <class T>
bool is_block(const Kernels<T>& kernels, Matrix<T> c) {
  return c.rows <= (c.cols >= 2 * kernels.strip_cols ? kMaxSolveOrder : Cpu::kTrsmBlock);
}

template <class T>
void apply_block(typename Kernels<T>::Triangular kernel, Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a,
                 Matrix<const T> b, Matrix<T> c, int threads) {
  const Kernels<T>& kernels = cpu::kernels<T>();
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
      kernel(fill, diagonal, alpha, a, part(j), c.block(0, j, n, part(j).cols), ahead);
    }
  });
}

/// Each half of B is overwritten only after its last use.
template <class T>
void trmm(Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<const T> b, Matrix<T> c, int threads) {
  const Kernels<T>& kernels = cpu::kernels<T>();
  if (is_block(kernels, c)) return apply_block(kernels.multiply_triangle, fill, diagonal, alpha, a, b, c, threads);
  const Halves h(fill, a.rows, kGrain);
  trmm(fill, diagonal, alpha, h.a22(a), h.rows2(b), h.rows2(c), threads);
  gemm<T>({alpha, h.a21(a), h.rows1(b), T(1), h.rows2(c)}, threads);
  trmm(fill, diagonal, alpha, h.a11(a), h.rows1(b), h.rows1(c), threads);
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
  if (is_block(kernels, b)) return apply_block<T>(kernels.solve, fill, diagonal, alpha, a, b, b, threads);
  const Halves h(fill, a.rows, kGrain);
  trsm(fill, diagonal, alpha, h.a11(a), h.rows1(b), threads);
  gemm<T>({T(-1), h.a21(a), h.rows1(b), alpha, h.rows2(b)}, threads);
  trsm(fill, diagonal, T(1), h.a22(a), h.rows2(b), threads);
}

template <class T>
void trmm(Fill fill, Diagonal diagonal, T alpha, Matrices<const T> a, Matrices<const T> b, Matrices<T> c) {
  if (alpha == T(0)) return Cpu().gemm<T>(alpha, a, b, alpha, c);
  run_batch(c.count, cycles(kernels<T>(), c.rows, c.cols),
            [&](Index i, Team team) { trmm(fill, diagonal, alpha, a[i], b[i], c[i], team.threads); });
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

#define RUKH_INSTANTIATE(T)                                                                      \
  template Matrix<const T> cpu::compact_triangle(Fill, Diagonal, Matrix<const T>, T*);           \
  template void cpu::trmm(Fill, Diagonal, T, Matrices<const T>, Matrices<const T>, Matrices<T>); \
  template void cpu::trsm(Fill, Diagonal, T, Matrix<const T>, Matrix<T>, int);                   \
  template void Cpu::trsm(Fill, Diagonal, ScalarIn<T>, MatricesIn<T>, Matrices<T>);              \
  template void Cpu::trsm_block(Fill, Diagonal, ScalarIn<T>, MatricesIn<T>, Matrices<T>);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg
