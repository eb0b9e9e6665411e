// Level 3 with a symmetric or Hermitian matrix on the CPU. Each problem of a batch is finished while it is in the
// cache.
#include "libs/dense/cpu/abreast.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/gemm.hpp"
#include "libs/dense/cpu/level2.hpp"
#include "libs/dense/cpu/vector_kernels.hpp"

namespace rukh::linalg::cpu {
namespace {

using namespace tuning::cpu;

/// With few columns, A is used too seldom to repay a copy. So each block of C's rows is three products, of which only
/// the one on the diagonal needs that.
template <class T>
void thin_symm(const GemmProblem<T>& p, Symmetry symmetry, int threads) {
  const Index n = p.a.rows, cols = p.c.cols;
  const Cut rows(n, std::clamp<Index>(n / 8, kThinSymmRows, 4 * kThinSymmRows), kTriangleGrain);
  Matrix<const T> mirrored = p.a.transposed();
  mirrored.conjugate = p.a.conjugate != symmetry.hermitian;
  run_each(threads_for(gemm_cycles<T>(n, cols, n), threads), rows.pieces, [&](Index piece, int) {
    const Index i = rows.first(piece), m = rows.length_of(piece), end = i + m;
    const auto add = [&](Matrix<const T> a, Index first, T beta) {
      if (a.cols > 0) gemm<T>({p.alpha, a, p.b.block(first, 0, a.cols, cols), beta, p.c.block(i, 0, m, cols)}, 1);
    };
    const bool lower = symmetry.stored == Fill::lower;
    Scratch scratch;
    add(symmetry.block(p.a, i, i, m, m, scratch), i, p.beta);
    add((lower ? p.a : mirrored).block(i, 0, m, i), 0, T(1));
    add((lower ? mirrored : p.a).block(i, end, m, n - end), end, T(1));
  });
}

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
  } else if (is_small && (n <= kTinyOrder || p.c.cols > kWideSymm * n)) {
    Scratch scratch;
    gemm<T>({p.alpha, symmetry.block(p.a, 0, 0, n, n, scratch), p.b, p.beta, p.c}, threads);
  } else if (n > 2 * kThinSymmRows && p.c.cols * Index{sizeof(T)} <= kThinVectors * kernels<T>().vector_bytes) {
    thin_symm(p, symmetry, threads);
  } else {
    gemm<T>({p.alpha, p.a, p.b, p.beta, p.c, Fill::full, symmetry}, threads);
  }
}

/// C := M + M' + beta C, for M = alpha A B. One whole product packs half as much as two triangles, and has no edge.
template <class T>
void add_with_mirror_image(const GemmProblem<T>& p, bool hermitian, int threads) {
  constexpr Index kStrip = kCacheLine / sizeof(T);
  const Index n = p.c.rows, ld = n < kStrip ? n : (padded<T>(n) | kStrip);
  Scratch scratch;
  const Matrix<T> m{scratch.take<T>(ld * n), n, n, 1, ld};
  gemm<T>({p.alpha, p.a, p.b, T(0), m}, threads);
  const bool lower = p.fill == Fill::lower;
  run_ranges(threads_for(1.0 * n * n * sizeof(T) / 2, threads), n, kStrip, [&](Index first, Index cols, int) {
    Scratch own;
    const Matrix<T> turned{own.take<T>(ld * kStrip), n, kStrip, 1, ld};
    for (Index left = first; left < first + cols; left += kStrip) {
      const Index right = std::min(left + kStrip, n), top = lower ? left : 0;
      kernels<T>().copy(&m(left, top), ld, 1, &turned(top, 0), ld, (lower ? n : right) - top, right - left);
      at_chosen_level([=, beta = p.beta, c = p.c](auto /*level*/) {
        const Real<T> sign = hermitian ? -1 : 1;
        for (Index j = left; j < right; ++j) {
          const auto add = [&, one = &m(0, j), other = &turned(0, j - left)](T* __restrict to, auto kept) {
            for (Index i = lower ? j : 0, end = lower ? n : j + 1; i < end; ++i) {
              T mirrored = other[i];
              if constexpr (kIsComplex<T>) mirrored.im *= sign;
              to[i] = one[i] + mirrored + kept(to[i]);
            }
          };
          if (beta == T(0))
            add(&c(0, j), [](const T&) { return T(0); });
          else if (imag(beta) == 0)
            add(&c(0, j), [=](const T& old) { return real(beta) * old; });
          else
            add(&c(0, j), [=](const T& old) { return beta * old; });
        }
      });
    }
  });
}

/// The same for a short k, as one pass over C: with A scaled by alpha, C := [A B] [B A]' + beta C.
template <class T>
void add_side_by_side(const GemmProblem<T>& p, const Matrix<const T>& b, bool hermitian, int threads) {
  const Index n = p.c.rows, k = p.a.cols, ld = padded<T>(n), size = ld * k;
  Scratch scratch;
  T* const all = scratch.take<T>(3 * size);  // A, B, A
  kernels<T>().copy(p.a.data, p.a.row_stride, p.a.col_stride, all, ld, n, k);
  kernels<T>().copy(b.data, b.row_stride, b.col_stride, all + size, ld, n, k);
  for (Index j = 0; hermitian && j < k; ++j)
    vector_kernels<T>().scale(b.conjugate ? conj(p.alpha) : p.alpha, {all + j * ld, n, 1});
  std::copy_n(all, size, all + 2 * size);
  gemm<T>({hermitian ? T(1) : p.alpha,
           {all, n, 2 * k, 1, ld, b.conjugate},
           {all + size, 2 * k, n, ld, 1, p.b.conjugate},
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
  const auto diagonal = hermitian ? OneOperator<T>::real : OneOperator<T>::stored;
  if (multiply_abreast(application_of(alpha, a, fill, Operator<T>::mirrored, diagonal, b, beta, c))) return;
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
  Update<T> update = update_of(alpha, a, b_mirrored, beta, c, fill);
  update.both = both, update.hermitian = hermitian;
  if (update_abreast(update)) return true;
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
    } else if (both) {
      gemm_in_tiles<T>({p, {hermitian ? conj(alpha) : alpha, b[i], a_mirrored[i], T(1), p.c, fill}}, workers.threads);
    } else {
      gemm(p, workers.threads);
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
