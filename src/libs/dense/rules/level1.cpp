// The rules of rocBLAS's level 1, with its _ex forms, but for the reductions. No size is refused here.
#include "libs/dense/blas/move.hpp"
#include "libs/dense/blas/rotation.hpp"
#include "libs/dense/blas/vector.hpp"
#include "libs/dense/rules/arguments.hpp"
#include "libs/dense/rules/datatypes.hpp"

namespace rukh::linalg::rules {
namespace {

using namespace letters;

/// Runs a step on scalars that are where the pointer mode says.
template <class Step>
void on_scalars(Call& call, std::initializer_list<Operand> operands, const Step& step) {
  if (!call.host_mode()) return call.run(operands, step);
  call.inspect(operands, true, true);
  run_on_host(step);
  call.inspect(operands, false, true);
}

}  // namespace

template <class T>
void copy(Call& call, Index n, Array<const T> xs, Array<T> ys) {
  const auto x = xs.vectors(n);
  const auto y = ys.vectors(n);
  if (y.empty()) return;
  call.run({reads(x), writes(y)}, CopyVectors<T>{x, y});
}

template <class T>
void swap(Call& call, Index n, Array<T> xs, Array<T> ys) {
  const auto x = xs.vectors(n), y = ys.vectors(n);
  if (y.empty()) return;
  call.run({updates(x), updates(y)}, SwapVectors<T>{x, y});
}

template <class T, class A = T>
void axpy(Call& call, Index n, const A* alpha_at, Array<const T> xs, Array<T> ys) {
  const auto x = xs.vectors(n);
  const auto y = ys.vectors(n);
  if (y.empty()) return;
  const Scalar<A> alpha = call.scalar(alpha_at);
  if (alpha.known_to_be(0)) return;
  call.run({reads(x).times(alpha), updates(y)}, Axpy<A, T>{alpha, x, y});
}

template <class T, class A = T>
void scal(Call& call, Index n, const A* alpha_at, Array<T> xs) {
  const auto x = xs.vectors(n);
  if (x.empty() || x.stride <= 0) return;
  require_pointers(static_cast<bool>(xs));
  const Scalar<A> alpha = call.scalar(alpha_at);
  if (alpha.known_to_be(1)) return;
  call.run({updates(x)}, Scal<A, T>{alpha, x});
}

template <class T, class Sine = T>
void rot(Call& call, Index n, Array<T> xs, Array<T> ys, const Real<T>* c_at, const Sine* s_at) {
  const auto x = xs.vectors(n), y = ys.vectors(n);
  if (x.empty()) return;
  const auto c = call.scalar(c_at);
  const auto s = call.scalar(s_at);
  call.run({updates(x), updates(y)}, Rot<Sine, T>{x, y, c, s});
}

template <class T>
void rotg(Call& call, Array<T> as, Array<T> bs, Array<Real<T>> cs, Array<T> ss) {
  if (call.count() <= 0) return;
  require_pointers(as && bs && cs && ss);
  const Vectors<T> a = as.vectors(1), b = bs.vectors(1), s = ss.vectors(1);
  const Vectors<Real<T>> c = cs.vectors(1);
  on_scalars(call, {updates(a), kIsComplex<T> ? reads(b) : updates(b), writes(c), writes(s)}, Rotg<T>{a, b, c, s});
}

template <class T>
void rotm(Call& call, Index n, Array<T> xs, Array<T> ys, Array<const T> params) {
  const auto x = xs.vectors(n), y = ys.vectors(n);
  if (x.empty()) return;
  require_pointers(static_cast<bool>(params));
  const auto apply = [&](Vectors<T> u, Vectors<T> v, ModifiedRotations<T> rotations) {
    call.run({updates(u), updates(v)}, Rotm<T>{u, v, rotations});
  };
  if (!call.host_mode()) return apply(x, y, {params.start, {}});
  for (Index b = 0; b < x.count; ++b) {
    const auto h = ModifiedRotations<T>::read(params.start[b]);
    if (h.flag == h.kIdentity) continue;
    require_pointers(xs && ys);
    apply(x.problems(b, 1), y.problems(b, 1), {{}, h});
  }
}

template <class T>
void rotmg(Call& call, Array<T> d1s, Array<T> d2s, Array<T> xs, Array<const T> ys, Array<T> params) {
  if (call.count() <= 0) return;
  require_pointers(d1s && d2s && xs && ys && params);
  const Vectors<T> d1 = d1s.vectors(1), d2 = d2s.vectors(1), x = xs.vectors(1);
  const Vectors<const T> y = ys.vectors(1);
  // `param` is no operand, since only its flag tells which of its entries are written.
  on_scalars(call, {updates(d1), updates(d2), updates(x), reads(y)}, Rotmg<T>{d1, d2, x, y, params.start});
}

void axpy_ex(Call& call, Index n, const void* alpha, rocblas_datatype alpha_type, Array<const void> x,
             rocblas_datatype x_type, Array<void> y, rocblas_datatype y_type, rocblas_datatype execution_type) {
  if (n <= 0 || call.count() <= 0) return;
  require_pointers(alpha != nullptr);
  with_types<Types<H, H, H, H>, Types<H, H, H, S>, Types<S, H, H, S>, Types<B, B, B, S>, Types<S, B, B, S>,
             Types<S, S, S, S>, Types<D, D, D, D>, Types<C, C, C, C>, Types<Z, Z, Z, Z>>(
      [&]<class A, class T, class...> { axpy(call, n, static_cast<const A*>(alpha), x.of<T>(), y.of<T>()); },
      alpha_type, x_type, y_type, execution_type);
}

void scal_ex(Call& call, Index n, const void* alpha, rocblas_datatype alpha_type, Array<void> x,
             rocblas_datatype x_type, rocblas_datatype execution_type) {
  if (n <= 0 || x.step <= 0 || call.count() <= 0) return;
  with_types<Types<H, H, H>, Types<H, H, S>, Types<S, H, S>, Types<B, B, S>, Types<S, B, S>, Types<S, S, S>,
             Types<D, D, D>, Types<C, C, C>, Types<S, C, C>, Types<Z, Z, Z>, Types<D, Z, Z>>(
      [&]<class A, class T, class> {
        // Unlike scal, it needs no x for an alpha of 1.
        if (x || !call.scalar(static_cast<const A*>(alpha)).known_to_be(1))
          scal(call, n, static_cast<const A*>(alpha), x.of<T>());
      },
      alpha_type, x_type, execution_type);
}

// Of a complex c only the real part counts, and that is its first half.
void rot_ex(Call& call, Index n, Array<void> x, rocblas_datatype x_type, Array<void> y, rocblas_datatype y_type,
            const void* c, const void* s, rocblas_datatype cs_type, rocblas_datatype execution_type) {
  if (n <= 0 || call.count() <= 0) return;
  require_pointers(x && y && c && s);
  with_types<Types<H, H, H, S>, Types<B, B, B, S>, Types<S, S, S, S>, Types<D, D, D, D>, Types<C, C, C, C>,
             Types<C, C, S, C>, Types<Z, Z, Z, Z>, Types<Z, Z, D, Z>>(
      [&]<class T, class, class Sine, class> {
        rot(call, n, x.of<T>(), y.of<T>(), static_cast<const Real<T>*>(c), static_cast<const Sine*>(s));
      },
      x_type, y_type, cs_type, execution_type);
}

}  // namespace rukh::linalg::rules

#include "rocblas/level1.inc"
