// The rules of rocSOLVER's orthogonal factorisations, least squares, and the routines on reflectors.
#include "libs/base/solve.hpp"
#include "libs/dense/lapack/qr.hpp"
#include "libs/dense/rules/arguments.hpp"

namespace rukh::linalg::rules {

/// How a factorisation's reflectors are stored, as views of QR's (see Reflectors).
enum Layout : std::uint8_t { qr, ql, lq, rq };

namespace {

constexpr bool by_rows(Layout layout) { return layout == lq || layout == rq; }
constexpr bool is_backward(Layout layout) { return layout == ql || layout == rq; }

constexpr Side to_side(rocblas_side side) { return side == rocblas_side_left ? Side::left : Side::right; }

/// The stored vectors as columns, of this length.
template <class T>
Matrices<T> columns(Array<T> a, bool rows, Index length, Index count) {
  return a.matrices(rows ? rocblas_operation_conjugate_transpose : rocblas_operation_none, length, count);
}

template <class T>
void factor(Call& call, Layout layout, Index m, Index n, Array<T> as, Array<T> taus) {
  const Matrices<T> a = as.matrices(m, n);
  const Vectors<T> tau = taus.vectors(std::min(m, n));
  solve(
      call, {updates(a), writes(tau)},
      [=](Device device) {
        const auto q =
            Reflectors<T>::of(by_rows(layout) ? device(a).adjoint() : device(a), device(tau), is_backward(layout));
        linalg::geqrf(device, q.v, q.tau);
      },
      tuning::fits_lanes(a));
}

/// A := Q, from the first `count` reflectors that it holds.
template <class T>
void form(Call& call, Matrices<T> a, Vectors<T> tau, bool backward, bool shifted) {
  solve(call, {updates(a), reads(tau)}, [=](Device device) {
    if (a.empty()) return;
    const auto q = Reflectors<T>::of(a, tau, backward);
    device.run(FormQ<T>{shifted ? q.shifted() : q, q.v});
  });
}

template <class T>
void multiply(Call& call, Matrices<T> v, Vectors<T> tau, bool backward, bool shifted, rocblas_side side, bool adjoint,
              Matrices<T> c) {
  solve(call, {reads(v), reads(tau), updates(c)}, [=](Device device) {
    if (c.empty()) return;
    const auto q = Reflectors<T>::of(v, tau, backward);
    apply(device, shifted ? q.shifted() : q, to_side(side), adjoint, c);
  });
}

/// X := the solution for B. With `in_place` they are the same array, which is as long as the longer of them.
template <class T>
void least_squares(Call& call, bool adjoint, Matrices<T> a, Matrices<T> b, Matrices<T> x, bool in_place, Infos infos) {
  const Index length = std::max(a.rows, a.cols);
  solve(
      call, {updates(a), reads(b), updates(x), results(call, infos)},
      [=](Device device) {
        if (a.empty() || x.cols == 0) return set_zero(device, device(x)), clear(device, device(infos));
        const bool wide = a.rows < a.cols;
        const Matrices<T> view = wide ? device(a).adjoint() : device(a), tall = made_plain(device, view);
        const Matrices<T> y = in_place ? device(x) : device.matrices<T>(length, x.cols);
        if (!in_place) set_zero(device, y), copy(device, device(b), y.row_range(0, b.rows));
        linalg::gels(device, tall, adjoint != wide, y, device(infos));
        if (!in_place) copy(device, y.row_range(0, x.rows), device(x));
        put_back(device, tall, view);
      },
      tuning::fits_lanes(a));
}

}  // namespace

template <class T, Layout kLayout>
void geqrf(Call& call, Index m, Index n, Array<T> a, Array<T> tau) {
  factor(call, kLayout, m, n, a, tau);
}

template <class T, Layout kLayout>
void orgqr(Call& call, Index m, Index n, Index k, Array<T> a, Array<T> tau) {
  if (by_rows(kLayout)) std::swap(m, n);
  require_sizes(k >= 0 && k <= n && n <= m);
  form(call, columns(a, by_rows(kLayout), m, n), tau.vectors(k), is_backward(kLayout), false);
}

template <class T>
void orgtr(Call& call, rocblas_fill uplo, Index n, Array<T> a, Array<T> tau) {
  form(call, a.matrices(n, n), tau.vectors(n - 1), uplo == rocblas_fill_upper, true);
}

template <class T>
void orgbr(Call& call, rocblas_storev storev, Index m, Index n, Index k, Array<T> a, Array<T> tau) {
  const bool rows = storev == rocblas_row_wise;
  if (rows) std::swap(m, n);
  require_sizes(k >= 0 && n <= m && n >= std::min(m, k));
  form(call, columns(a, rows, m, n), tau.vectors(std::min(m, k)), false, rows ? k >= m : k > m);
}

template <class T, Layout kLayout>
void ormqr(Call& call, rocblas_side side, rocblas_operation op, Index m, Index n, Index k, Array<T> a, Array<T> tau,
           Array<T> c) {
  const bool adjoint = is_adjoint<T>(op) != by_rows(kLayout);
  const Index order = side == rocblas_side_left ? m : n;
  require_sizes(k <= order);
  multiply(call, columns(a, by_rows(kLayout), order, k), tau.vectors(k), is_backward(kLayout), false, side, adjoint,
           c.matrices(m, n));
}

template <class T>
void ormtr(Call& call, rocblas_side side, rocblas_fill uplo, rocblas_operation op, Index m, Index n, Array<T> a,
           Array<T> tau, Array<T> c) {
  const bool adjoint = is_adjoint<T>(op);
  const Index order = side == rocblas_side_left ? m : n;
  multiply(call, a.matrices(order, order), tau.vectors(order - 1), uplo == rocblas_fill_upper, true, side, adjoint,
           c.matrices(m, n));
}

template <class T>
void ormbr(Call& call, rocblas_storev storev, rocblas_side side, rocblas_operation op, Index m, Index n, Index k,
           Array<T> a, Array<T> tau, Array<T> c) {
  const bool adjoint = is_adjoint<T>(op), rows = storev == rocblas_row_wise;
  const Index order = side == rocblas_side_left ? m : n, count = std::min(order, k);
  multiply(call, columns(a, rows, order, count), tau.vectors(count), false, rows ? k >= order : k > order, side,
           adjoint, c.matrices(m, n));
}

template <class T>
void gels(Call& call, rocblas_operation op, Index m, Index n, Index nrhs, Array<T> a, Array<T> b, Infos infos) {
  const bool adjoint = is_adjoint<T>(op);
  least_squares(call, adjoint, a.matrices(m, n), b.matrices(adjoint ? n : m, nrhs), b.matrices(std::max(m, n), nrhs),
                true, infos);
}

template <class T>
void gels_outofplace(Call& call, rocblas_operation op, Index m, Index n, Index nrhs, Array<T> a, Array<T> b, Array<T> x,
                     Infos infos) {
  const bool adjoint = is_adjoint<T>(op);
  least_squares(call, adjoint, a.matrices(m, n), b.matrices(adjoint ? n : m, nrhs), x.matrices(adjoint ? m : n, nrhs),
                false, infos);
}

template <class T>
void lacgv(Call& call, Index n, Array<T> xs) {
  const Vectors<T> x = xs.checked_vectors(n);
  solve(call, {updates(x)}, [=](Device device) { copy(device, as_column(x).conjugated(), as_column(x)); });
}

template <class T>
void larfg(Call& call, Index n, Array<T> alphas, Array<T> xs, Array<T> taus) {
  require_sizes(n >= 0 && xs.step >= 1);
  const Vectors<T> alpha = alphas.vectors(std::min<Index>(n, 1)), x = xs.vectors(n - 1), tau = taus.vectors(alpha.size);
  solve(call, {updates(alpha), updates(x), writes(tau)}, [=](Device device) {
    if (n == 0) return;
    const Vectors<T> whole = device.vectors<T>(n), head = whole.segment(0, 1), tail = whole.segment(1, n - 1);
    copy(device, alpha, head), copy(device, x, tail);
    device.run(QrPanel<T>{as_column(whole), tau});
    copy(device, head, alpha), copy(device, tail, x);
  });
}

template <class T>
void larf(Call& call, rocblas_side side, Index m, Index n, Array<T> xs, Array<const T> alphas, Array<T> as) {
  const Matrices<T> a = as.matrices(m, n);
  const Vectors<T> x = xs.checked_vectors(side == rocblas_side_left ? m : n);
  const Vectors<const T> alpha = alphas.vectors(std::min<Index>(x.size, 1));
  solve(call, {reads(x), reads(alpha), updates(a)}, [=](Device device) {
    if (a.empty()) return;
    const Matrices<T> v = copy_of(device, as_column(x)), t = copy_of(device, as_column(alpha));
    apply_block(device, to_side(side), v, t, a);
  });
}

template <class T>
void larft(Call& call, rocblas_direct direct, rocblas_storev storev, Index n, Index k, Array<T> vs, Array<T> taus,
           Array<T> ts) {
  require_sizes(k >= 1);
  const bool backward = direct == rocblas_backward_direction;
  const Matrices<T> v = columns(vs, storev == rocblas_row_wise, n, k), t = ts.matrices(k, k);
  const Vectors<T> tau = taus.vectors(k);
  solve(call, {reads(v), reads(tau), writes(t)}, [=](Device device) {
    if (n == 0) return;
    const auto q = Reflectors<T>::of(v, tau, backward);
    copy(device, triangular_factor(device, q.written_out(device), q.tau), backward ? reversed(t) : t);
  });
}

template <class T>
void larfb(Call& call, rocblas_side side, rocblas_operation op, rocblas_direct direct, rocblas_storev storev, Index m,
           Index n, Index k, Array<T> vs, Array<T> ts, Array<T> as) {
  require_sizes(k >= 1);
  const bool backward = direct == rocblas_backward_direction;
  const Matrices<T> v = columns(vs, storev == rocblas_row_wise, side == rocblas_side_left ? m : n, k);
  const Matrices<T> t = ts.matrices(k, k), a = as.matrices(m, n);
  solve(call, {reads(v), reads(t), updates(a)}, [=](Device device) {
    if (a.empty()) return;
    const Matrices<T> whole_v = Reflectors<T>::of(v, {}, backward).written_out(device);
    const Matrices<T> whole_t = copy_of(device, backward ? reversed(t) : t, {Fill::upper, Shape::triangular});
    // LAPACK defines no plain transpose of a complex block. ROCm takes it as the adjoint on the left alone.
    const bool conjugates = op == rocblas_operation_conjugate_transpose || side == rocblas_side_left;
    const Matrices<T> flipped_t = conjugates ? whole_t.adjoint() : whole_t.transposed();
    apply_block(device, to_side(side), whole_v, op == rocblas_operation_none ? whole_t : flipped_t, a);
  });
}

}  // namespace rukh::linalg::rules

#include "rocsolver/orthogonal.inc"
