// The shapes of the routines in the tables.
#pragma once

#include "dense/problem.hpp"

namespace rukh::bench::shapes {

inline double vector(const Case& c) { return c.n; }
inline double rectangle(const Case& c) { return 1.0 * c.m * c.n; }
inline double square_and_columns(const Case& c) { return c.n * (1.0 * c.n + c.k); }
inline double three_matrices(const Case& c) { return rectangle(c) + c.k * (1.0 * c.m + c.n); }
inline double product(const Case& c) { return rectangle(c) * c.k; }
inline double cube(const Case& c) { return rectangle(c) * c.n; }
/// That of a QR factorisation.
inline double factoring(const Case& c) {
  const double steps = std::min(c.m, c.n);
  return steps * steps * (std::max(c.m, c.n) - steps / 3);
}
inline bool is_tall(const Case& c) { return c.m >= c.n; }
inline bool is_wide(const Case& c) { return c.m <= c.n; }
inline bool has_room_for_k(const Case& c) { return c.k <= std::min(c.m, c.n); }
inline bool is_not_a_number(const Case& c) { return std::min(c.m, c.n) > 1; }

// Of routines that memory limits.
inline constexpr Shape kVector{"n", vector}, kRectangle{"mn", rectangle}, kSquare{"n", rectangle};
inline constexpr Shape kBand{"nk", [](const Case& c) { return c.n * (c.k + 1.0); }, nullptr, has_room_for_k};
inline constexpr Shape kGeneralBand{"mnk", [](const Case& c) { return c.n * (1.5 * c.k + 2) + c.m; }, nullptr,
                                    has_room_for_k};

inline constexpr Shape kProduct{"mnk", three_matrices, product};
/// A square matrix and k columns.
inline constexpr Shape kColumns{"nk", square_and_columns, product};
/// A square matrix on one side of another.
inline constexpr Shape kSided{"mn", [](const Case& c) { return rectangle(c) + 1.0 * c.side_order() * c.side_order(); },
                              [](const Case& c) { return rectangle(c) * c.side_order(); }};
inline constexpr Shape kCube{"n", rectangle, cube}, kCubeOverOne{"n", rectangle, cube, is_not_a_number};
inline constexpr Shape kFactors{"mn", rectangle, factoring};
inline constexpr Shape kTall{"mn", rectangle, factoring, is_tall}, kWide{"mn", rectangle, factoring, is_wide};
/// A factorisation, and then k right-hand sides.
inline constexpr Shape kSystem{"nk", square_and_columns, [](const Case& c) { return cube(c) / 3 + product(c); }};

}  // namespace rukh::bench::shapes
