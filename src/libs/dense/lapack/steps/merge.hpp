// The conquering half of divide and conquer. In the bases of its children's vectors, a node of the tree (divide.hpp) is
//
//     D + z z^T                   if tridiagonal
//     D + e_k z^T, with d_k = 0   if bidiagonal, where k is the left child's last column; its Gram matrix is
//                                 D^2 + z z^T
//
// A d_i with a negligible z_i is a value already. So is one of two d_i that nearly agree, after a rotation that moves
// its z_i to the other. The remaining values are the roots x of the secular equation, with the vectors (D - x)^-1 z.
#pragma once

#include "libs/dense/lapack/steps/divide.hpp"
#include "libs/dense/lapack/steps/secular.hpp"

namespace rukh::linalg {

/// Replaces the children's values by the node's, and finds the matrices by which their vectors are to be multiplied.
/// Those hold the rotations and the sorting too, so that no size depends on the data. It computes in double precision.
template <class R>
struct Merge {
  static constexpr Index kReals = 15, kIntegers = 6;

  Condensed<R> matrix;
  Level level;
  Matrices<const R> vs;
  Matrices<R> u_mixes, v_mixes;  ///< row-major, with a diagonal block for each node
  Matrices<double> reals;
  Matrices<int> integers;

  Teamwork effort() const {
    return {.teams = vs.count * level.nodes, .breadth = square(level.length(level.nodes - 1)), .rounds = 8};
  }

  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index t) const {
    const Index b = t / level.nodes, node = t % level.nodes, lo = level.begin(node), size = level.length(node);
    const Node x(*this, b, lo, size, level.children().length(2 * node));
    const Matrix<const R> v = vs[b].block(lo, lo, size, size);
    R* const values = &matrix.values[b][lo];

    // z joins the last row of the left child's V to the first of the right child's.
    const double coupling = matrix.e[b][lo + x.cut - 1], root = square_root(abs1(coupling));
    const double left = x.squared ? matrix.d[b][lo + x.cut - 1] : root;
    const double right = x.squared ? coupling : with_sign_of(coupling, root);
    team.split_finely(size, size / 2, [&](Team part, Index i) {
      const auto key = [&](Index k) { return k == x.zero ? R(-1) : values[k]; };
      const Index rank = i >= x.active ? i
                         : x.squared   ? rank_of(part, i, x.active, key)
                                       : rank_of(part, i, x.active, [=](Index k) { return values[k]; });
      if (!part.leader()) return;
      x.z[i] = i < x.cut ? left * v(x.cut - 1, i) : right * v(x.cut, i);
      x.results[i] = values[i], x.slots[i] = -1, x.order[rank] = i;
    });
    team.once([&] { x.deflate(x.squared ? 1 : square_root(2 * abs1(coupling))); });

    const Secular secular{x.counts[0], x.poles, x.weights, x.squared};
    team.split_finely(secular.size, 10 * secular.size + 500, [&](Team part, Index j) {
      const Secular::Root found = secular.root(part, j, std::max<double>(kEpsilon<R> / 256, kEpsilon<double>));
      if (!part.leader()) return;
      x.origins[j] = found.origin, x.offsets[j] = found.offset, x.results[x.kept[j]] = secular.value(found);
    });
    team.split_finely(size, 2 * size, [&](Team part, Index i) {
      const double corrected = i < secular.size ? secular.corrected(part, i, x.origins, x.offsets) : 0;
      const double direction = x.squared ? -1 : 1;
      const Index place =
          i < x.active ? rank_of(part, i, x.active, [&](Index k) { return direction * x.results[k]; }) : i;
      if (part.leader()) x.corrected[i] = corrected, x.order[place] = i, values[place] = x.results[i];
    });
    team.split_finely(secular.size, 2 * secular.size, [&](Team part, Index j) {
      // The squares of the root's two vectors are the parts of one sum.
      const Complex<double> squares = total(part, secular.size, [&](Index i) {
        const double element = x.corrected[i] / secular.distance(i, {x.origins[j], x.offsets[j]});
        return Complex<double>(square(element), square(x.poles[i] * element));
      });
      if (part.leader()) x.v_scales[j] = 1 / square_root(squares.re), x.u_scales[j] = 1 / square_root(1 + squares.im);
    });

    const Matrix<R> v_mix = v_mixes[b].block(lo, lo, size, size), u_mix = u_mixes[b].block(lo, lo, size, size);
    team.each(size, [=](Index column) {
      // The scales of a column that has deflated are zero, and its root lies beyond all the poles.
      const Index j = x.slots[x.order[column]];
      x.columns[0][column] = j < 0 ? 0 : x.origins[j], x.columns[1][column] = j < 0 ? kFar : x.offsets[j];
      x.columns[2][column] = j < 0 ? 0 : x.v_scales[j], x.columns[3][column] = j < 0 ? 0 : x.u_scales[j];
    });
    team.split_finely(size, 2 * size, [&](Team part, Index row) {
      const Index i = x.slots[row];
      R *const in_v = &v_mix(row, 0), *const in_u = &u_mix(row, 0);
      if (i < 0) {
        const auto identity = [=, order = x.order](R* to) {
          part.each(size, [=](Index k) { to[k] = order[k] == row; });
        };
        identity(in_v);
        if (x.squared) identity(in_u);
        return;
      }
      const double pole = x.poles[i], weight = x.corrected[i];
      const auto [origins, offsets, v_scales, u_scales] = x.columns;
      if (!x.squared)
        return part.each(size, [=](Index k) { in_v[k] = weight / ((pole - origins[k]) - offsets[k]) * v_scales[k]; });
      part.each(size, [=](Index k) {
        const double element = weight / ((pole - origins[k]) * (pole + origins[k]) - offsets[k]);
        const double left_element = i == 0 ? -1 : pole * element;
        const double v_scale = v_scales[k], u_scale = u_scales[k];
        in_v[k] = element * v_scale, in_u[k] = left_element * u_scale;
      });
    });
    team.ranges(size, [&](Index first, Index end) {
      for (Index r = x.counts[1] - 1; r >= 0; --r) {
        const Rotation<R> inverse(x.cosines[r], -x.sines[r], x.onto[r], x.from[r]);
        inverse.apply(v_mix.block(0, first, size, end - first).transposed());
        if (x.squared && x.onto[r] != x.zero) inverse.apply(u_mix.block(0, first, size, end - first).transposed());
      }
    });
  }

 private:
  static constexpr double kFar = 0x1p20;

  /// A node's part of the workspace.
  struct Node {
    bool squared;
    Index cut;     ///< the left child's size
    Index active;  ///< the columns but for a bidiagonal node's null vector
    Index zero;    ///< the k with d_k = 0, or none

    double *z, *results;                  // by column
    double *poles, *weights, *corrected;  // by slot: a column that has not deflated, in ascending order
    double *origins, *offsets;            // the root that follows each pole
    double *u_scales, *v_scales;          // the reciprocal norms of its vectors
    double *cosines, *sines;              // by rotation
    double* columns[4];                   // by column of the result: its origin, offset and two scales
    int *order, *slots, *kept;            // the columns by rank, the slot of each column or -1, the column of each slot
    int *from, *onto;                     // the columns of each rotation
    int* counts;                          // of the slots and of the rotations

    RUKH_ANYWHERE Node(const Merge& merge, Index b, Index lo, Index size, Index left)
        : squared(merge.matrix.is_bidiagonal), cut(left), active(size - squared), zero(squared ? left - 1 : -1) {
      const Matrix<double> r = merge.reals[b].block(lo, 0, size, kReals);
      z = &r(0, 0), results = &r(0, 1), poles = &r(0, 2), weights = &r(0, 3), corrected = &r(0, 4);
      origins = &r(0, 5), offsets = &r(0, 6), u_scales = &r(0, 7), v_scales = &r(0, 8);
      cosines = &r(0, 9), sines = &r(0, 10);
      for (int k = 0; k < 4; ++k) columns[k] = &r(0, 11 + k);
      const Matrix<int> n = merge.integers[b].block(lo, 0, size, kIntegers);
      order = &n(0, 0), slots = &n(0, 1), kept = &n(0, 2), from = &n(0, 3), onto = &n(0, 4), counts = &n(0, 5);
    }

    /// Each change to the matrix is at most the tolerance, where a change to z_i counts `leverage` times.
    RUKH_ANYWHERE void deflate(double leverage) const {
      constexpr double kTolerance = 2 * kEpsilon<R>;
      int count = 0, rotations = 0;
      const auto rotate = [&](Index source, Index target, double& weight) {
        const Givens<double> g(weight, z[source]);
        from[rotations] = source, onto[rotations] = target, cosines[rotations] = g.c, sines[rotations++] = g.s;
        weight = g.r;
      };
      if (squared) {
        // The two null vectors give one that meets z, and one that is the node's.
        rotate(active, zero, z[zero]);
        if (abs1(z[zero]) < kTolerance) z[zero] = kTolerance;
      }
      double previous = 0;
      for (Index rank = 0; rank < active; ++rank) {
        const Index i = order[rank];
        const double weight = z[i], pole = squared && i != zero ? std::max(results[i], kTolerance / 2) : results[i];
        if (i != zero && abs1(weight) * leverage <= kTolerance) continue;
        if (count > (squared ? 1 : 0) && pole - previous <= kTolerance) {
          rotate(i, kept[count - 1], weights[count - 1]);
        } else {
          poles[count] = previous = pole, weights[count] = weight, kept[count] = i, slots[i] = count++;
        }
      }
      counts[0] = count, counts[1] = rotations;
    }
  };
};

}  // namespace rukh::linalg
