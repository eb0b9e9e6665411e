// One view for all of BLAS's storage schemes. Dense, triangular, band and packed matrices each keep a run of every
// column contiguous, and differ only in where a column starts and which rows it has.
#pragma once

#include <algorithm>

#include "libs/base/view.hpp"

namespace rukh::linalg {

struct BandShape {
  Index rows, cols;
  Index below, above;  ///< element (i, j) exists if j - above <= i <= j + below
  Index step;          ///< it lies at i + step j + growth j (j + 1) / 2
  Index growth = 0;

  static constexpr BandShape dense(Index rows, Index cols, Index ld, Fill fill = Fill::full) {
    return {rows, cols, fill == Fill::upper ? 0 : rows, fill == Fill::lower ? 0 : cols, ld};
  }
  static constexpr BandShape packed(Index n, Fill fill) {
    return fill == Fill::upper ? BandShape{n, n, 0, n, 0, 1} : BandShape{n, n, n, 0, n, -1};
  }

  constexpr Index column_offset(Index j) const { return step * j + growth * (j * (j + 1) / 2); }
  constexpr bool has(Index i, Index j) const { return j - above <= i && i <= j + below; }
  constexpr Index first_row(Index j) const { return std::max<Index>(0, j - above); }
  constexpr Index end_row(Index j) const { return std::min(rows, j + below + 1); }
  constexpr Index first_col(Index i) const { return std::max<Index>(0, i - below); }
  constexpr Index end_col(Index i) const { return std::min(cols, i + above + 1); }
  /// The most elements that a column, or a row, can have.
  constexpr Index height() const { return std::clamp<Index>(below + above + 1, 0, rows); }
  constexpr Index width() const { return std::clamp<Index>(below + above + 1, 0, cols); }
};

template <class T>
struct Band : BandShape {
  T* data;

  /// Indexed by row, though only the rows that exist may be touched.
  constexpr T* column(Index j) const { return data + column_offset(j); }
  constexpr T& operator()(Index i, Index j) const { return column(j)[i]; }
};

template <class T>
struct Bands : BandShape {
  Batch<T> start;
  Index count;

  constexpr bool empty() const { return count <= 0 || rows <= 0 || cols <= 0; }
  constexpr Band<T> operator[](Index b) const { return {*this, start[b]}; }
  constexpr Bands block(Index i, Index j, Index m, Index n) const {
    return {
        {m, n, below + j - i, above + i - j, step + growth * j, growth}, start.shifted(i + column_offset(j)), count};
  }
  constexpr Bands problems(Index first, Index n) const { return {*this, start.from(first), n}; }
  /// This triangle, which is the part `fill` of a matrix, without its diagonal.
  constexpr Bands strict(Fill fill) const {
    Bands result = *this;
    (fill == Fill::lower ? result.above : result.below) = -1;
    return result;
  }
  constexpr operator Bands<const T>() const { return {*this, start, count}; }
};

template <class T>
using BandsIn = std::type_identity_t<Bands<const T>>;

}  // namespace rukh::linalg
