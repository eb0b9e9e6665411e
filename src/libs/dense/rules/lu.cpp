// The rules of rocSOLVER's LU family: the factorisation, solves and inverses, and block-tridiagonal matrices.
#include "libs/base/solve.hpp"
#include "libs/dense/lapack/block_tridiagonal.hpp"
#include "libs/dense/lapack/inverse.hpp"
#include "libs/dense/rules/arguments.hpp"

namespace rukh::linalg::rules {
namespace {

/// P A = L U. Getrf takes the whole batch, and not groups.
template <class T>
void factor(Call& call, Matrices<T> a, bool pivoting, Pivots pivots, Infos infos) {
  const Needed array = reads(a);
  const Index bytes = a.empty() ? 0 : getrf_workspace(a);
  if (call.measure(bytes)) return;
  require_pointers(array.given && results(call, infos).given);
  require_pointers(!pivoting || pivots_of(call, pivots, std::min(a.rows, a.cols), true).given);

  const Workspace workspace = call.workspace(bytes);
  if (a.empty()) return call.dispatch([=](Device device) { clear(device, infos); });
  call.run({updates(a)}, Getrf<T>{a, pivots, infos, true, workspace});
}

template <class T>
void substitute(Call& call, rocblas_operation op, Matrices<T> a, bool pivoting, Pivots pivots, Matrices<T> b) {
  solve(call, {reads(a), pivots_of(call, pivots, pivoting ? a.rows : 0, false), updates(b)}, [=](Device device) {
    device.run(Getrs<T>{device(a), device(pivots), device(b), op != rocblas_operation_none});
  });
}

template <class T>
void invert(Call& call, Matrices<T> a, bool pivoting, Pivots pivots, Matrices<T> c, Infos infos) {
  solve(
      call, {reads(a), pivots_of(call, pivots, pivoting ? a.rows : 0, false), writes(c), results(call, infos)},
      [=](Device device) { linalg::invert(device, Getri<T>{device(a), device(pivots), device(c), device(infos)}); },
      a.rows <= tuning::cpu::kInvertedInLanesTo);
}

/// A row of blocks, whose rows lie `increment` apart.
template <class T>
Matrices<T> blocks_of(Array<T> a, Index increment, Index order, Index cols, Index blocks) {
  require_sizes(order >= 0 && cols >= 0 && a.count >= 0 && increment >= 1 && a.step >= increment * order);
  return {a.start, a.count, order, order > 0 ? cols * std::max<Index>(blocks, 0) : 0, increment, a.step};
}

template <class T>
Needed given(Matrices<T> a, bool written) {
  if (a.row_stride != 1) return a.start || a.cols == 0;
  return written ? updates(a) : reads(a);
}

}  // namespace

template <class T>
void getrf(Call& call, Index m, Index n, Array<T> a, Pivots pivots, Infos infos) {
  factor(call, a.matrices(m, n), true, pivots, infos);
}

template <class T>
void getrf_npvt(Call& call, Index m, Index n, Array<T> a, Infos infos) {
  factor(call, a.matrices(m, n), false, {}, infos);
}

template <class T>
void getrs(Call& call, rocblas_operation op, Index n, Index nrhs, Array<T> a, Pivots pivots, Array<T> b) {
  substitute(call, op, a.matrices(op, n, n), true, pivots, b.matrices(n, nrhs));
}

template <class T>
void getrs_npvt(Call& call, rocblas_operation op, Index n, Index nrhs, Array<T> a, Array<T> b) {
  substitute(call, op, a.matrices(op, n, n), false, {}, b.matrices(n, nrhs));
}

template <class T>
void gesv_outofplace(Call& call, Index n, Index nrhs, Array<T> as, Pivots pivots, Array<T> bs, Array<T> xs,
                     Infos infos) {
  const Matrices<T> a = as.matrices(n, n), b = bs.matrices(n, nrhs), x = xs.matrices(n, nrhs);
  solve(
      call, {updates(a), pivots_of(call, pivots, n, true), reads(b), writes(x), results(call, infos)},
      [=](Device device) {
        if (b.empty()) return clear(device, device(infos));
        const Index bytes = n < tuning::kLuWorkspaceFrom(device) ? 0 : getrf_workspace(a.problems(0, 1));
        const Vectors<std::byte> room = Device(device).vectors<std::byte>(bytes);
        device.run(Getrf<T>{device(a), device(pivots), device(infos), true,
                            Workspace(room.start.data, bytes * device.count())});
        device.run(
            SolveUnlessFailed<T>{linalg::getrs<T>, device(a), device(pivots), device(infos), device(b), device(x)});
      },
      n <= tuning::kMostLaneOrder);
}

template <class T>
void gesv(Call& call, Index n, Index nrhs, Array<T> a, Pivots pivots, Array<T> b, Infos infos) {
  gesv_outofplace(call, n, nrhs, a, pivots, b, b, infos);
}

template <class T>
void getri(Call& call, Index n, Array<T> a, Pivots pivots, Infos infos) {
  invert(call, a.matrices(n, n), true, pivots, a.matrices(n, n), infos);
}

template <class T>
void getri_npvt(Call& call, Index n, Array<T> a, Infos infos) {
  invert(call, a.matrices(n, n), false, {}, a.matrices(n, n), infos);
}

template <class T>
void getri_outofplace(Call& call, Index n, Array<T> a, Pivots pivots, Array<T> c, Infos infos) {
  invert(call, a.matrices(n, n), true, pivots, c.matrices(n, n), infos);
}

template <class T>
void getri_npvt_outofplace(Call& call, Index n, Array<T> a, Array<T> c, Infos infos) {
  invert(call, a.matrices(n, n), false, {}, c.matrices(n, n), infos);
}

template <class T>
void trtri(Call& call, rocblas_fill uplo, rocblas_diagonal diag, Index n, Array<T> as, Infos infos) {
  const Matrices<T> a = as_lower(uplo, as.matrices(n, n));
  solve(
      call, {updates(a, Fill::lower), results(call, infos)},
      [=](Device device) { linalg::invert(device, Trtri<T>{to_diagonal(diag), device(a), device(infos)}); },
      n <= tuning::cpu::kInvertedInLanesTo);
}

template <class T>
void laswp(Call& call, Index n, Array<T> as, Index k1, Index k2, Array<const int> ipiv) {
  require_sizes(n >= 0 && as.step >= 1 && k1 >= 1 && k2 >= k1 && ipiv.step != 0);
  const Matrices<T> a = as.matrices(as.step, n);
  const Vectors<int> given{
      {const_cast<int*>(ipiv.start.data), nullptr, 0, k1 - 1}, 1, k2 - k1 + 1, std::abs(ipiv.step)};
  solve(call, {as || n == 0, reads(given)}, [=](Device device) {
    const Vectors<int> rows = given.stride == 1 ? given : device.vectors<int>(given.size);
    // A copy only moves bits, so that of floats serves.
    const auto as_floats = [](Vectors<int> x) {
      return Vectors<float>{batch_cast<float>(x.start), 1, x.size, x.stride};
    };
    if (given.stride != 1) copy(device, as_floats(given), as_floats(rows));
    device.run(SwapRows<T>{a, as_pivots(rows.segment(1 - k1, k2)), std::min(k2, a.rows),
                           ipiv.step > 0 ? Order::forward : Order::backward, k1 - 1});
  });
}

template <class T>
void geblttrf_interleaved(Call& call, Index nb, Index blocks, Array<T> as, Index inca, Array<T> bs, Index incb,
                          Array<T> cs, Index incc, Infos infos) {
  require_sizes(blocks >= 0);
  const Matrices<T> a = blocks_of(as, inca, nb, nb, blocks - 1), b = blocks_of(bs, incb, nb, nb, blocks);
  const Matrices<T> c = blocks_of(cs, incc, nb, nb, blocks - 1);
  solve(call, {given(a, false), given(b, true), given(c, true), results(call, infos)}, [=](Device device) {
    const Matrices<T> lower = made_plain(device, device(a)), middle = made_plain(device, device(b)),
                      upper = made_plain(device, device(c));
    linalg::geblttrf(device, lower, middle, upper, device(infos));
    put_back(device, middle, device(b));
    put_back(device, upper, device(c));
  });
}

template <class T>
void geblttrf(Call& call, Index nb, Index blocks, Array<T> a, Array<T> b, Array<T> c, Infos infos) {
  geblttrf_interleaved(call, nb, blocks, a, 1, b, 1, c, 1, infos);
}

template <class T>
void geblttrs_interleaved(Call& call, Index nb, Index blocks, Index nrhs, Array<T> as, Index inca, Array<T> bs,
                          Index incb, Array<T> cs, Index incc, Array<T> xs, Index incx) {
  require_sizes(blocks >= 0);
  const Matrices<T> a = blocks_of(as, inca, nb, nb, blocks - 1), b = blocks_of(bs, incb, nb, nb, blocks);
  const Matrices<T> c = blocks_of(cs, incc, nb, nb, blocks - 1), x = blocks_of(xs, incx, nb, nrhs, blocks);
  solve(call, {given(a, false), given(b, false), given(c, false), given(x, true)}, [=](Device device) {
    const Matrices<T> lower = made_plain(device, device(a)), middle = made_plain(device, device(b)),
                      upper = made_plain(device, device(c));
    const Matrices<T> solution = made_plain(device, device(x));
    linalg::geblttrs(device, blocks, lower, middle, upper, solution);
    put_back(device, solution, device(x));
  });
}

template <class T>
void geblttrs(Call& call, Index nb, Index blocks, Index nrhs, Array<T> a, Array<T> b, Array<T> c, Array<T> x) {
  geblttrs_interleaved(call, nb, blocks, nrhs, a, 1, b, 1, c, 1, x, 1);
}

/// The sparse routines, as in ROCm's own build without rocSPARSE.
template <class T, class... Arguments>
void not_implemented(Call& /*call*/, Arguments... /*arguments*/) {
  throw Refusal{Status::not_implemented};
}

}  // namespace rukh::linalg::rules

#include "rocsolver/lu.inc"
