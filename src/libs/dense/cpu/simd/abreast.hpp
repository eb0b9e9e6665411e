// The kernels of cpu/abreast.hpp. The operand that may be a band or a triangle passes through a column at a time, and
// the others are held whole.
#pragma once

#include "libs/dense/cpu/abreast.hpp"
#include "libs/dense/cpu/simd/lanewise.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// y += factor x.
template <class T>
HWY_INLINE void add_multiple(Index size, const Abreast<T> factor, const Abreast<T>* x, Index x_step, Abreast<T>* y,
                             Index y_step) {
  for (; size > 0; --size, x += x_step, y += y_step) y->add_product(*x, factor);
}

template <class T>
HWY_INLINE Abreast<T> sum_of_products(Index size, const Abreast<T>* x, Index x_step, const Abreast<T>* y,
                                      Index y_step) {
  Abreast<T> even = Abreast<T>::all(0), odd = even;
  for (; size > 1; size -= 2, x += 2 * x_step, y += 2 * y_step)
    even.add_product(*x, *y), odd.add_product(x[x_step], y[y_step]);
  if (size > 0) even.add_product(*x, *y);
  return even + odd;
}

/// Y += A B', where A is a contiguous column and B' a row. The inner loop is the longer one.
template <class T>
HWY_INLINE void add_outer_product(const Matrix<Abreast<T>>& y, const Abreast<T>* a, const Abreast<T>* b, Index b_step) {
  if (y.rows >= y.cols) {
    for (Index r = 0; r < y.cols; ++r) add_multiple(y.rows, b[r * b_step], a, 1, &y(0, r), y.row_stride);
  } else {
    for (Index i = 0; i < y.rows; ++i) add_multiple(y.cols, a[i], b, b_step, &y(i, 0), y.col_stride);
  }
}

/// The row y += A^T X, for a contiguous column A. Likewise.
template <class T>
HWY_INLINE void add_combination(Abreast<T>* y, Index y_step, const Abreast<T>* a, const Matrix<Abreast<T>>& x) {
  if (x.rows >= x.cols) {
    for (Index r = 0; r < x.cols; ++r)
      y[r * y_step] = y[r * y_step] + sum_of_products(x.rows, a, 1, &x(0, r), x.row_stride);
  } else {
    for (Index i = 0; i < x.rows; ++i) add_multiple(x.cols, a[i], &x(i, 0), x.col_stride, y, y_step);
  }
}

/// x := factor x. A complex 1 would turn an infinity into NaN, and with 0 nothing is read.
template <class T>
HWY_INLINE void scale_all(T factor, Abreast<T>* x, Index size) {
  const Abreast<T> by = Abreast<T>::all(factor);
  if (factor == T(0)) {
    for (Index i = 0; i < size; ++i) x[i] = by;
  } else if (factor != T(1)) {
    for (Index i = 0; i < size; ++i) x[i] = x[i] * by;
  }
}

/// Column j of an Application's matrix.
template <class T>
struct Column {
  Index first, size;  ///< its rows
  Abreast<T>* elements;
  Abreast<T> diagonal;

  HWY_INLINE Column(const Application<T>& p, const Lanewise<T>& a, Index j, Abreast<T>* room)
      : first(p.m.a.first_row(j)), size(std::max<Index>(p.m.a.end_row(j) - first, 0)) {
    const bool reads_diagonal = p.diagonal >= OneOperator<T>::stored;
    const Index top = reads_diagonal ? std::min(first, j) : first, length = size + reads_diagonal;
    if (length > 0) a.get_run(p.m.a.column_offset(j) + top, length, room);
    if (p.conjugate != (p.m.conjugate && p.m.form == Operator<T>::transposed)) conjugate_all(room, length);
    elements = room + (first - top);
    diagonal = room[reads_diagonal ? j - top : 0];
    if (p.diagonal == OneOperator<T>::real) diagonal = diagonal.real_part();
  }

  HWY_INLINE Matrix<Abreast<T>> rows_of(const Matrix<Abreast<T>>& x) const { return x.block(first, 0, size, x.cols); }
};

template <class T>
void multiply_abreast(const Application<T>& p, Index first, Index end) {
  const Bands<const T>& a = p.m.a;
  Scratch scratch;
  const Matrix<Abreast<T>> x = abreast_like(p.b, scratch), y = abreast_like<T>(p.c, scratch),
                           old = abreast_like<T>(p.c, scratch);
  Abreast<T>* const room = scratch.take<Abreast<T>>(a.height() + 1);
  const Index size = y.rows * y.cols;
  for (; first < end; first += kLanes<Real<T>>) {
    const Lanewise<T> as(a.start, first, end), cs(p.c.start, first, end);
    Lanewise<T>(p.b.start, first, end).get(p.b, x);
    scale_all(T(0), y.data, size);
    for (Index j = 0; j < a.cols; ++j) {
      const Column<T> column(p, as, j, room);
      for (Index r = 0; p.diagonal != OneOperator<T>::nothing && r < y.cols; ++r)
        y(j, r) = y(j, r) + (p.diagonal == OneOperator<T>::ones ? x(j, r) : column.diagonal * x(j, r));
      if (p.m.form != Operator<T>::transposed)
        add_outer_product(column.rows_of(y), column.elements, &x(j, 0), x.col_stride);
      if (p.m.form == Operator<T>::mirrored && p.m.conjugate) conjugate_all(column.elements, column.size);
      if (p.m.form != Operator<T>::plain) add_combination(&y(j, 0), y.col_stride, column.elements, column.rows_of(x));
    }
    scale_all(p.alpha, y.data, size);
    if (p.beta != T(0)) {
      cs.get(p.c, old);
      scale_all(p.beta, old.data, size);
      for (Index i = 0; i < size; ++i) y.data[i] = y.data[i] + old.data[i];
    }
    cs.put(p.c, y);
  }
}

template <class T>
void solve_abreast(const Application<T>& p, Index first, Index end) {
  const Bands<const T>& a = p.m.a;
  const bool transposed = p.m.form == Operator<T>::transposed, forward = (a.above < 0) != transposed;
  Scratch scratch;
  const Matrix<Abreast<T>> x = abreast_like(p.b, scratch);
  Abreast<T>* const room = scratch.take<Abreast<T>>(a.height() + 1);
  for (; first < end; first += kLanes<Real<T>>) {
    const Lanewise<T> as(a.start, first, end), xs(p.b.start, first, end);
    xs.get(p.b, x);
    scale_all(p.alpha, x.data, x.rows * x.cols);
    for (Index done = 0; done < a.cols; ++done) {
      const Index j = forward ? done : a.cols - 1 - done;
      const Column<T> column(p, as, j, room);
      for (Index i = 0; i < column.size; ++i) column.elements[i] = -column.elements[i];
      if (transposed) add_combination(&x(j, 0), x.col_stride, column.elements, column.rows_of(x));
      if (p.diagonal == OneOperator<T>::stored) {
        const Divisor<T> divisor(column.diagonal);
        for (Index r = 0; r < x.cols; ++r) x(j, r) = divisor.divide(x(j, r));
      }
      if (!transposed) add_outer_product(column.rows_of(x), column.elements, &x(j, 0), x.col_stride);
    }
    xs.put(p.b, x);
  }
}

/// c += alpha (the rows of A from `top` on) (row j of B)^T. The inner loop is the longer one.
template <class T>
HWY_INLINE void add_to_column(Abreast<T>* c, Index top, Index size, Index j, T alpha, const Matrix<Abreast<T>>& a,
                              const Matrix<Abreast<T>>& b) {
  const Abreast<T> factor = Abreast<T>::all(alpha);
  if (a.cols >= size) {
    for (Index i = 0; i < size; ++i)
      c[i].add_product(factor, sum_of_products(a.cols, &a(top + i, 0), a.col_stride, &b(j, 0), b.col_stride));
  } else {
    for (Index k = 0; k < a.cols; ++k) add_multiple(size, factor * b(j, k), &a(top, k), a.row_stride, c, 1);
  }
}

template <class T>
void update_abreast(const Update<T>& p, Index first, Index end) {
  Scratch scratch;
  const Matrix<Abreast<T>> a = abreast_like(p.a, scratch), b = abreast_like(p.b, scratch);
  Abreast<T>* const c = scratch.take<Abreast<T>>(p.c.height());
  for (; first < end; first += kLanes<Real<T>>) {
    Lanewise<T>(p.a.start, first, end).get(p.a, a);
    Lanewise<T>(p.b.start, first, end).get(p.b, b);
    const Lanewise<T> cs(p.c.start, first, end);
    for (Index j = 0; j < p.c.cols; ++j) {
      const Index top = p.c.first_row(j), size = p.c.end_row(j) - top, offset = p.c.column_offset(j) + top;
      if (p.beta != T(0)) cs.get_run(offset, size, c);
      if (p.hermitian) c[j - top] = c[j - top].real_part();
      scale_all(p.beta, c, size);
      add_to_column(c, top, size, j, p.alpha, a, b);
      if (p.both) {
        if (p.hermitian) conjugate_all(c, size);
        add_to_column(c, top, size, j, p.alpha, b, a);
        if (p.hermitian) conjugate_all(c, size);
      }
      if (p.hermitian) c[j - top] = c[j - top].real_part();
      cs.put_run(offset, size, c);
    }
  }
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
