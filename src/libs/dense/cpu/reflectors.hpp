// Householder reflectors on the CPU, for one problem that is too small or too narrow to repay gemm.
#pragma once

#include <algorithm>

#include "libs/base/view.hpp"

namespace rukh::linalg::cpu {

/// Reflectors I - scalar(k) v_k v_k^H, one after the other. v_k is below the diagonal of V, which may be any view.
template <class T>
struct Sequence {
  /// A complex reflector is two real ones, and four of those make a block.
  static constexpr Index kParts = kIsComplex<T> ? 2 : 1, kPerBlock = 4 / kParts;

  Matrix<T> v;
  Vector<T> tau;
  bool ascending;  ///< or else the last comes first
  bool conjugates_tau;

  T scalar(Index k) const { return conjugates_tau ? conj(tau[k]) : tau[k]; }
  Index blocks() const { return ceil_div(tau.size, kPerBlock); }
  /// The first reflector of the block that is applied in this step.
  Index first_of(Index step) const { return (ascending ? step : blocks() - 1 - step) * kPerBlock; }
  Index count_from(Index first) const { return std::min(kPerBlock, tau.size - first); }

  /// About how long so many reflectors take on C.
  static double cycles(Index reflectors, Index rows, Index cols) {
    return static_cast<double>(reflectors) * kParts * rows * cols * sizeof(T) / 32;
  }
};

/// Where column j begins in memory, if it is contiguous but may run backwards.
template <class T>
T* lowest_of(Matrix<T> a, Index j) {
  return &a(a.row_stride > 0 ? 0 : a.rows - 1, j);
}

/// Applies them to a C whose rows or columns are contiguous, forwards or backwards. If C is the identity in its first
/// columns, `onto_identity` may save work.
template <class T>
void reflect(const Sequence<T>& sequence, Matrix<T> c, int threads, bool onto_identity = false);

/// The same, with a lane of the vectors for each column of C.
template <class T>
void reflect_across(const Sequence<T>& sequence, Matrix<T> c, int threads);

/// The QR factorisation of a small column-major A in that way, one reflector at a time.
template <class T>
void factor_across(Matrix<T> a, Vector<T> tau);

}  // namespace rukh::linalg::cpu
