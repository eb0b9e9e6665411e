// Level 3 with a symmetric or Hermitian matrix on the CPU. Each problem of a batch is finished while it is in the
// cache.
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/gemm.hpp"
#include "libs/dense/cpu/level2.hpp"
#include "libs/dense/cpu/vector_kernels.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

template <class T>
void symm(const GemmProblem<T>& p, Symmetry symmetry, int threads) {
  const Index n = p.a.rows;
  const bool is_small = n * n * Index{sizeof(T)} <= kSymmCopyBytes;
  // The transpose of a Hermitian matrix is a conjugate, which level 2 does not have.
  if (p.c.cols <= (is_small ? 1 : kFewColumns) && (p.a.row_stride == 1 || !symmetry.hermitian)) {
    const bool as_stored = p.a.row_stride == 1;
    const Fill fill = as_stored ? symmetry.stored : flipped(symmetry.stored);
    const Bands<const T> triangle{
        BandShape::dense(n, n, as_stored ? p.a.col_stride : p.a.row_stride, fill), {p.a.data}, 1};
    const OneOperator<T> m{triangle.strict(fill)[0], Operator<T>::mirrored, symmetry.hermitian,
                           symmetry.hermitian ? OneOperator<T>::real : OneOperator<T>::stored};
    for (Index j = 0; j < p.c.cols; ++j) gemv<T>(p.alpha, m, column(p.b, j), p.beta, column(p.c, j), threads);
  } else if (is_small) {
    Scratch scratch;
    gemm<T>({p.alpha, symmetry.block(p.a, 0, 0, n, n, scratch), p.b, p.beta, p.c}, threads);
  } else {
    symmetric_gemm(p, symmetry, threads);
  }
}

/// C := M + M' + beta C, for M = alpha A B. One whole product packs half as much as two triangles, and has no edge.
template <class T>
void add_with_mirror_image(const GemmProblem<T>& p, bool hermitian, int threads) {
  const Index n = p.c.rows, ld = n < padded<T>(1) ? n : (padded<T>(n) | padded<T>(1));
  Scratch scratch;
  const Matrix<T> m{scratch.take<T>(ld * n), n, n, 1, ld};
  gemm<T>({p.alpha, p.a, p.b, T(0), m}, threads);
  run_ranges(threads_for(1.0 * n * n, threads), n, 1, [&](Index first, Index cols, int) {
    const T beta = p.beta;
    for (Index j = first; j < first + cols; ++j) {
      T* const c = &p.c(0, j);
      for (Index i = p.fill == Fill::lower ? j : 0, end = p.fill == Fill::upper ? j + 1 : n; i < end; ++i) {
        const T sum = m(i, j) + (hermitian ? conj(m(j, i)) : m(j, i));
        c[i] = beta == T(0) ? sum : sum + (beta == T(1) ? c[i] : beta * c[i]);
      }
    }
  });
}

/// The same for a short k, as one pass over C: with A scaled by alpha, C := [A B] [B A]' + beta C.
template <class T>
void add_side_by_side(const GemmProblem<T>& p, const Matrix<const T>& b, bool hermitian, int threads) {
  const Index n = p.c.rows, k = p.a.cols, size = n * k;
  Scratch scratch;
  T* const all = scratch.take<T>(3 * size);  // A, B, A
  kernels<T>().copy(p.a.data, p.a.row_stride, p.a.col_stride, all, n, n, k);
  kernels<T>().copy(b.data, b.row_stride, b.col_stride, all + size, n, n, k);
  if (hermitian) vector_kernels<T>().scale(b.conjugate ? conj(p.alpha) : p.alpha, {all, size, 1});
  std::copy_n(all, size, all + 2 * size);
  gemm<T>({hermitian ? T(1) : p.alpha,
           {all, n, 2 * k, 1, n, b.conjugate},
           {all + size, 2 * k, n, n, 1, p.b.conjugate},
           p.beta,
           p.c,
           p.fill},
          threads);
}

}  // namespace

template <class T>
void run_symm(Device device, const Symm<T>& step) {
  const auto& [fill, hermitian, alpha_in, a, b, beta_in, c] = step;
  const T alpha = alpha_in.get(), beta = beta_in.get();
  if (alpha == T(0)) return run_gemm<T>(device, {alpha, a, b, beta, c});
  run_batch(c.count, gemm_cycles<T>(c.rows, c.cols, a.cols), [&](Index i, Workers workers) {
    symm<T>({alpha, a[i], b[i], beta, c[i]}, {fill, hermitian}, workers.threads);
  });
}

template <class T>
bool run_syrk(Device /*device*/, const Syrk<T>& step) {
  const auto& [fill, hermitian, both, alpha_in, a, b, beta_in, c] = step;
  const T alpha = alpha_in.get(), beta = beta_in.get();
  const Index n = c.rows, k = a.cols;
  if (alpha == T(0) || k == 0) return false;
  const bool in_one = both && n * n * Index{sizeof(T)} <= kSyr2kCopyBytes && n <= kMirroredOrder + 2 * k;
  const bool side_by_side = both && k <= kSideBySideTerms && 3 * n * k * Index{sizeof(T)} <= kSyr2kCopyBytes;
  const Matrices<const T> a_mirrored = step.mirrored(a), b_mirrored = step.mirrored(b);
  run_batch(c.count, gemm_cycles<T>(n, both ? n : (n + 1) / 2, k), [&](Index i, Workers workers) {
    const GemmProblem<T> p{alpha, a[i], b_mirrored[i], beta, c[i], fill};
    const auto make_diagonal_real = [&] {
      for (Index j = 0; hermitian && j < n; ++j) p.c(j, j) = real(p.c(j, j));
    };
    if (beta != T(0)) make_diagonal_real();
    if (in_one) {
      add_with_mirror_image(p, hermitian, workers.threads);
    } else if (side_by_side) {
      add_side_by_side(p, b[i], hermitian, workers.threads);
    } else {
      gemm(p, workers.threads);
      if (both) gemm<T>({hermitian ? conj(alpha) : alpha, b[i], a_mirrored[i], T(1), p.c, fill}, workers.threads);
    }
    make_diagonal_real();
  });
  return true;
}

#define RUKH_INSTANTIATE(T)                       \
  template void run_symm(Device, const Symm<T>&); \
  template bool run_syrk(Device, const Syrk<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
