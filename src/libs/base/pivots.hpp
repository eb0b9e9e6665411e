// Views of LAPACK's integer outputs, whose width is a run-time value. Memory holds 1-based positions in the whole
// matrix; a view takes and gives 0-based positions in the trailing block that it describes.
#pragma once

#include "libs/base/view.hpp"

namespace rukh::linalg {

/// An array of 32-bit or 64-bit integers in device memory.
struct Integers {
  void* data = nullptr;
  bool wide = false;

  constexpr Index bytes(Index count) const { return count * (wide ? 8 : 4); }
  RUKH_ANYWHERE Index get(Index i) const {
    return wide ? static_cast<const std::int64_t*>(data)[i] : static_cast<const std::int32_t*>(data)[i];
  }
  RUKH_ANYWHERE void set(Index i, Index value) const {
    if (wide)
      static_cast<std::int64_t*>(data)[i] = value;
    else
      static_cast<std::int32_t*>(data)[i] = static_cast<std::int32_t>(value);
  }
};

/// Step i of problem b swapped rows i and get(b, i). A null view asks for a factorisation without pivoting.
struct Pivots {
  Integers array;
  Index stride = 0;  ///< from one problem to the next
  Index offset = 0;  ///< of step 0 of problem 0 in the array
  Index origin = 0;  ///< the block's first row in the whole matrix

  constexpr explicit operator bool() const { return array.data != nullptr; }
  RUKH_ANYWHERE Index get(Index b, Index i) const { return array.get(offset + b * stride + i) - origin - 1; }
  RUKH_ANYWHERE void set(Index b, Index i, Index row) const { array.set(offset + b * stride + i, row + origin + 1); }
  /// The view for the block that starts at row and column k.
  constexpr Pivots trailing(Index k) const { return {array, stride, offset + k, origin + k}; }
  /// The batch that begins with problem `first`.
  constexpr Pivots from(Index first) const { return {array, stride, offset + first * stride, origin}; }
};

/// For each problem, the first step at which it broke down, or 0.
struct Infos {
  Integers array;
  Index offset = 0;
  Index origin = 0;

  RUKH_ANYWHERE bool failed(Index b) const { return array.get(offset + b) != 0; }
  RUKH_ANYWHERE void clear(Index b) const { array.set(offset + b, 0); }
  RUKH_ANYWHERE void set(Index b, Index step) const { array.set(offset + b, origin + step + 1); }
  /// Records a breakdown at `step`, unless an earlier one is on record.
  RUKH_ANYWHERE void report(Index b, Index step) const {
    if (!failed(b)) set(b, step);
  }
  constexpr Infos trailing(Index k) const { return {array, offset, origin + k}; }
  constexpr Infos from(Index first) const { return {array, offset + first, origin}; }
};

/// One integer for each problem, as an `info`.
inline Infos as_infos(Vectors<int> x) { return {{x.start.data}, x.start.offset}; }

/// Contiguous 1-based rows, as pivots.
inline Pivots as_pivots(Vectors<int> x) { return {{x.start.data}, x.start.stride, x.start.offset}; }

/// The order in which a sequence of row swaps is applied. Backward undoes forward.
enum class Order : std::uint8_t { forward, backward };

}  // namespace rukh::linalg
