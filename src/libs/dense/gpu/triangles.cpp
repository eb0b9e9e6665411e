// Triangular matrices where level 3's halving would be a long chain of small kernels.
#include "libs/dense/gpu/forms.hpp"
#include "libs/dense/gpu/tier.hpp"

namespace rukh::linalg::gpu {
namespace {

using namespace tuning::gpu;

/// The triangle `fill` of a view, as level 2 takes it: the part that is stored, and how to read it.
template <class T>
std::pair<Fill, Operator<T>> as_operator(Fill fill, Matrices<const T> a, Index count) {
  const bool is_plain = a.row_stride == 1;
  if (!is_plain) a = a.transposed(), fill = flipped(fill);
  if (a.count < count) a.start.stride = 0;
  const Bands<const T> stored{BandShape::dense(a.rows, a.cols, a.col_stride, fill), a.start, count};
  return {fill, {stored, is_plain ? Operator<T>::plain : Operator<T>::transposed, a.conjugate}};
}

/// Whether the columns of all problems make one batch of vectors.
template <class... View>
bool are_vectors(View... b) {
  return ((b.cols == 1 || (b.count == 1 && !b.start.pointers)) && ...);
}

template <class T>
Vectors<T> as_vectors(Matrices<T> b) {
  if (b.cols > 1) b.start.stride = b.col_stride;
  return {b.start, b.count * b.cols, b.rows, b.row_stride};
}

}  // namespace

template <class T>
bool solve_by_columns(Device device, const Trsm<T>& step) {
  const auto& [fill, diagonal, alpha, a, b] = step;
  if (b.rows <= kSolvedByColumnsFrom || !are_vectors(b) || (b.cols > 1 && a.start.pointers)) return false;
  if (b.cols > 1 && b.rows * b.cols * Index{sizeof(T)} > kSolvedByColumnsBytes) return false;
  const auto [stored, m] = as_operator(fill, a, b.count * b.cols);
  solve_triangle(*device.gpu(), {stored, diagonal, m, as_vectors(b)}, alpha);
  return true;
}

template <class T>
bool run_trmm(Device device, const Trmm<T>& step) {
  const auto& [fill, diagonal, alpha, a, b, c] = step;
  const Index count = c.count * c.cols;
  const bool is_few =
      c.cols <= kMultipliedByColumns || (c.cols <= kMostMultipliedByColumns &&
                                         c.cols * c.rows * c.rows / 2 * Index{sizeof(T)} <= kMultipliedByColumnsBytes);
  if (!is_few || !are_vectors(b, c) || (c.cols > 1 && a.start.pointers) ||
      count * c.rows * Index{sizeof(T)} > kStagingBytes)
    return false;
  const auto kept = Matrices<T>::packed(static_cast<T*>(device.gpu()->staging()), c.count, c.rows, c.cols);
  auto [stored, m] = as_operator(fill, a, count);
  copy(device, b, kept, {}, alpha);
  if (diagonal == Diagonal::unit) m.a = m.a.strict(stored), copy(device, kept, c);
  device.run(Gemv<T>{alpha, m, as_vectors(kept), diagonal == Diagonal::unit ? alpha : T(0), as_vectors(c)});
  return true;
}

// The halves of one size do not depend on each other, so they make a batch.
template <class T>
bool run_invert_triangle(Device device, const InvertTriangle<T>& step) {
  const Index n = step.a.rows, block = tuning::kTrtriBlock(device);
  if (step.a.count > 1 || step.a.start.pointers || step.x.start.pointers) return false;
  if (device.only_measures()) return true;
  on_diagonal_blocks(block, 0, n,
                     [&](auto part) { trsm(device, step.fill, step.diagonal, T(1), part(step.a), part(step.x)); });
  for (Index half = block; half < n; half *= 2) {
    on_diagonal_blocks(2 * half, half, n, [&](auto part) {
      const auto a = part(step.a);
      const auto x = part(step.x);
      const Halves h(step.fill, a.rows, half);
      if (half <= tuning::kTrmmBlock)
        gemm(device, T(-1), h.a21(a), h.a11(x), T(0), h.a21(x));
      else
        trmm(device, flipped(step.fill), T(-1), h.a11(x).transposed(), h.a21(a).transposed(), h.a21(x).transposed());
      trsm(device, step.fill, step.diagonal, T(1), h.a22(a), h.a21(x));
    });
  }
  return true;
}

#define RUKH_INSTANTIATE(T)                               \
  template bool solve_by_columns(Device, const Trsm<T>&); \
  template bool run_trmm(Device, const Trmm<T>&);         \
  template bool run_invert_triangle(Device, const InvertTriangle<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::gpu
