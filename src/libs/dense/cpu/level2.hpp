// Level 2 on one problem, for the CPU's other special forms.
#pragma once

#include <optional>

#include "libs/dense/blas/matrix_vector.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg::cpu {

/// The matrix of an Operator for one problem, to which a diagonal may be added.
template <class T>
struct OneOperator {
  /// `stored` and `real` are where A would have its diagonal.
  enum Added : std::uint8_t { nothing, ones, stored, real };
  static constexpr Added of(Diagonal diagonal) { return diagonal == Diagonal::unit ? ones : stored; }

  Band<const T> a;
  Operator<T>::Form form;
  bool conjugate = false;
  Added diagonal = nothing;
};

/// About how many elements A has.
inline double element_count(const BandShape& a) {
  const auto corner = [&](Index along, Index across) {
    const double length = std::max<Index>(along, 0), cut = std::max<double>(length - across, 0);
    return (length * (length + 1) - cut * (cut + 1)) / 2;
  };
  const double elements =
      1.0 * a.rows * a.cols - corner(a.rows - 1 - a.below, a.cols) - corner(a.cols - 1 - a.above, a.rows);
  return std::clamp<double>(elements, 0, 1.0 * a.height() * a.cols);
}

inline bool is_rectangle(const BandShape& a) { return a.below >= a.rows - 1 && a.above >= a.cols - 1; }

/// The columns of a narrow band would leave most lanes idle. So the lanes run along its diagonals instead.
template <class T>
bool is_narrow(const BandShape& a) {
  const Index diagonals = a.below + a.above + 1, most = tuning::cpu::kNarrowDiagonals[sizeof(Real<T>) == 4 ? 0 : 1];
  return diagonals <= most && a.growth == 0 && a.cols >= 4 * most;
}

/// The part `fill` of a matrix, unless that is the conjugate of one whose columns are contiguous.
template <class T>
std::optional<OneOperator<T>> as_operator(const Matrix<const T>& a, Fill fill = Fill::full) {
  if (a.row_stride == 1 && !a.conjugate && (a.rows > 1 || a.col_stride != 1))
    return OneOperator<T>{{BandShape::dense(a.rows, a.cols, a.col_stride, fill), a.data}, Operator<T>::plain};
  if (a.col_stride != 1) return {};
  const BandShape stored = BandShape::dense(a.cols, a.rows, a.row_stride, flipped(fill));
  return OneOperator<T>{{stored, a.data}, Operator<T>::transposed, a.conjugate};
}

/// y := alpha M x + beta y, for an alpha that is not zero. Uses as many of `threads` as pay.
template <class T>
void gemv(T alpha, const OneOperator<T>& m, const Vector<const T>& x, T beta, const Vector<T>& y, int threads);

/// x := M^-1 x, where A is a triangle.
template <class T>
void trsv(Diagonal diagonal, const OneOperator<T>& m, const Vector<T>& x, int threads);

}  // namespace rukh::linalg::cpu
