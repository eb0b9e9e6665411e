// Products of Householder reflectors, applied a block at a time as I - V T V^H (Schreiber and Van Loan, 1989).
#pragma once

#include "libs/dense/blas/gemm.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/blas/trsm.hpp"
#include "libs/dense/lapack/steps/householder.hpp"
#include "libs/dense/tuning.hpp"

namespace rukh::linalg {

enum class Side : std::uint8_t { left, right };

/// Q = H_0 H_1 ..., as QR leaves it: vector j is below the diagonal in column j of V. The other factorisations are
/// views of this one. LQ and RQ are the adjoints of QR and QL, and QL is QR with its rows and columns reversed.
template <class T>
struct Reflectors {
  Matrices<T> v;
  Vectors<T> tau;
  bool backward = false;  ///< V is a reversed view, so that its first row acts on the last of an operand

  static Reflectors of(Matrices<T> stored, Vectors<T> tau, bool backward) {
    return backward ? Reflectors{reversed(stored), reversed(tau), true} : Reflectors{stored, tau};
  }
  /// The reflectors from j on, at most `count` of them.
  Reflectors part(Index j, Index count) const {
    count = std::min(count, tau.size - j);
    return {v.block(j, j, v.rows - j, count), tau.segment(j, count), backward};
  }
  /// Those of a reduction, which begin one row down.
  Reflectors shifted() const {
    const Index count = std::min(v.rows - 1, tau.size);
    return {v.block(1, 0, v.rows - 1, count), tau.segment(0, count), backward};
  }
  /// The rows of C that they act on.
  Matrices<T> rows_of(Matrices<T> c) const { return c.row_range(backward ? 0 : c.rows - v.rows, v.rows); }
  /// The part of C that they act on, as the view on which V acts from the left. C Q is the adjoint of Q^H C^H.
  Matrices<T> turned(Side side, Matrices<T> c) const {
    const Matrices<T> reached = rows_of(side == Side::left ? c : c.adjoint());
    return backward ? upside_down(reached) : reached;
  }

  /// V with its ones and zeros, and with its rows in the order of an operand's.
  Matrices<T> written_out(Device& device) const {
    const Matrices<T> whole = device.matrices<T>(v.rows, v.cols);
    device.run(Copy<T>{v, backward ? upside_down(whole) : whole, {Fill::lower, Shape::unit_triangular}});
    return whole;
  }
};

/// The upper triangular T of a block. Its inverse is diag(tau)^-1 plus the part S of V^H V above the diagonal, so
/// T = (I + diag(tau) S)^-1 diag(tau), in which a tau may be zero.
template <class T>
Matrices<T> triangular_factor(Device& device, Matrices<T> v, Vectors<T> tau) {
  const Matrices<T> t = device.matrices<T>(v.cols, v.cols), gram = Device(device).matrices<T>(v.cols, v.cols);
  gemm(device, T(1), v.adjoint(), v, T(0), gram);
  device.run(WeighByTau<T>{tau, gram, t});
  trsm(device, Fill::upper, Diagonal::unit, T(1), gram, t);
  return t;
}

/// C := H C or C H, for H = I - V T V^H.
template <class T>
void apply_block(Device device, Side side, Matrices<T> v, Matrices<T> t, Matrices<T> c) {
  if (side == Side::right) c = c.transposed(), v = v.conjugated(), t = t.transposed();
  const Matrices<T> products = device.matrices<T>(v.cols, c.cols), amounts = device.matrices<T>(v.cols, c.cols);
  gemm(device, T(1), v.adjoint(), c, T(0), products);
  gemm(device, T(1), t, products, T(0), amounts);
  gemm(device, T(-1), v, amounts, T(1), c);
}

/// Whether the columns of C are too short or too few to repay triangular factors and gemm, and can do without a copy.
template <class T>
bool is_reflected_directly(const Device& device, Matrices<T> c) {
  constexpr Index kBytes = sizeof(T);
  if (!is_plain(c) && !tuning::kReflectsViews(device)) return false;
  if (std::abs(c.row_stride) != 1)
    return c.rows <= tuning::kDirectRows(device) && c.cols * kBytes >= tuning::kDirectRowBytes(device);
  return c.cols <= tuning::kDirectColumns(device) || c.rows * kBytes <= tuning::kDirectColumnBytes(device);
}

/// C := Q C or Q^H C for such a C, whose rows are in the order of V's.
template <class T>
void reflect_directly(Device device, Reflectors<T> q, bool adjoint, Matrices<T> c, bool is_identity = false) {
  const Matrices<T> v = tuning::kReflectsViews(device) ? q.v : made_plain(device, q.v, Fill::lower);
  device.run(ApplyReflectors<T>{v, q.tau, adjoint, c, is_identity});
}

/// C := Q C or C Q, or the same with Q^H, for reflectors that make one block. If C `is_identity` in as many
/// columns as they are, some of the work may be saved.
template <class T>
void apply_together(Device device, Reflectors<T> q, Side side, bool adjoint, Matrices<T> c, bool is_identity = false) {
  if (c.empty()) return;
  if (const Matrices<T> turned = q.turned(side, c); is_reflected_directly(device, turned))
    return reflect_directly(device, q, adjoint != (side == Side::right), turned, is_identity);
  const Matrices<T> v = q.written_out(device), t = triangular_factor(device, v, q.tau);
  c = side == Side::left ? q.rows_of(c) : q.rows_of(c.transposed()).transposed();
  apply_block(device, side, v, adjoint ? t.adjoint() : t, c);
}

/// How many reflectors make a block, for an operand of this breadth. Making its T costs as much as applying it to so
/// many columns.
inline Index block_width(const Device& device, Index breadth) {
  const auto [narrow, middle, wide] = tuning::kReflectorBlocks;
  return breadth >= tuning::kWideBlocksFrom(device)     ? wide
         : breadth >= tuning::kMiddleBlocksFrom(device) ? middle
                                                        : narrow;
}

/// C := Q C or C Q, or the same with Q^H. Q may be smaller than C, and then acts on the end that its vectors reach.
template <class T>
void apply(Device device, Reflectors<T> q, Side side, bool adjoint, Matrices<T> c) {
  if (c.empty() || q.tau.size <= 0) return;
  const Matrices<T> turned = q.turned(side, c);
  if (device.tries(ApplyReflectors<T>{q.v, q.tau, adjoint != (side == Side::right), turned, false})) return;
  if (is_reflected_directly(device, turned)) return apply_together(device, q, side, adjoint, c);
  if (!is_plain(turned) && turned.cols <= std::min(tuning::kDirectColumns(device), 4 * (q.tau.size - 1))) {
    const Matrices<T> plain = copy_of(device, turned);
    reflect_directly(device, q, adjoint != (side == Side::right), plain);
    return copy(device, plain, turned);
  }
  const Index width = block_width(device, side == Side::left ? c.cols : c.rows), blocks = ceil_div(q.tau.size, width);
  const bool first_block_first = (side == Side::left) == adjoint;
  for (Index k = 0; k < blocks; ++k)
    apply_together(device, q.part((first_block_first ? k : blocks - 1 - k) * width, width), side, adjoint, c);
}

/// `to` := the first columns of Q, where `to` is the view that holds V, which may begin a row down. Each block leaves
/// the columns of the identity before it alone.
template <class T>
struct FormQ {
  Reflectors<T> q;
  Matrices<T> to;

  bool empty() const { return to.empty(); }

  void operator()(Device device) const {
    const Matrices<T> x = device.matrices<T>(to.rows, to.cols);
    const Index width = block_width(device, to.cols), shift = to.rows - q.v.rows;
    set_identity(device, x);
    const bool at_once = device.tries(ApplyReflectors<T>{q.v, q.tau, false, trailing(x, shift), true});
    for (Index j = round_up(q.tau.size, width) - width; j >= 0 && !at_once; j -= width)
      apply_together(device, Reflectors<T>{q.v, q.tau}.part(j, width), Side::left, false, trailing(x, j + shift), true);
    copy(device, x, to);
  }
};

}  // namespace rukh::linalg
