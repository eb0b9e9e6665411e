// The rules of rocSOLVER's norms, condition numbers and plane rotations.
#include "libs/base/solve.hpp"
#include "libs/dense/lapack/condition.hpp"
#include "libs/dense/lapack/steps/rotations.hpp"
#include "libs/dense/rules/arguments.hpp"
#include "libs/dense/rules/level3.hpp"

namespace rukh::linalg::rules {
namespace {

/// A result that may be null if the matrix is empty, and is then not computed.
template <class T, class R>
Needed result_for(Matrices<T> a, Vectors<R> result) {
  return a.empty() && !result.start ? Needed(true) : results(result);
}

}  // namespace

template <class T, class R = Real<T>>
void lange(Call& call, rocsolver_norm_type type, Index m, Index n, Array<T> as, Vectors<R> norm) {
  const Matrices<T> stored = as.matrices(m, n), a = type == rocsolver_norm_type_infinity ? stored.transposed() : stored;
  const Norm kind = type == rocsolver_norm_type_frobenius ? Norm::frobenius
                    : type == rocsolver_norm_type_max     ? Norm::largest
                                                          : Norm::one;
  solve(call, {reads(a), result_for(a, norm)}, [=](Device device) {
    const Matrices<T> columns = a.col_range(0, a.empty() ? 0 : a.cols);
    const Vectors<R> sizes = device.vectors<R>(columns.cols);
    if (norm.start) device.run(MatrixNorm<T>{kind, columns, sizes, norm});
  });
}

template <class T, class R = Real<T>>
void gecon(Call& call, rocsolver_norm_type type, Index n, Array<T> as, Array<const R> anorm, Vectors<R> rcond) {
  require_values(type == rocsolver_norm_type_one || type == rocsolver_norm_type_infinity);
  const Matrices<T> lu = as.matrices(n, n);
  const Vectors<const R> norm = anorm.vectors(n > 0 ? 1 : 0);
  solve(call, {reads(lu), reads(norm), result_for(lu, rcond)}, [=](Device device) {
    if (rcond.start || device.only_measures())
      linalg::gecon<T>(device, type == rocsolver_norm_type_infinity, lu, norm, rcond);
  });
}

template <class T, class R = Real<T>>
void lasr(Call& call, rocblas_side side, rocblas_pivot pivot, rocblas_direct direct, Index m, Index n, Array<R> cs,
          Array<R> ss, Array<T> as) {
  const Matrices<T> a = from_left(side, as.matrices(m, n));
  const Vectors<R> c = cs.vectors(std::max<Index>(a.rows - 1, 0)), s = ss.vectors(c.size);
  const Planes planes = pivot == rocblas_pivot_top      ? Planes::first
                        : pivot == rocblas_pivot_bottom ? Planes::last
                                                        : Planes::neighbours;
  const Order order = direct == rocblas_forward_direction ? Order::forward : Order::backward;
  solve(call, {reads(c), reads(s), updates(a)},
        [=](Device device) { device.run(RotateRows<T>{planes, order, c, s, a}); });
}

}  // namespace rukh::linalg::rules

#include "rocsolver/auxiliary.inc"
