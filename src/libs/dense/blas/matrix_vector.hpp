// Level 2, for dense, band and packed storage alike. Each device has its own Gemv, Trsv and RankUpdate.
#pragma once

#include "libs/base/band.hpp"
#include "libs/dense/blas/move.hpp"

namespace rukh::linalg {

/// A matrix M in terms of a stored one, A.
template <class T>
struct Operator {
  enum Form : std::uint8_t { plain, transposed, mirrored };  ///< M is A, A^T, or A + A^T

  Bands<const T> a;
  Form form;
  bool conjugate = false;  ///< A^H takes the place of A^T
};

/// y := alpha M x + beta y. x and y do not overlap.
template <class T>
struct Gemv {
  Scalar<T> alpha;
  Operator<T> m;
  Vectors<const T> x;
  Scalar<T> beta;
  Vectors<T> y;

  bool empty() const { return y.empty(); }
};

/// x := M^-1 x, where A is the triangle `fill`, and M is not mirrored.
template <class T>
struct Trsv {
  Fill fill;
  Diagonal diagonal;
  Operator<T> m;
  Vectors<T> x;

  bool empty() const { return x.empty(); }
};

/// A += alpha x y^T, or with y^H. With `both`, the mirror image of that is added too. The diagonal of a Hermitian
/// triangle comes out real.
template <class T>
struct RankUpdate {
  Scalar<T> alpha;
  Vectors<const T> x, y;
  Bands<T> a;
  bool conjugate, both, hermitian;

  bool empty() const { return a.empty(); }
  constexpr T mirror(T value) const { return conjugate ? conj(value) : value; }
};

/// alpha sum + beta y, which reads y only if beta is not 0.
template <class T>
constexpr T blend(T alpha, T sum, T beta, const T& y) {
  const T kept = beta == T(0) ? T(0) : beta == T(1) ? y : beta * y;
  return alpha == T(0) ? kept : alpha * sum + kept;
}

/// y := alpha D x + beta y, for the diagonal D of A, or for its real part.
template <class T>
struct ApplyDiagonal {
  bool only_real;
  Scalar<T> alpha;
  Bands<const T> as;
  Vectors<const T> xs;
  Scalar<T> beta;
  Vectors<T> ys;

  Elementwise effort() const { return elementwise(ys); }
  template <class Team>
  RUKH_ANYWHERE void operator()(Team team, Index b) const {
    const T p = alpha.get(), q = beta.get();
    team.each(ys.size, [p, q, is_real = only_real, a = as[b], x = xs[b], y = ys[b]](Index i) {
      const T product = p == T(0) ? T(0) : is_real ? real(a(i, i)) * x[i] : a(i, i) * x[i];
      y[i] = blend(p, product, q, y[i]);
    });
  }
};

/// y := alpha (D + S + S^T) x + beta y, where the triangle A is its diagonal D and its strict part S. A Hermitian
/// matrix has S^H, and only the real part of D.
template <class T>
struct Symv {
  Fill fill;
  bool hermitian;
  Scalar<T> alpha;
  Bands<const T> a;
  Vectors<const T> x;
  Scalar<T> beta;
  Vectors<T> y;

  bool empty() const { return y.empty(); }
  /// The same without D, and with another factor for y.
  Gemv<T> beside_diagonal(Scalar<T> factor) const {
    return {alpha, {a.strict(fill), Operator<T>::mirrored, hermitian}, x, factor, y};
  }

  void operator()(Device device) const {
    device.run(ApplyDiagonal<T>{hermitian, alpha, a, x, beta, y});
    device.run(beside_diagonal(T(1)));
  }
};

/// x := M x for a triangular M. `spare` has room for x.
template <class T>
struct Trmv {
  Fill fill;
  Diagonal diagonal;
  Operator<T> m;
  Vectors<T> x;
  T* spare;

  bool empty() const { return x.empty(); }
  Vectors<T> before() const { return {{spare, nullptr, x.size}, x.count, x.size, 1}; }
  /// M without a unit diagonal.
  Operator<T> stored() const { return {diagonal == Diagonal::unit ? m.a.strict(fill) : m.a, m.form, m.conjugate}; }

  void operator()(Device device) const {
    copy(device, x, before());
    device.run(Gemv<T>{T(1), stored(), before(), T(diagonal == Diagonal::unit ? 1 : 0), x});
  }
};

}  // namespace rukh::linalg
