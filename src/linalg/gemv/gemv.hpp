// The primitives of level 2, on every storage scheme: cpu.cpp and gpu.hip define them for the two devices.
#pragma once

#include "linalg/band.hpp"

namespace rukh::linalg {

class Cpu;
class Gpu;

/// A matrix M in terms of a stored one, A.
template <class T>
struct Operator {
  enum Form : std::uint8_t { plain, transposed, mirrored };  ///< M is A, A^T, or A + A^T

  Bands<const T> a;
  Form form;
  bool conjugate = false;  ///< A^H takes the place of A^T
};

/// y := alpha M x + beta y, by the rules of primitives.hpp. x and y do not overlap.
template <class T>
void gemv(Cpu& cpu, ScalarIn<T> alpha, Operator<T> m, VectorsIn<T> x, ScalarIn<T> beta, Vectors<T> y);
template <class T>
void gemv(Gpu& gpu, ScalarIn<T> alpha, Operator<T> m, VectorsIn<T> x, ScalarIn<T> beta, Vectors<T> y);

/// x := M^-1 x, where A is the triangle `fill`, and M is not mirrored.
template <class T>
void trsv(Cpu& cpu, Fill fill, Diagonal diagonal, Operator<T> m, Vectors<T> x);
template <class T>
void trsv(Gpu& gpu, Fill fill, Diagonal diagonal, Operator<T> m, Vectors<T> x);

/// A += alpha x y^T, or with y^H. With `both`, the mirror image of that is added too. The diagonal of a Hermitian
/// triangle comes out real.
template <class T>
struct RankUpdate {
  Scalar<T> alpha;
  Vectors<const T> x, y;
  Bands<T> a;
  bool conjugate, both, hermitian;

  constexpr T mirror(T value) const { return conjugate ? conj(value) : value; }
};

template <class T>
void rank_update(Cpu& cpu, const RankUpdate<T>& update);
template <class T>
void rank_update(Gpu& gpu, const RankUpdate<T>& update);

/// alpha sum + beta y, which reads y only if beta is not 0.
template <class T>
constexpr T blend(T alpha, T sum, T beta, const T& y) {
  const T kept = beta == T(0) ? T(0) : beta == T(1) ? y : beta * y;
  return alpha == T(0) ? kept : alpha * sum + kept;
}

}  // namespace rukh::linalg
