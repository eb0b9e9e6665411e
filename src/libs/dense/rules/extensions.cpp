// The rules of the matrix routines that take their types as arguments, and of those on 16-bit numbers.
#include "libs/base/solve.hpp"
#include "libs/dense/blas/mixed_syrk.hpp"
#include "libs/dense/blas/move.hpp"
#include "libs/dense/blas/tropical.hpp"
#include "libs/dense/rules/datatypes.hpp"
#include "libs/dense/rules/level3.hpp"

namespace rukh::linalg::rules {
namespace {

using namespace letters;

/// The views for D := f(alpha, A, B, beta, C).
template <class In, class Out>
struct Product {
  Matrices<const In> a, b;
  Matrices<const Out> c;
  Matrices<Out> d;
  bool in_place;

  Product(rocblas_operation op_a, rocblas_operation op_b, Index m, Index n, Index k, Array<const In> as,
          Array<const In> bs, Array<const Out> cs, Array<Out> ds)
      : a(as.matrices(op_a, m, k)),
        b(bs.matrices(op_b, k, n)),
        c(cs.matrices(m, n)),
        d(ds.matrices(m, n)),
        in_place(same(cs.start, ds.start)) {}

  /// Whether D is apart from C, or lies exactly as it does.
  bool apart_or_alike() const {
    return !in_place || (c.col_stride == d.col_stride && c.start.stride == d.start.stride);
  }

  /// Runs `algorithm(device, *this, alpha, beta)`.
  template <class Factor, class Algorithm>
  void run(Call& call, const Factor* alpha_at, const Factor* beta_at, Algorithm algorithm) const {
    if (d.empty()) return;
    const Scalar<Factor> alpha = product_scalar(call, alpha_at, a.cols), beta = call.scalar(beta_at);
    call.run({reads(a).times(alpha), reads(b).times(alpha), reads(c).times(beta), writes(d)},
             [=, *this](Device device) { algorithm(device, *this, alpha, beta); });
  }
};

/// ROCm checks a product's sizes and pointers before it looks at the arrays' types.
using UntypedProduct = Product<char, char>;

void require_operands(Call& call, const UntypedProduct& p, const void* alpha, const void* beta,
                      rocblas_datatype compute_type) {
  const auto may_be_zero = [&](const void* scalar) {
    bool may = true;
    with_types<Types<H>, Types<S>, Types<D>, Types<C>, Types<Z>, Types<I32>>(
        [&]<class Factor> {
          const Scalar<Factor> factor = call.scalar(static_cast<const Factor*>(scalar));
          may = !factor.known() || factor.known_to_be(0);
        },
        compute_type);
    return may;
  };
  require_pointers(beta && p.d.start && (p.c.start || may_be_zero(beta)));
  require_pointers(p.a.cols == 0 || (alpha && ((p.a.start && p.b.start) || may_be_zero(alpha))));
}

template <class T>
bool is_aligned(Batch<T> start) {
  return reinterpret_cast<std::uintptr_t>(start.data) % sizeof(T) == 0 &&
         reinterpret_cast<std::uintptr_t>(start.pointers) % sizeof(T*) == 0;
}

template <class In, class Out, class Factor>
void multiply_into(Call& call, const Factor* alpha_at, const Factor* beta_at, const Product<In, Out>& product) {
  product.run(call, alpha_at, beta_at,
              [](Device device, const Product<In, Out>& p, Scalar<Factor> alpha, Scalar<Factor> beta) {
                if constexpr (sizeof(In) <= 2) {
                  device.run(NarrowGemm<In, Out, Factor>{alpha, p.a, p.b, beta, p.c, p.d});
                } else {
                  if (!p.in_place && !beta.known_to_be(0)) copy(device, p.c, p.d, {}, beta);
                  gemm(device, alpha, p.a, p.b, beta, p.d);
                }
              });
}

}  // namespace

template <class T>
void narrow_gemm(Call& call, rocblas_operation op_a, rocblas_operation op_b, Index m, Index n, Index k, const T* alpha,
                 Array<const T> a, Array<const T> b, const T* beta, Array<T> c) {
  const Product<T, T> product(op_a, op_b, m, n, k, a, b, {c.start, c.count, c.step}, c);
  if (product.d.empty() || (product_scalar(call, alpha, k).known_to_be(0) && call.scalar(beta).known_to_be(1))) return;
  multiply_into(call, alpha, beta, product);
}

template <class In, class Out>
void narrow_gemv(Call& call, rocblas_operation op, Index m, Index n, const float* alpha_at, Array<const In> as,
                 Array<const In> xs, const float* beta_at, Array<Out> ys) {
  require_sizes(as.step >= 1);
  const auto a = apply(op, as.matrices(m, n));
  const auto x = xs.checked_vectors(a.cols);
  const auto y = ys.checked_vectors(a.rows);
  if (a.empty()) return;
  const Scalar<float> alpha = call.scalar(alpha_at), beta = call.scalar(beta_at);
  if (alpha.known_to_be(0) && beta.known_to_be(1)) return;
  const Matrices<const In> x_column{x.start, x.count, x.size, 1, x.stride, 1};
  const Matrices<Out> y_column{y.start, y.count, y.size, 1, y.stride, 1};
  call.run({reads(a).times(alpha), reads(x).times(alpha), updates(y).times(beta)},
           NarrowGemm<In, Out, float>{alpha, a, x_column, beta, y_column, y_column});
}

// There is only the default solution. The other flags choose among AMD's kernels, or concern 8-bit floats.
void gemm_ex(Call& call, rocblas_operation op_a, rocblas_operation op_b, Index m, Index n, Index k, const void* alpha,
             Array<const void> a, rocblas_datatype a_type, Array<const void> b, rocblas_datatype b_type,
             const void* beta, Array<const void> c, rocblas_datatype c_type, Array<void> d, rocblas_datatype d_type,
             rocblas_datatype compute_type, rocblas_gemm_algo algo, std::int32_t solution, std::uint32_t flags) {
  const UntypedProduct untyped(op_a, op_b, m, n, k, a.of<char>(), b.of<char>(), c.of<char>(), d.of<char>());
  if (untyped.d.empty()) return;
  require_operands(call, untyped, alpha, beta, compute_type);
  require_sizes(untyped.apart_or_alike());
  require_values(!untyped.in_place || c_type == d_type);
  require(a_type == b_type && c_type == d_type, Status::not_implemented);
  with_types<Types<H, H, H>, Types<H, H, S>, Types<H, S, S>, Types<B, B, S>, Types<B, S, S>, Types<I8, I32, I32>,
             Types<S, S, S>, Types<D, D, D>, Types<C, C, C>, Types<Z, Z, Z>>(
      [&]<class In, class Out, class Factor> {
        const Product<In, Out> p(op_a, op_b, m, n, k, a.of<In>(), b.of<In>(), c.of<Out>(), d.of<Out>());
        require_sizes(is_aligned(p.a.start) && is_aligned(p.b.start) && is_aligned(p.c.start) && is_aligned(p.d.start));
        require_values(algo != rocblas_gemm_algo_solution_index || solution <= 0);
        if (flags & rocblas_gemm_flags_check_solution_index) return;
        multiply_into(call, static_cast<const Factor*>(alpha), static_cast<const Factor*>(beta), p);
      },
      a_type, c_type, compute_type);
}

template <bool kHermitian>
void syrk_ex(Call& call, rocblas_fill uplo, rocblas_operation op, Index n, Index k, const void* alpha_at,
             Array<const void> as, rocblas_datatype a_type, const void* beta_at, Array<void> cs,
             rocblas_datatype c_type, rocblas_datatype compute_type) {
  require_values(!kHermitian || op != rocblas_operation_transpose);
  as.of<char>().matrices(op, n, k);
  if (cs.of<char>().matrices(n, n).empty()) return static_cast<void>(call.measure(0));
  const auto update = [&]<class In, class Out, class Sum> {
    const auto a = as.of<In>().matrices(op, n, k);
    const auto c = cs.of<Out>().matrices(n, n);
    const Fill fill = to_fill(uplo);
    const Index bytes =
        workspace_bytes(call, 1, [&](Device device) { mixed_syrk<In, Out, Sum>(device, fill, {}, a, {}, c); });
    if (call.measure(bytes)) return;
    const auto scalar = [&](const void* at) { return call.scalar_as<Sum>(static_cast<const Real<Sum>*>(at)); };
    const Scalar<Sum> alpha = k > 0 ? scalar(alpha_at) : Sum(0), beta = scalar(beta_at);
    require_pointers(static_cast<bool>(cs));
    if (alpha.known_to_be(0) && beta.known_to_be(1)) return;
    call.run({reads(a).times(alpha), updates(c, fill).times(beta)},
             [=, workspace = call.workspace(bytes)](Device device) {
               mixed_syrk(device.group(0, 1, workspace), fill, alpha, a, beta, c);
             });
  };
  if constexpr (kHermitian) {
    with_types<Types<C, C, Z>, Types<C, Z, Z>>(update, a_type, c_type, compute_type);
  } else {
    with_types<Types<H, H, S>, Types<H, S, S>, Types<B, B, S>, Types<B, S, S>, Types<S, S, D>, Types<S, D, D>>(
        update, a_type, c_type, compute_type);
  }
}

void geam_ex(Call& call, rocblas_operation op_a, rocblas_operation op_b, Index m, Index n, Index k,
             const void* alpha_at, Array<const void> a, rocblas_datatype a_type, Array<const void> b,
             rocblas_datatype b_type, const void* beta_at, Array<const void> c, rocblas_datatype c_type, Array<void> d,
             rocblas_datatype d_type, rocblas_datatype compute_type, rocblas_geam_ex_operation operation) {
  with_types<Types<H>, Types<S>, Types<D>>(
      [&]<class T> {
        require_values(op_a != rocblas_operation_conjugate_transpose && op_b != rocblas_operation_conjugate_transpose);
        const UntypedProduct untyped(op_a, op_b, m, n, k, a.of<char>(), b.of<char>(), c.of<char>(), d.of<char>());
        require_sizes(untyped.apart_or_alike());
        if (untyped.d.empty()) return;
        require_operands(call, untyped, alpha_at, beta_at, compute_type);
        require(std::array{a_type, b_type, c_type} == std::array{b_type, c_type, d_type} && d_type == compute_type,
                Status::not_implemented);
        const bool min_plus = operation == rocblas_geam_ex_operation_min_plus;
        require_values(min_plus || operation == rocblas_geam_ex_operation_plus_min);
        const Product<T, T> product(op_a, op_b, m, n, k, a.of<T>(), b.of<T>(), c.of<T>(), d.of<T>());
        product.run(call, static_cast<const T*>(alpha_at), static_cast<const T*>(beta_at),
                    [=](Device device, const Product<T, T>& p, Scalar<T> alpha, Scalar<T> beta) {
                      device.run(TropicalProduct<T>{min_plus, alpha, p.a, p.b, beta, p.c, p.d});
                    });
      },
      compute_type);
}

// Substitution is more accurate than multiplying by the inverted diagonal blocks, so those are not read.
void trsm_ex(Call& call, rocblas_side side, rocblas_fill uplo, rocblas_operation op, rocblas_diagonal diag, Index m,
             Index n, const void* alpha, Array<const void> a, Array<void> b, Array<const void>,
             rocblas_datatype compute_type) {
  with_types<Types<S>, Types<D>, Types<C>, Types<Z>>(
      [&]<class T> { trsm(call, side, uplo, op, diag, m, n, static_cast<const T*>(alpha), a.of<T>(), b.of<T>()); },
      compute_type);
}

}  // namespace rukh::linalg::rules

#include "rocblas/extensions.inc"
