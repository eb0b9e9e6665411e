// The algebra in which the checks are written.
//
// A map is a matrix for each problem of a batch, known only by what it does to a vector. To check C = A B, we compare
// C x with A (B x). That costs far less than the product does, and yet depends on every element.
#pragma once

#include <functional>

#include "dense/matrices.hpp"

namespace rukh::bench {

struct Map {
  /// Multiplies x by the matrix of problem b, or by its adjoint.
  using Action = std::function<Vector(Index b, Vector x, bool adjoint)>;

  Map(Index m, Index n, Action action) : rows(m), cols(n), apply(std::move(action)) {}
  /// It reads the matrices each time that it is applied.
  Map(const Matrices& a);

  Index rows, cols;
  Action apply;
};

Map operator+(const Map& a, const Map& b);
Map operator*(const Map& a, const Map& b);
Map operator*(Exact factor, const Map& a);
Map adjoint(const Map& a);
Map transpose(const Map& a);

/// One column, which `compute` gives for each problem.
Map column(Index rows, const std::function<Vector(Index b)>& compute);
/// Ones where i - j = offset.
Map identity(Index rows, Index cols, Index offset = 0);
inline Map identity(Index order) { return identity(order, order); }
/// A square matrix with this column on its diagonal.
Map diagonal(const Map& values);
/// The symmetric or Hermitian matrix of which `a` holds one triangle.
Map mirrored(const Matrices& a, Part triangle, bool hermitian);

/// Calls `visit` with the position and the elements of each piece of a vector that may be too long to read at once.
void for_each_piece(const Matrices& x, Index b, const std::function<void(int first, const Vector& piece)>& visit);
/// A short column that depends linearly on every element of such a vector.
Map folded(const Matrices& x);

/// The P of getrf's A = P L U.
Map permutation(const Matrices& pivots, Index order);

/// The P of lasr, by its letters for the planes (V, T or B) and for their order (F or B).
Map rotations(const Matrices& cosines, const Matrices& sines, char planes, char order);

/// How LAPACK stores reflectors: as for QR, but with these differences.
struct Reflectors {
  bool in_rows = false;   ///< the matrix is the adjoint
  bool backward = false;  ///< rows, columns and scalars count from the last
  int shift = 0;          ///< reflector j starts in row j + shift
};
/// The product of a reflector for each element of `tau`.
Map reflections(const Matrices& a, const Matrices& tau, Reflectors stored = {});

/// The L D Lᵀ or U D Uᵀ that sytrf's results stand for.
Map block_product(const Matrices& factors, const Matrices& pivots, bool upper);

/// A claim that two maps are equal.
struct Equation {
  /// The tolerance is relative, except near zero. It fails if there is a NaN.
  bool holds(Index b, double tolerance) const;

  Map found, expected;
};

}  // namespace rukh::bench
