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

/// Takes the diagonal blocks of this order as a batch, and then what is left of the n rows if that is over `least`. For
/// each it calls step(part): part(A) gives those blocks of one matrix, and part(B, true) their rows of another.
template <class Step>
void on_diagonal_blocks(Index order, Index least, Index n, Step step) {
  const auto run = [&](Index i, Index size, Index count) {
    step([=](auto a, bool only_rows = false) {
      a = only_rows ? a.row_range(i, size) : a.block(i, i, size, size);
      a.count = count, a.start.stride = order * (a.row_stride + (only_rows ? 0 : a.col_stride));
      return a;
    });
  };
  if (n >= order) run(0, order, n / order);
  if (n % order > least) run(n - n % order, n % order, 1);
}

}  // namespace rukh::linalg
