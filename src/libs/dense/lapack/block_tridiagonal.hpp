// The block LU factorisation of a block-tridiagonal matrix, without pivoting:
//
//     [B0 C0      ]   [L0      ] [I U0   ]
//     [A0 B1 C1   ] = [A0 L1   ] [  I  U1]        L_k = B_k - A_(k-1) U_(k-1),   U_k = L_k^-1 C_k
//     [   A1 B2 ..]   [   A1 L2] [     I ]
//
// Each of A, B, C and X is a row of blocks. B's are replaced by the LU factors of the L_k, and C's by the U_k.
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/lapack/lu.hpp"

namespace rukh::linalg {

template <class T>
void geblttrf(Device device, Matrices<T> a, Matrices<T> b, Matrices<T> c, Infos infos) {
  if (device.only_measures()) return;  // it takes no workspace, and may have billions of blocks
  const Index n = b.rows;
  clear(device, infos);
  for (Index j = 0; j < b.cols; j += n) {
    if (j > 0) gemm(device, T(-1), a.col_range(j - n, n), c.col_range(j - n, n), T(1), b.col_range(j, n));
    device.run(Getrf<T>{b.col_range(j, n), {}, infos.trailing(j), false});
    if (j < c.cols) getrs(device, b.col_range(j, n), {}, c.col_range(j, n));
  }
}

/// X := M^-1 X
template <class T>
void geblttrs(Device device, Index blocks, Matrices<T> a, Matrices<T> b, Matrices<T> c, Matrices<T> x) {
  if (x.empty() || device.only_measures()) return;
  const auto at = [](Matrices<T> row, Index k, Index width) { return row.col_range(k * width, width); };
  const Index n = b.rows, nrhs = x.cols / blocks;
  for (Index k = 0; k < blocks; ++k) {
    if (k > 0) gemm(device, T(-1), at(a, k - 1, n), at(x, k - 1, nrhs), T(1), at(x, k, nrhs));
    getrs(device, at(b, k, n), {}, at(x, k, nrhs));
  }
  for (Index k = blocks - 2; k >= 0; --k) gemm(device, T(-1), at(c, k, n), at(x, k + 1, nrhs), T(1), at(x, k, nrhs));
}

}  // namespace rukh::linalg
