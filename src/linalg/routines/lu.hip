// The rules of rocSOLVER's LU family. Unlike rocBLAS, it checks pointers before it returns for an empty problem.
#include "linalg/core/call.hpp"
#include "linalg/for_each.hpp"
#include "linalg/lapack/getrf.hpp"
#include "linalg/lapack/getrs.hpp"

namespace rukh::linalg::routines {
namespace {

/// An array with no elements may be null, whatever the number of problems.
template <class T>
bool given(Matrices<T> a) {
  return a.rows == 0 || a.cols == 0 || a.start;
}

template <class T>
std::size_t getrf_bytes(const Call& call, Matrices<T> a) {
  if (a.empty()) return 0;
  const std::size_t wanted =
      call.ask([&](auto& device) { return device.template getrf_workspace<T>(a.rows, a.cols, a.count); });
  return round_up(std::max(wanted, getrf_workspace_floor<T>(a.rows, a.cols, a.count)), Workspace::kAlignment);
}

void report_success(const Call& call, Infos infos) {
  call.dispatch([=, count = call.count()](auto& device) {
    for_each(device, {1, count}, [](Index b, Infos all) { all.clear(b); }, infos);
  });
}

/// to := from, in the problems that broke down.
template <class Device, class T>
void copy_failed(Device& device, Infos infos, MatricesIn<T> from, Matrices<T> to) {
  const auto step = [](Index i, Index j, Index b, Infos all, Matrix<const T> x, Matrix<T> y) {
    if (all.failed(b)) y(i, j) = x(i, j);
  };
  for_each(device, extent(to), step, kProblem, infos, from, to);
}

template <class T>
void factor(Call& call, Matrices<T> a, bool pivoting, Pivots pivots, Infos infos) {
  const std::size_t bytes = getrf_bytes(call, a);
  if (call.measure(bytes)) return;
  require_pointers(given(a) && (!pivoting || pivots || a.rows == 0 || a.cols == 0) &&
                   (infos.array.data || a.count == 0));
  const Workspace workspace = call.workspace(bytes);
  if (a.empty()) return report_success(call, infos);
  call.run({updates(a)}, [=](auto& device) { device.getrf(a, pivots, infos, workspace); });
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
void getrs(Call& call, rocblas_operation op, Index n, Index nrhs, Array<T> as, Pivots pivots, Array<T> bs) {
  const auto a = as.matrices(op, n, n), b = bs.matrices(n, nrhs);
  if (call.measure(0)) return;
  require_pointers(given(a) && given(b) && (pivots || n == 0));
  if (b.empty()) return;
  call.run({reads(a), updates(b)}, [=](auto& device) {
    if (op == rocblas_operation_none)
      linalg::getrs(device, a, pivots, b);
    else
      getrs_transposed(device, a, pivots, b);
  });
}

template <class T>
void gesv(Call& call, Index n, Index nrhs, Array<T> as, Pivots pivots, Array<T> bs, Infos infos) {
  const auto a = as.matrices(n, n), b = bs.matrices(n, nrhs);
  // Once the factors are done, the workspace keeps the right-hand sides of singular systems from the solve.
  Workspace layout;
  layout.take<T>(b.count * n * nrhs);
  const std::size_t bytes = b.empty() ? 0 : std::max(getrf_bytes(call, a), layout.used());
  if (call.measure(bytes)) return;
  require_pointers(given(a) && given(b) && (pivots || n == 0) && (infos.array.data || a.count == 0));
  const Workspace workspace = call.workspace(bytes);
  if (b.empty()) return report_success(call, infos);

  const auto kept = Matrices<T>::packed(Workspace(workspace).take<T>(b.count * n * nrhs), b.count, n, nrhs);
  call.run({updates(a), updates(b)}, [=](auto& device) {
    device.getrf(a, pivots, infos, workspace);
    copy_failed(device, infos, b, kept);
    linalg::getrs(device, a, pivots, b);
    copy_failed(device, infos, kept, b);
  });
}

}  // namespace rukh::linalg::routines

#include "rocsolver/lu.inc"
