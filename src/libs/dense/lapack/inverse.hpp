// Inverses. Each is formed in the workspace, so that a singular matrix can be left as it was.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/blas/trtri.hpp"
#include "libs/dense/lapack/lu.hpp"
#include "libs/dense/lapack/steps/scale.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

/// Room for a square matrix that is stored in the same order as A.
template <class T>
Matrices<T> square_like(Device& device, Matrices<T> a) {
  const Matrices<T> x = device.matrices<T>(a.rows, a.rows);
  return a.row_stride == 1 ? x : x.transposed();
}

/// X := L^-1, with zeros above its diagonal. X is stored in the same order as L. `infos` gets the position of the first
/// zero on L's diagonal, or 0.
template <class T>
void trtri(Device device, Diagonal diag, MatricesIn<T> l, Matrices<T> x, Infos infos) {
  device.run(FindZero<T>{diagonal(l).segment(0, diag == Diagonal::unit ? 0 : l.rows), infos});
  set_identity(device, x.row_stride == 1 ? x : x.transposed());
  invert_triangle(device, Fill::lower, diag, l, x, false);
}

/// L := L^-1, unless `infos` gets the position of a zero on its diagonal.
template <class T>
struct Trtri {
  Diagonal diagonal;
  Matrices<T> a;
  Infos infos;

  bool empty() const { return a.empty(); }

  void operator()(Device device) const {
    const Matrices<T> x = square_like(device, a);
    trtri(device, diagonal, a, x, infos);
    const Index unit = diagonal == Diagonal::unit ? 1 : 0, order = a.rows - unit;
    device.run(Copy<T>{x.block(unit, 0, order, order), a.block(unit, 0, order, order), {Fill::lower}, infos});
  }
};

/// The lower triangle of A := L^H L, where it holds L. Its diagonal is real but for rounding errors.
///
///     [L11^H L11 + L21^H L21            ]
///     [L22^H L21               L22^H L22]
template <class T>
struct Lauum {
  Matrices<T> a;

  bool empty() const { return a.empty(); }

  void operator()(Device device) const {
    const Index block = tuning::kLauumBlock(device);
    if (a.rows <= block) {
      const Matrices<T> l = copy_of(device, a, {Fill::lower, Shape::triangular});
      return gemm(device, T(1), l.adjoint(), l, T(0), a, Fill::lower);
    }
    const Halves h(Fill::lower, a.rows, block);
    device.run(Lauum{h.a11(a)});
    gemm(device, T(1), h.a21(a).adjoint(), h.a21(a), T(1), h.a11(a), Fill::lower);
    trmm(device, Fill::upper, T(1), h.a22(a).adjoint(), h.a21(a), h.a21(a));
    device.run(Lauum{h.a22(a)});
  }
};

/// The lower triangle of A := (L L^H)^-1, where it holds L, with `infos` as for Trtri.
template <class T>
struct Potri {
  Matrices<T> a;
  Infos infos;

  bool empty() const { return a.empty(); }

  void operator()(Device device) const {
    const Matrices<T> x = square_like(device, a);
    trtri(device, Diagonal::stored, a, x, infos);
    device.run(Lauum<T>{x});
    device.run(Copy<T>{x, a, {Fill::lower, Shape::hermitian_part}, infos});
  }
};

/// C := A^-1 = U^-1 L^-1 P, where `lu` holds the factors of P A, with `infos` as for Trtri. C may be `lu`.
template <class T>
struct Getri {
  Matrices<const T> lu;
  Pivots pivots;
  Matrices<T> c;
  Infos infos;

  bool empty() const { return c.empty(); }

  void operator()(Device device) const {
    const Matrices<T> x = device.matrices<T>(lu.rows, lu.rows);
    trtri(device, Diagonal::stored, lu.transposed(), x.transposed(), infos);
    trsm(device, Fill::upper, Diagonal::unit, T(1), lu.transposed(), x.transposed());
    if (pivots) device.run(SwapRows<T>{x.transposed(), pivots, x.rows, Order::backward});
    device.run(Copy<T>{x, c, {}, infos});
  }
};

/// Runs one of these steps. An empty matrix still has its `infos` to clear.
template <class Step>
void invert(const Device& device, const Step& step) {
  step.empty() ? clear(device, step.infos) : device.run(step);
}

}  // namespace rukh::linalg
