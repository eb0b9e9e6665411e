// The kernels of cpu/abreast.hpp. The operand that may be a band or a triangle passes through a column at a time, and
// the others are held whole.
#pragma once

#include "libs/dense/cpu/abreast.hpp"
#include "libs/dense/cpu/simd/wide.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// y += factor x.
template <class T>
HWY_INLINE void add_multiple(Index size, const Wide<T> factor, const Wide<T>* x, Index x_step, Wide<T>* y,
                             Index y_step) {
  for (; size > 0; --size, x += x_step, y += y_step) y->add_product(*x, factor);
}

template <class T>
HWY_INLINE Wide<T> sum_of_products(Index size, const Wide<T>* x, Index x_step, const Wide<T>* y, Index y_step) {
  Wide<T> even = Wide<T>::all(0), odd = even;
  for (; size > 1; size -= 2, x += 2 * x_step, y += 2 * y_step)
    even.add_product(*x, *y), odd.add_product(x[x_step], y[y_step]);
  if (size > 0) even.add_product(*x, *y);
  return even + odd;
}

/// x := factor x. A complex 1 would turn an infinity into NaN, and with 0 nothing is read.
template <class T>
HWY_INLINE void scale_all(T factor, Wide<T>* x, Index size) {
  const Wide<T> by = Wide<T>::all(factor);
  if (factor == T(0)) {
    for (Index i = 0; i < size; ++i) x[i] = by;
  } else if (factor != T(1)) {
    for (Index i = 0; i < size; ++i) x[i] = x[i] * by;
  }
}

/// Column j of an Application's matrix.
template <class T>
struct WideColumn {
  Index first, size;  ///< its rows
  Wide<T>* elements;
  Wide<T> diagonal;

  HWY_INLINE WideColumn(const Application<T>& p, const Lanewise<T>& a, Index j, Wide<T>* room)
      : first(p.m.a.first_row(j)), size(std::max<Index>(p.m.a.end_row(j) - first, 0)) {
    const bool reads_diagonal = p.diagonal >= OneOperator<T>::stored;
    const Index top = reads_diagonal ? std::min(first, j) : first, length = size + reads_diagonal;
    if (length > 0) a.get_run(p.m.a.column_offset(j) + top, length, room);
    if (p.conjugate != (p.m.conjugate && p.m.form == Operator<T>::transposed)) conjugate_all(room, length);
    elements = room + (first - top);
    diagonal = room[reads_diagonal ? j - top : 0];
    if (p.diagonal == OneOperator<T>::real) diagonal = diagonal.real_part();
  }
};

template <class T>
void multiply_abreast(const Application<T>& p, Index first, Index end) {
  const Bands<const T>& a = p.m.a;
  Scratch scratch;
  const Matrix<Wide<T>> x = wide_like(p.b, scratch), y = wide_like<T>(p.c, scratch), old = wide_like<T>(p.c, scratch);
  Wide<T>* const room = scratch.take<Wide<T>>(a.height() + 1);
  const Index size = y.rows * y.cols;
  for (; first < end; first += kLanes<Real<T>>) {
    const Lanewise<T> as(a.start, first, end), cs(p.c.start, first, end);
    Lanewise<T>(p.b.start, first, end).get(p.b, x);
    scale_all(T(0), y.data, size);
    for (Index j = 0; j < a.cols; ++j) {
      const WideColumn<T> column(p, as, j, room);
      for (Index r = 0; p.diagonal != OneOperator<T>::nothing && r < y.cols; ++r)
        y(j, r) = y(j, r) + (p.diagonal == OneOperator<T>::ones ? x(j, r) : column.diagonal * x(j, r));
      for (Index r = 0; p.m.form != Operator<T>::transposed && r < y.cols; ++r)
        add_multiple(column.size, x(j, r), column.elements, 1, &y(column.first, r), y.row_stride);
      if (p.m.form == Operator<T>::mirrored && p.m.conjugate) conjugate_all(column.elements, column.size);
      for (Index r = 0; p.m.form != Operator<T>::plain && r < y.cols; ++r)
        y(j, r) = y(j, r) + sum_of_products(column.size, column.elements, 1, &x(column.first, r), x.row_stride);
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
  const Matrix<Wide<T>> x = wide_like(p.b, scratch);
  Wide<T>* const room = scratch.take<Wide<T>>(a.height() + 1);
  for (; first < end; first += kLanes<Real<T>>) {
    const Lanewise<T> as(a.start, first, end), xs(p.b.start, first, end);
    xs.get(p.b, x);
    scale_all(p.alpha, x.data, x.rows * x.cols);
    for (Index done = 0; done < a.cols; ++done) {
      const Index j = forward ? done : a.cols - 1 - done;
      const WideColumn<T> column(p, as, j, room);
      for (Index r = 0; transposed && r < x.cols; ++r)
        x(j, r) = x(j, r) + -sum_of_products(column.size, column.elements, 1, &x(column.first, r), x.row_stride);
      if (p.diagonal == OneOperator<T>::stored) {
        const Divisor<T> divisor(column.diagonal);
        for (Index r = 0; r < x.cols; ++r) x(j, r) = divisor.divide(x(j, r));
      }
      for (Index r = 0; !transposed && r < x.cols; ++r)
        add_multiple(column.size, -x(j, r), column.elements, 1, &x(column.first, r), x.row_stride);
    }
    xs.put(p.b, x);
  }
}

/// c += alpha (the rows of A from `top` on) (row j of B)^T. The inner loop is the longer one.
template <class T>
HWY_INLINE void add_to_column(Wide<T>* c, Index top, Index size, Index j, T alpha, const Matrix<Wide<T>>& a,
                              const Matrix<Wide<T>>& b) {
  const Wide<T> factor = Wide<T>::all(alpha);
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
  const Matrix<Wide<T>> a = wide_like(p.a, scratch), b = wide_like(p.b, scratch);
  Wide<T>* const c = scratch.take<Wide<T>>(p.c.height());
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
