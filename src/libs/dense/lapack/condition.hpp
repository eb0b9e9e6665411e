// Estimates a condition number from a matrix's factors.
#pragma once

#include "libs/dense/blas/trsm.hpp"
#include "libs/dense/lapack/norm.hpp"

namespace rukh::linalg {

/// result := about 1 / (norm |A^-1|) in the one norm, or for `by_rows` in the infinity norm, where `lu` holds the
/// factors of one matrix P A. P changes neither norm.
template <class T>
void gecon(Device device, bool by_rows, MatricesIn<T> lu, VectorsIn<Real<T>> norm, Vectors<Real<T>> result) {
  using Climb = ClimbNorm<T>;
  constexpr int kMostColumns = 4;
  const Matrices<T> both = device.matrices<T>(lu.rows, 2), x = both.col_range(0, 1);
  const auto state = device.vectors<typename Climb::State>(1);
  const Scalar<T> going = Scalar<T>::at(reinterpret_cast<const T*>(state.start.data));
  const auto step = [&](Climb::Stage stage, Matrices<T> on) { device.run(Climb{stage, on, state, norm, result}); };
  const auto solve = [&](bool adjoint, Matrices<T> b) {
    const Matrices<const T> factors = adjoint ? lu.adjoint() : lu;
    trsm(device, Fill::lower, adjoint ? Diagonal::stored : Diagonal::unit, going, factors, b);
    trsm(device, Fill::upper, adjoint ? Diagonal::unit : Diagonal::stored, going, factors, b);
  };

  step(Climb::start, both);
  solve(by_rows, both);
  for (int tried = 0; tried < kMostColumns; ++tried) {
    step(Climb::signs, tried == 0 ? both : x);
    solve(!by_rows, x);
    step(Climb::column, x);
    solve(by_rows, x);
  }
  step(Climb::finish, x);
}

}  // namespace rukh::linalg
