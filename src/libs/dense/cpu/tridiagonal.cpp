// The reduction of a small Hermitian matrix to tridiagonal form, on a whole copy of it with padded columns.
//
// Both triangles take twice the arithmetic, but no mask and no sum across a vector. One pass for each column applies
// the last reflector, A -= v w^H + w v^H, and multiplies the result by the vector u of the next.
#include "libs/dense/cpu/copy_matrix.hpp"
#include "libs/dense/cpu/forms.hpp"
#include "libs/dense/cpu/pack.hpp"

namespace rukh::linalg::cpu {
namespace {

constexpr int kVectors = 2;

/// That pass, on the columns from `first` on and the rows at `top`. y gets tau A u, and the sums those of y^H u.
template <class P, class T>
[[gnu::always_inline]] inline void update_and_multiply(Matrix<T> a, Index first, Index top, const T* v, const T* w,
                                                       const T* u, T tau, T* y, P (&dots)[2]) {
  P left[kVectors], right[kVectors], sums[kVectors], turned[kVectors];
#pragma unroll
  for (int k = 0; k < kVectors; ++k)
    left[k] = P::load(v + top + k * P::kSize), right[k] = P::load(w + top + k * P::kSize);
  T* column = a.data + top + first * a.col_stride;
#pragma nounroll
  for (Index j = first; j < a.cols; ++j, column += a.col_stride) {
    const T p = w[j], q = v[j], factor = u[j];
#pragma unroll
    for (int k = 0; k < kVectors; ++k) {
      P own = P::load(column + k * P::kSize);
      own.parts -= real(p) * left[k].parts, own.parts -= real(q) * right[k].parts;
      if constexpr (kIsComplex<T>) {
        own.parts += p.im * left[k].times_i().parts, own.parts += q.im * right[k].times_i().parts;
        turned[k].parts += factor.im * own.parts;
      }
      sums[k].parts += real(factor) * own.parts;
      own.store(column + k * P::kSize);
    }
  }
#pragma unroll
  for (int k = 0; k < kVectors; ++k) {
    const Index i = top + k * P::kSize;
    if constexpr (kIsComplex<T>) sums[k].parts += turned[k].times_i().parts;
    const P own = sums[k].times(tau).after(first - i), other = P::load(u + i);
    own.store(y + i);
    dots[0].parts += own.parts * other.parts;
    if constexpr (kIsComplex<T>) dots[1].parts += own.times_i().parts * other.parts;
  }
}

/// `room` has four columns of zeros, which are padded as those of A are.
template <class P, class T>
[[gnu::always_inline]] inline void reduce(Matrix<T> a, Matrix<T> room, Vector<Real<T>> e, Vector<T> tau) {
  constexpr Index kRows = kVectors * P::kSize;
  const Index n = a.rows, end = (n + kRows - 1) & -kRows;
  T *v = &room(0, 0), *w = &room(0, 1), *u = &room(0, 2), *y = &room(0, 3);
  for (Index j = 0;; ++j, std::swap(u, v), std::swap(y, w)) {
    T* const x = a.data + j * a.col_stride;
    const Index top = j & -kRows;
    const T p = -conj(w[j]), q = -conj(v[j]);
    P squares;
#pragma nounroll
    for (Index i = top; i < end; i += P::kSize) {
      P own = P::load(x + i);
      own.add(p, P::load(v + i)), own.add(q, P::load(w + i)), own.store(x + i);
      own = own.after(j + 2 - i), squares.parts += own.parts * own.parts;
    }
    if (j + 1 == n) return;

    const T alpha = x[j + 1];
    const Real<T> sum = squares.sum_of_parts();
    const bool is_safe = is_safe_to_reflect(alpha, sum);
    const Reflection<T> h = is_safe ? reflection_of(alpha, sum) : make_reflector(Team(1), n - j - 1, x + j + 1);
    const T scale = is_safe ? T(1) / (alpha - h.beta) : T(1);
    e[j] = h.beta, tau[j] = h.tau;
#pragma nounroll
    for (Index i = top; i < end; i += P::kSize) {
      const P given = P::load(x + i), own = given.times(scale).after(j + 2 - i, P::unit(j + 1 - i));
      own.store(u + i), own.after(j + 1 - i, given).store(x + i);
    }

    P dots[2];
    for (Index i = top; i < end; i += kRows) update_and_multiply(a, j + 1, i, v, w, u, h.tau, y, dots);
    T dot = dots[0].sum_of_parts();
    if constexpr (kIsComplex<T>) dot.im = dots[1].sum_of_parts();
#pragma nounroll
    for (Index i = top; i < end; i += P::kSize) {
      P own = P::load(y + i);
      own.add(T(-0.5) * h.tau * dot, P::load(u + i)), own.store(y + i);
    }
  }
}

}  // namespace

template <class T>
bool run_tridiagonal_rest(Device device, const TridiagonalRest<T>& step) {
  const Index n = step.as.rows;
  if (run_if_tiny(device, step)) return true;
  if (n * n * Index{sizeof(T)} > tuning::cpu::kWholeHermitianBytes) return false;
  run_batch(step.as.count, n * (200.0 + n * n * sizeof(T) / 64.0), [&](Index b, Workers /*workers*/) {
    const Matrix<T> a = step.as[b];
    Scratch scratch;
    const Matrix<T> room = take_padded<T>(scratch, n, n + 4, kVectors), whole = room.block(0, 0, n, n);
    copy_part<T>(step.as.adjoint()[b], whole, Fill::upper);
    copy_part<T>(a, whole, Fill::lower);
    for (Index j = 0; kIsComplex<T> && j < n; ++j) whole(j, j) = real(whole(j, j));
    with_vectors<T>([&]<class P>(P)
                        RUKH_INLINED { reduce<P>(whole, room.block(0, n, n, 4), step.es[b], step.taus[b]); });
    copy_part<T>(whole, a, Fill::lower);
    for (Index j = 0; kIsComplex<T> && j < n; ++j) a(j, j) = real(a(j, j));
  });
  return true;
}

#define RUKH_INSTANTIATE(T) template bool run_tridiagonal_rest(Device, const TridiagonalRest<T>&);
RUKH_FOR_EACH_PRECISION(RUKH_INSTANTIATE)

}  // namespace rukh::linalg::cpu
