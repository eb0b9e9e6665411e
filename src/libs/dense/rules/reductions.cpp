// The rules of rocBLAS's reductions over vectors, with their _ex forms. No size is refused here.
#include <hip/hip_runtime_api.h>

#include <cstring>

#include "libs/dense/blas/reductions.hpp"
#include "libs/dense/rules/arguments.hpp"
#include "libs/dense/rules/datatypes.hpp"

namespace rukh::linalg::rules {
namespace {

using namespace letters;

/// Runs `step_for(out)`, which stores a result for each problem. In host mode it waits.
template <class Result, class StepFor>
void deliver(Call& call, Result* results, std::initializer_list<Operand> operands, StepFor step_for) {
  constexpr std::size_t kSize = sizeof(Result);
  require_pointers(results != nullptr);
  if (call.count() <= 0) return;
  Handle& handle = call.handle();
  if (call.host_mode() && handle.capturing()) throw DeviceError{hipErrorStreamCaptureUnsupported};
  Result* const out = call.host_mode() ? static_cast<Result*>(handle.results(kSize * call.count())) : results;
  if (!call.host_mode()) call.also_touches(out, kSize, kSize, true);
  call.run(operands, step_for(out));
  if (call.host_mode()) {
    handle.synchronize();
    std::memcpy(results, out, kSize * call.count());
  }
  call.inspect({writes(Vectors<Result>{{results, nullptr, 1}, call.count(), 1, 1})}, false, call.host_mode());
}

/// The array of an empty vector may be anything, so the view has none.
template <class T>
Vectors<const T> terms(Array<const T> x, Index n) {
  return n > 0 ? x.vectors(n) : Vectors<const T>{{}, x.count, 0, x.step};
}

/// asum, nrm2 and the searches take a vector whose increment is not positive as empty.
template <class T>
Vectors<const T> forward_only(Array<const T> x, Index n) {
  return terms(x, x.step > 0 ? n : 0);
}

/// An empty vector's result is zero whatever the other types are, so they are replaced by some that go with its own.
rocblas_datatype computed_in(rocblas_datatype result_type) {
  return result_type == kDatatype<H> || result_type == kDatatype<B> ? kDatatype<S> : result_type;
}

}  // namespace

template <class T, bool kConjugate = false, class Result = T>
void dot(Call& call, Index n, Array<const T> xs, Array<const T> ys, Result* results) {
  const auto x = terms(xs, n), y = terms(ys, n);
  if (x.count <= 0) return;
  deliver(call, results, {reads(x), reads(y)}, [&](Result* out) { return Dot<T, Result>{kConjugate, x, y, out}; });
}

template <class T>
void asum(Call& call, Index n, Array<const T> xs, Real<T>* results) {
  const auto x = forward_only(xs, n);
  deliver(call, results, {reads(x)}, [&](Real<T>* out) { return Asum<T>{x, out}; });
}

template <class T>
void nrm2(Call& call, Index n, Array<const T> xs, Real<T>* results) {
  const auto x = forward_only(xs, n);
  deliver(call, results, {reads(x)}, [&](Real<T>* out) { return Nrm2<T>{x, out}; });
}

template <class T, bool kGreatest>
void search(Call& call, Index n, Array<const T> xs, Integers results) {
  const auto x = forward_only(xs, n);
  const auto find = [&](void* out) { return FindExtreme<T>{kGreatest, x, {out, results.wide}}; };
  if (results.wide) return deliver(call, static_cast<std::int64_t*>(results.data), {reads(x)}, find);
  deliver(call, static_cast<std::int32_t*>(results.data), {reads(x)}, find);
}

template <bool kConjugate>
void dot_ex(Call& call, Index n, Array<const void> x, rocblas_datatype x_type, Array<const void> y,
            rocblas_datatype y_type, void* results, rocblas_datatype result_type, rocblas_datatype execution_type) {
  if (call.count() <= 0) return;
  require_pointers(results && (n <= 0 || (x && y)));
  if (n <= 0) x_type = y_type = result_type, execution_type = computed_in(result_type);
  with_types<Types<H, H, H, H>, Types<H, H, H, S>, Types<B, B, B, S>, Types<S, S, S, S>, Types<S, S, D, D>,
             Types<D, D, D, D>, Types<C, C, C, C>, Types<Z, Z, Z, Z>>(
      [&]<class T, class, class Result, class> {
        dot<T, kConjugate && kIsComplex<T>>(call, n, x.of<T>(), y.of<T>(), static_cast<Result*>(results));
      },
      x_type, y_type, result_type, execution_type);
}

void nrm2_ex(Call& call, Index n, Array<const void> x, rocblas_datatype x_type, void* results,
             rocblas_datatype result_type, rocblas_datatype execution_type) {
  const bool empty = n <= 0 || x.step <= 0 || call.count() <= 0;
  require_pointers(results && (empty || x));
  if (empty) x_type = result_type, execution_type = computed_in(result_type);
  with_types<Types<H, H, S>, Types<B, B, S>, Types<S, S, S>, Types<D, D, D>, Types<C, S, S>, Types<Z, D, D>>(
      [&]<class T, class Result, class> { nrm2(call, n, x.of<T>(), static_cast<Result*>(results)); }, x_type,
      result_type, execution_type);
}

}  // namespace rukh::linalg::rules

#include "rocblas/reductions.inc"
