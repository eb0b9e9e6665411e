// The Cholesky factorisation of a matrix that fits the cache, on a copy whose columns are padded to whole vectors.
//
// It looks left, so that each element is written once. For each panel as wide as gemm's register tile:
//
//     [A11]    [L10]
//     [A21] -= [L20] L10^H,    then    L11 L11^H = A11,    and    L21 = A21 L11^-H
#include "libs/dense/cpu/copy_matrix.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/kernels.hpp"
#include "libs/dense/cpu/pack.hpp"

namespace rukh::linalg::cpu {
namespace {

/// Factors the first kWidth columns of A, and returns how many have positive pivots. The first other pivot is left on
/// the diagonal. The rows may be read and written up to the end of their last vector.
template <class P, int kWidth, class T>
[[gnu::always_inline]] inline Index factor_panel(Matrix<T> a) {
  using R = Real<T>;
  T l[kWidth][kWidth];  // by columns
  R scales[kWidth] = {};
  int done = 0;
#pragma unroll
  for (int j = 0; j < kWidth; ++j) {
#pragma unroll
    for (int i = j; i < kWidth; ++i) l[j][i] = a.data[i + j * a.col_stride];
  }
#pragma unroll
  for (int j = 0; j < kWidth; ++j) {
    const R pivot = real(l[j][j]);
    if (done == j) a.data[j + j * a.col_stride] = pivot;
    if (done < j || !(pivot > 0)) continue;
    const R root = square_root(pivot);
    ++done, scales[j] = 1 / root;
    a.data[j + j * a.col_stride] = root;
#pragma unroll
    for (int i = j + 1; i < kWidth; ++i) {
      a.data[i + j * a.col_stride] = l[j][i] = l[j][i] * scales[j];
#pragma unroll
      for (int k = j + 1; k <= i; ++k) l[k][i] -= l[j][i] * conj(l[j][k]);
    }
  }
#pragma nounroll
  for (Index i = kWidth; i < a.rows; i += P::kSize) {
    P x[kWidth];
#pragma unroll
    for (int j = 0; j < kWidth; ++j) {
      x[j] = P::load(a.data + i + j * a.col_stride);
#pragma unroll
      for (int k = 0; k < j; ++k) x[j].add(-conj(l[k][j]), x[k]);
      x[j].parts *= scales[j];
      x[j].store(a.data + i + j * a.col_stride);
    }
  }
  return done;
}

/// Returns the number of columns with positive pivots. `next`, if it has rows, is fetched meanwhile.
template <class T>
Index factor(const Kernels<T>& kernels, Matrix<T> a, Matrix<T> next) {
  const Index n = a.rows, width = kernels.tile_cols, lanes = kernels.vector_bytes / sizeof(T);
  // Zeros complete the last panel, which then stops at the first of them.
  const Index cols = round_up(n, width), ld = leading_dimension<T>(cols + lanes);
  Scratch scratch;
  const Matrix<T> w{scratch.take<T>(ld * cols), n, n, 1, ld};
  Index done = 0;
  for (Index j = 0; j < cols; ++j) {
    std::fill_n(&w(j - j % width, j), j < n ? j % width : width, T(0));
    std::fill(&w(n, j), &w(ld, j), T(0));
  }
  copy_part<T>(a, w, Fill::lower);
  for (Index j = 0; j < n && done == j; j += width) {
    Matrix<const T> left = w.block(j, 0, round_up(n - j, lanes), j);
    const Panels<T> all = Panels<T>::in_place(left);
    left.conjugate = kIsComplex<T>;
    if (next.rows > 0) Lookahead(next.block(j, j, n - j, std::min(width, n - j))).finish();
    Lookahead none;
    if (j > 0) kernels.multiply({left.rows, width, j, T(-1), all, Panels<T>::in_place(left), T(1), &w(j, j), ld}, none);
    done += at_chosen_level([panel = trailing(w, j)](auto level) RUKH_INLINED {
      constexpr int kWidth = tuning::cpu::kTiles[static_cast<int>(level.value)].tile_cols / (kIsComplex<T> ? 2 : 1);
      return factor_panel<Pack<T, vector_bytes(level.value)>, kWidth>(panel);
    });
  }
  copy_part<T>(w.block(0, 0, n, done), a.block(0, 0, n, done), Fill::lower);
  if (done < n) a(done, done) = w(done, done);
  return done;
}

}  // namespace

template <class T>
bool run_cholesky_block(Device device, const CholeskyBlock<T>& step) {
  const Index n = step.as.rows;
  if (n <= tuning::cpu::kCholeskyInLanesTo && run_in_lanes(device, step)) return true;
  if (run_if_tiny(device, step)) return true;
  const Kernels<T>& kernels = cpu::kernels<T>();
  run_batch(step.as.count, kernels.cycles(n * n * n / 6.0) + n * (n + 50.0), [&](Index b, Workers /*workers*/) {
    if (step.has_failed(b)) return;
    step.report(b, factor(kernels, step.as[b], b + 1 < step.as.count ? step.as[b + 1] : Matrix<T>{}));
  });
  return true;
}

#define RUKH_INSTANTIATE(T) template bool run_cholesky_block(Device, const CholeskyBlock<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
