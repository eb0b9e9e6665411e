// trsm and trmm on the CPU. They take one problem at a time, so that it stays in its thread's cache, and they stop
// halving at triangles large enough that gemm never sees a short k.
#include "libs/dense/cpu/trsm.hpp"

#include "libs/base/parallel.hpp"
#include "libs/dense/cpu/abreast.hpp"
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
  const Index n = a.rows, span = n * std::max(a.row_stride, a.col_stride) * sizeof(T);
  const bool compacts = a.conjugate || (b.cols > 4 * kernels.strip_cols && span > kCompactedBytes);
  const bool large = n * b.cols * sizeof(T) > kCachedRightBytes;
  const Index stretch = large ? round_up(kFetchedRightBytes / sizeof(T) / n + 1, 2 * kernels.strip_cols) : b.cols;
  threads = threads_for(cycles(kernels, n, b.cols), threads);
  // Each thread compacts the triangle for itself, which is faster than fetching it from another's cache.
  const Index grain = compacts ? round_up(ceil_div(b.cols, threads), kernels.strip_cols) : kernels.strip_cols;
  run_ranges(threads, b.cols, grain, [&](Index first, Index cols, int) {
    Scratch scratch;
    const Matrix<const T> own = compacts ? compact_triangle(fill, a, scratch.take<T>(compact_triangle_size(n))) : a;
    const auto part = [&](Index j) { return b.block(0, j, n, std::min(stretch, first + cols - j)); };
    for (Index j = first; j < first + cols; j += stretch) {
      Lookahead ahead(part(j + stretch));
      kernel(fill, diagonal, alpha, own, part(j), c.block(0, j, n, part(j).cols), ahead);
    }
  });
}

/// What trsm_by_halves and trmm_by_halves ask of the CPU, for one problem.
template <class T>
struct Blocks {
  static constexpr Index kGrain = kTriangleGrain;
  int threads;
  bool is_wide;  ///< the whole B is, and no column's bits may depend on how many others this part of it has

  /// With few columns a kernel has idle lanes, and gemm should get more.
  bool takes(Matrix<T> c) const {
    return c.rows <= (is_wide || c.cols >= 2 * kernels<T>().strip_cols ? kMaxSolveOrder : kTriangleOfFewColumns);
  }
  void solve(Fill fill, Diagonal diagonal, Scalar<T> alpha, Matrix<const T> a, Matrix<T> b) const {
    apply_block<T>(kernels<T>().solve, fill, diagonal, alpha.get(), a, b, b, threads);
  }
  void multiply(Fill fill, Diagonal diagonal, Scalar<T> alpha, Matrix<const T> a, Matrix<const T> b,
                Matrix<T> c) const {
    apply_block<T>(kernels<T>().multiply_triangle, fill, diagonal, alpha.get(), a, b, c, threads);
  }
  void gemm(Scalar<T> alpha, Matrix<const T> a, Matrix<const T> b, Scalar<T> beta, Matrix<T> c) const {
    const GemmProblem<T> p{alpha.get(), a, b, beta.get(), c};
    is_wide ? gemm_in_tiles({p}, threads) : cpu::gemm(p, threads);
  }
};

/// Calls apply(blocks, first, cols) for ranges of B's columns. A thread that keeps its columns through all the steps
/// need not fetch them from another's cache.
template <class T, class Apply>
void by_column_ranges(Index order, Index cols, int threads, const Apply& apply) {
  const bool is_wide = cols >= kWideRightColumns;
  const double all = cycles(kernels<T>(), order, cols);
  if (!is_wide || order <= kMaxSolveOrder || cols < kOwnRightColumns * threads || all >= kUnsharedCycles * threads)
    return apply(Blocks<T>{threads, is_wide}, 0, cols);
  const Cut ranges(cols, round_up(ceil_div(cols, threads), kCacheLine / sizeof(T)), kCacheLine / sizeof(T));
  run_each(threads, ranges.pieces,
           [&](Index i, int) { apply(Blocks<T>{1, true}, ranges.first(i), ranges.length_of(i)); });
}

/// For a triangle so small that a strip would hold next to nothing, long stretches of B's rows go through level 1.
/// Returns false for others, and if a reciprocal of the diagonal would overflow.
template <class T>
bool by_rows(bool solves, Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<const T> b, Matrix<T> c,
             int threads) {
  constexpr Index kStretch = kRowStretchBytes / sizeof(T);
  const Index n = a.rows;
  if (n > kOrderByRows || b.cols < kWideRightColumns) return false;
  T factors[kOrderByRows];  // for the diagonal
  for (Index i = 0; i < n; ++i) {
    const T entry = diagonal == Diagonal::unit ? T(1) : a.load(i, i);
    if (solves && abs1(entry) < std::numeric_limits<Real<T>>::min()) return false;
    factors[i] = solves ? T(1) / entry : entry;
  }
  const VectorKernels<T>& kernels = vector_kernels<T>();
  const double cycles_each = n * (n + 1) * (c.col_stride == 1 ? sizeof(T) / kCachedBytesPerCycle : 1);
  run_ranges(threads_for(b.cols * cycles_each, threads), b.cols, kStretch, [&](Index first, Index cols, int) {
    for (Index j = first; j < first + cols; j += kStretch) {
      const auto row = [&](Index i) { return Vector<T>{&c(i, j), std::min(kStretch, first + cols - j), c.col_stride}; };
      for (Index i = 0; i < n; ++i) {
        if (b.data != c.data) kernels.copy({&b(i, j), row(i).size, b.col_stride}, row(i));
        if (alpha != T(1)) kernels.scale(alpha, row(i));
      }
      // A solve uses the rows that it has finished, and a product those that it has not begun.
      for (Index done = 0; done < n; ++done) {
        const Index i = solves == (fill == Fill::lower) ? done : n - 1 - done;
        if (!solves && factors[i] != T(1)) kernels.scale(factors[i], row(i));
        for (Index k = 0; k < n; ++k) {
          if (k != i && contains(fill, i, k))
            kernels.combine(solves ? -a.load(i, k) : a.load(i, k), constant(row(k)), T(1), row(i));
        }
        if (solves && factors[i] != T(1)) kernels.scale(factors[i], row(i));
      }
    }
  });
  return true;
}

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
  if (!m || a.rows * Index{sizeof(T)} > kPanelBytes) {
    if (by_rows(false, fill, diagonal, alpha, a, b, c, threads)) return;
    return by_column_ranges<T>(c.rows, c.cols, threads, [&](const Blocks<T>& blocks, Index j, Index cols) {
      trmm_by_halves(blocks, fill, diagonal, Scalar<T>(alpha), a, b.block(0, j, b.rows, cols),
                     c.block(0, j, c.rows, cols));
    });
  }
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
Matrix<const T> compact_triangle(Fill fill, Matrix<const T> a, T* buffer) {
  const Index n = a.rows;
  const Matrix<T> copy{buffer, n, n, compact_triangle_size(n) / n, 1};
  // In blocks of rows, each of which takes its whole square on the diagonal.
  for (Index i = 0; i < n; i += kTriangleGrain) {
    const Index rows = std::min(kTriangleGrain, n - i), j = fill == Fill::lower ? 0 : i;
    const Index cols = fill == Fill::lower ? i + rows : n - i;
    kernels<T>().copy(&a(i, j), a.col_stride, a.row_stride, &copy(i, j), copy.row_stride, cols, rows);
    for (Index row = i; kIsComplex<T> && a.conjugate && row < i + rows; ++row)
      std::transform(&copy(row, j), &copy(row, j + cols), &copy(row, j), conj<T>);
  }
  return copy;
}

template <class T>
void trsm(Fill fill, Diagonal diagonal, T alpha, Matrix<const T> a, Matrix<T> b, int threads) {
  if (by_rows<T>(true, fill, diagonal, alpha, a, b, b, threads)) return;
  by_column_ranges<T>(b.rows, b.cols, threads, [&](const Blocks<T>& blocks, Index j, Index cols) {
    trsm_by_halves(blocks, fill, diagonal, Scalar<T>(alpha), a, b.block(0, j, b.rows, cols));
  });
}

template <class T>
void run_trsm(Device device, const Trsm<T>& step) {
  const auto& [fill, diagonal, alpha_in, a, b] = step;
  const T alpha = alpha_in.get();
  if (alpha == T(0)) return run_gemm<T>(device, {alpha, a, b, alpha, b});
  if (solve_abreast(application_of<T>(alpha, a, fill, Operator<T>::plain, OneOperator<T>::of(diagonal), b, T(0), b)))
    return;
  run_batch(b.count, cycles(kernels<T>(), b.rows, b.cols),
            [&](Index i, Workers workers) { solve(fill, diagonal, alpha, a[i], b[i], workers.threads); });
}

template <class T>
void run_trmm(Device device, const Trmm<T>& step) {
  const auto& [fill, diagonal, alpha_in, a, b, c] = step;
  const T alpha = alpha_in.get();
  if (alpha == T(0)) return run_gemm<T>(device, {alpha, a, b, alpha, c});
  if (multiply_abreast(application_of(alpha, a, fill, Operator<T>::plain, OneOperator<T>::of(diagonal), b, T(0), c)))
    return;
  run_batch(c.count, cycles(kernels<T>(), c.rows, c.cols),
            [&](Index i, Workers workers) { multiply(fill, diagonal, alpha, a[i], b[i], c[i], workers.threads); });
}

#define RUKH_INSTANTIATE(T)                                               \
  template Matrix<const T> compact_triangle(Fill, Matrix<const T>, T*);   \
  template void trsm(Fill, Diagonal, T, Matrix<const T>, Matrix<T>, int); \
  template void run_trsm(Device, const Trsm<T>&);                         \
  template void run_trmm(Device, const Trmm<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
