// The blocks of a triangle, for the algorithms that recurse on one.
#pragma once

#include "libs/base/view.hpp"

namespace rukh::linalg {

/// Where a recursive algorithm cuts a dimension n > block: near the middle, at a multiple of `block`.
constexpr Index split_point(Index n, Index block) { return round_up(n / 2, block); }

/// A triangle cut in two. The stored off-diagonal block has the rows of half 2 and the columns of half 1, so for an
/// upper triangle half 1 is the later one.
struct Halves {
  Index i1, n1, i2, n2;

  Halves(Fill fill, Index n, Index block) {
    const Index cut = split_point(n, block);
    const bool lower = fill == Fill::lower;
    i1 = lower ? 0 : cut, n1 = lower ? cut : n - cut;
    i2 = lower ? cut : 0, n2 = n - n1;
  }

  template <class M>
  M a11(M a) const {
    return a.block(i1, i1, n1, n1);
  }
  template <class M>
  M a21(M a) const {
    return a.block(i2, i1, n2, n1);
  }
  template <class M>
  M a22(M a) const {
    return a.block(i2, i2, n2, n2);
  }
  template <class M>
  M rows1(M b) const {
    return b.block(i1, 0, n1, b.cols);
  }
  template <class M>
  M rows2(M b) const {
    return b.block(i2, 0, n2, b.cols);
  }
};

}  // namespace rukh::linalg
