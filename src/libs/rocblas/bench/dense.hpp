// A plain matrix of complex doubles, in which rocblas-bench writes each routine's definition.
#pragma once

#include <complex>
#include <functional>
#include <vector>

#include "libs/base/scalar.hpp"

namespace rukh::bench {

using linalg::Index;
using Z = std::complex<double>;

class Dense {
 public:
  Dense() = default;
  Dense(Index m, Index n, const std::function<Z(Index i, Index j)>& element) : rows(m), cols(n), values_(m * n) {
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < m; ++i) (*this)(i, j) = element(i, j);
    }
  }
  explicit Dense(Z value) : rows(1), cols(1), values_{value} {}

  Z& operator()(Index i, Index j = 0) { return values_[i + j * rows]; }
  Z operator()(Index i, Index j = 0) const { return values_[i + j * rows]; }

  /// The transpose, or the adjoint.
  Dense flipped(bool conjugate = false) const {
    return {cols, rows, [&](Index i, Index j) { return conjugate ? std::conj((*this)(j, i)) : (*this)(j, i); }};
  }

  friend Dense operator+(const Dense& a, const Dense& b) {
    return {a.rows, a.cols, [&](Index i, Index j) { return a(i, j) + b(i, j); }};
  }
  friend Dense operator*(Z factor, const Dense& a) {
    return {a.rows, a.cols, [&](Index i, Index j) { return factor * a(i, j); }};
  }
  friend Dense operator*(const Dense& a, const Dense& b) {
    Dense c(a.rows, b.cols, [](Index, Index) { return 0; });
    for (Index j = 0; j < c.cols; ++j) {
      for (Index k = 0; k < a.cols; ++k) {
        for (Index i = 0; i < c.rows; ++i) c(i, j) += a(i, k) * b(k, j);
      }
    }
    return c;
  }

  /// The inverse of this triangular matrix, times `b`.
  Dense solve(bool lower, Dense b) const {
    for (Index j = 0; j < b.cols; ++j) {
      for (Index step = 0; step < rows; ++step) {
        const Index k = lower ? step : rows - 1 - step;
        b(k, j) /= (*this)(k, k);
        for (Index i = lower ? k + 1 : 0; i < (lower ? rows : k); ++i) b(i, j) -= (*this)(i, k) * b(k, j);
      }
    }
    return b;
  }

  Index rows = 0, cols = 0;

 private:
  std::vector<Z> values_;
};

}  // namespace rukh::bench
