// The Cholesky factorisation A = L L^H, and solves with it. An upper triangle is the lower one of the transpose.
#pragma once

#include "linalg/lapack/device.hpp"
#include "linalg/lapack/steps/cholesky.hpp"

namespace rukh::linalg {

/// B := B L^-H
template <class T>
void divide_by_adjoint(Device device, MatricesIn<T> l, Matrices<T> b) {
  device.trsm(Fill::lower, Diagonal::stored, T(1), l.conjugated(), b.transposed());
}

///     [A11    ]   [L11    ] [L11^H L21^H]        factor A11;  L21 = A21 L11^-H;
///     [A21 A22] = [L21 L22] [      L22^H]        factor A22 - L21 L21^H
template <class T>
void potrf_recursive(Device device, Matrices<T> a, Infos infos, bool is_first) {
  const Index n = a.rows, leaf = 32;
  if (n <= leaf) return device.run(CholeskyBlock<T>{a, infos, is_first});

  const Index n1 = split_point(n, leaf);
  const Matrices<T> a11 = a.block(0, 0, n1, n1), a21 = a.block(n1, 0, n - n1, n1), a22 = trailing(a, n1);
  potrf_recursive(device, a11, infos, is_first);
  divide_by_adjoint(device, a11, a21);
  device.gemm(T(-1), a21, a21.adjoint(), T(1), a22, Fill::lower);
  potrf_recursive(device, a22, infos.trailing(n1), false);
}

/// The same for a tall panel on a GPU, whose step takes the rows below a leaf along.
template <class T>
void potrf_panel(Device device, CholeskyBlock<T> panel) {
  constexpr Index kLeaf = CholeskyBlock<T>::kMostOrder;
  const Matrices<T> a = panel.as;
  if (a.cols <= kLeaf) return device.run(panel);

  const Index n1 = split_point(a.cols, kLeaf);
  const Matrices<T> below = a.block(n1, 0, a.rows - n1, n1);
  potrf_panel<T>(device, {a.col_range(0, n1), panel.infos, panel.is_first, panel.tickets});
  device.gemm(T(-1), below, below.row_range(0, a.cols - n1).adjoint(), T(1), trailing(a, n1), Fill::lower);
  potrf_panel<T>(device, {trailing(a, n1), panel.infos.trailing(n1), false, panel.tickets});
}

/// A GPU updates and factors the next panel beside the update of all that lies beyond it.
template <class T>
void potrf_looking_ahead(Device device, Matrices<T> a, Infos infos) {
  constexpr Index kWidth = 256;
  const Index n = a.rows;
  const Vectors<int> tickets = device.vectors<int>(1);
  if (n > CholeskyBlock<T>::kMostOrder) device.clear(as_infos(tickets));
  if (n <= 4 * kWidth) return potrf_panel<T>(device, {a, infos, true, tickets});

  potrf_panel<T>(device, {a.col_range(0, kWidth), infos, true, tickets});
  for (Index j = kWidth; j < n; j += kWidth) {
    const Index cols = std::min(kWidth, n - j);
    const Matrices<T> done = a.block(j, j - kWidth, n - j, kWidth), rest = done.row_range(cols, n - j - cols);
    const Matrices<T> next = a.block(j, j, n - j, cols);
    device.meet();
    device.aside([&] {
      device.gemm(T(-1), done, done.row_range(0, cols).adjoint(), T(1), next, Fill::lower);
      potrf_panel<T>(device, {next, infos.trailing(j), false, tickets});
    });
    device.gemm(T(-1), rest, rest.adjoint(), T(1), trailing(a, j + cols), Fill::lower);
  }
  device.meet();
}

/// `infos` gets the order of the first leading minor that is not positive definite, or 0.
template <class T>
void potrf(Device device, Matrices<T> a, Infos infos) {
  if (a.rows == 0)
    device.clear(infos);
  else if (device.on_gpu())
    potrf_looking_ahead(device, a, infos);
  else
    potrf_recursive(device, a, infos, true);
}

/// B := L^-H L^-1 B
template <class T>
void potrs(Device device, MatricesIn<T> l, Matrices<T> b) {
  device.trsm(Fill::lower, Diagonal::stored, T(1), l, b);
  device.trsm(Fill::upper, Diagonal::stored, T(1), l.adjoint(), b);
}

}  // namespace rukh::linalg
