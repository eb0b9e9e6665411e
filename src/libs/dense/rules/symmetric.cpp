// The rules of rocSOLVER's Cholesky family, and of the factorisation of indefinite matrices.
#include "libs/base/solve.hpp"
#include "libs/dense/blas/matrix.hpp"
#include "libs/dense/lapack/cholesky.hpp"
#include "libs/dense/lapack/inverse.hpp"
#include "libs/dense/lapack/ldl.hpp"
#include "libs/dense/lapack/ldl_solve.hpp"
#include "libs/dense/rules/arguments.hpp"

namespace rukh::linalg::rules {
namespace {

/// The L of A = L L^H.
template <class T>
Matrices<T> lower_factor(rocblas_fill uplo, Matrices<T> a) {
  return uplo == rocblas_fill_lower ? a : a.adjoint();
}

}  // namespace

template <class T>
void potrf(Call& call, rocblas_fill uplo, Index n, Array<T> as, Infos infos) {
  const Matrices<T> a = as_lower(uplo, as.matrices(n, n));
  solve(
      call, {updates(a, Fill::lower), results(call, infos)},
      [=](Device device) { linalg::potrf(device, device(a), device(infos)); }, n <= tuning::kMostLaneOrder);
}

template <class T>
void potrs(Call& call, rocblas_fill uplo, Index n, Index nrhs, Array<T> as, Array<T> bs) {
  const Matrices<T> l = lower_factor(uplo, as.matrices(n, n)), b = bs.matrices(n, nrhs);
  solve(call, {reads(l, Fill::lower), updates(b)}, [=](Device device) { linalg::potrs(device, device(l), device(b)); });
}

template <class T>
void posv(Call& call, rocblas_fill uplo, Index n, Index nrhs, Array<T> as, Array<T> bs, Infos infos) {
  const Matrices<T> a = as.matrices(n, n), b = bs.matrices(n, nrhs);
  solve(
      call, {updates(a, to_fill(uplo)), updates(b), results(call, infos)},
      [=](Device device) {
        if (b.empty()) return clear(device, device(infos));
        linalg::potrf(device, as_lower(uplo, device(a)), device(infos));
        const auto substitute = [](Device own, Matrices<const T> l, Pivots /*none*/, Matrices<T> x) {
          linalg::potrs(own, l, x);
        };
        device.run(
            SolveUnlessFailed<T>{substitute, lower_factor(uplo, device(a)), {}, device(infos), device(b), device(b)});
      },
      n <= tuning::kMostLaneOrder);
}

template <class T>
void potri(Call& call, rocblas_fill uplo, Index n, Array<T> as, Infos infos) {
  const Matrices<T> a = as_lower(uplo, as.matrices(n, n));
  solve(call, {updates(a, Fill::lower), results(call, infos)},
        [=](Device device) { invert(device, Potri<T>{device(a), device(infos)}); });
}

template <class T>
void lauum(Call& call, rocblas_fill uplo, Index n, Array<T> as) {
  const Matrices<T> a = as_lower(uplo, as.matrices(n, n));
  solve(call, {updates(a, Fill::lower)}, [=](Device device) {
    device.run(Lauum<T>{a});
    if constexpr (kIsComplex<T>) device.run(MakeDiagonalReal<T>{T(1), T(0), a});
  });
}

template <class T>
void sytrf(Call& call, rocblas_fill uplo, Index n, Array<T> as, Array<int> ipiv, Infos infos) {
  const Matrices<T> a = as.matrices(n, n);
  const Vectors<int> pivots = ipiv.vectors(n);
  solve(call, {updates(a, to_fill(uplo)), writes(pivots), results(call, infos)}, [=](Device device) {
    const Vectors<int> done = device.vectors<int>(1);
    linalg::sytrf(device, to_fill(uplo), device(a), n, device(pivots), done, device(infos));
  });
}

template <class T>
void sytrs(Call& call, rocblas_fill uplo, Index n, Index nrhs, Array<T> as, Pivots pivots, Array<T> bs) {
  const Matrices<T> a = as.matrices(n, n), b = bs.matrices(n, nrhs);
  solve(call, {reads(a, to_fill(uplo)), pivots_of(call, pivots, n, false), updates(b)},
        [=](Device device) { linalg::sytrs<T>(device, {to_fill(uplo), device(a), device(pivots)}, device(b)); });
}

template <class T>
void lasyf(Call& call, rocblas_fill uplo, Index n, Index nb, Vectors<int> kb, Array<T> as, Array<int> ipiv,
           Infos infos) {
  require_sizes(nb >= 0 && nb <= n);
  const Matrices<T> a = as.matrices(n, n);
  solve(call, {results(kb), updates(a, to_fill(uplo)), ipiv || n == 0, results(call, infos)}, [=](Device device) {
    linalg::sytrf(device, to_fill(uplo), a, nb == n ? n : std::max<Index>(nb - 1, 0), ipiv.vectors(n), kb, infos);
  });
}

}  // namespace rukh::linalg::rules

#include "rocsolver/symmetric.inc"
