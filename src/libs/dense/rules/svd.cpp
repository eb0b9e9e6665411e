// The rules of rocSOLVER's singular value routines: the reduction, the bidiagonal solvers and the drivers.
#include "libs/dense/lapack/svd.hpp"

#include "libs/dense/rules/spectrum.hpp"

namespace rukh::linalg::rules {
namespace {

/// The vectors, of this length, that `svect` asks for, as columns. They are stored as conjugated rows if `by_rows`.
template <class T>
Matrices<T> vectors_in(Array<T> array, rocblas_svect svect, bool by_rows, Index length, Index singular) {
  require_sizes(array.step >= 1);
  if (svect == rocblas_svect_none || svect == rocblas_svect_overwrite) return {{}, array.count, length, 0, 1, length};
  return array.matrices(by_rows ? rocblas_operation_conjugate_transpose : rocblas_operation_none, length,
                        svect == rocblas_svect_all ? length : singular);
}

bool none_or_singular(rocblas_svect svect) { return svect == rocblas_svect_none || svect == rocblas_svect_singular; }

}  // namespace

// A wide matrix is reduced as its adjoint, which trades Q for P.
template <class T, class R = Real<T>>
void gebrd(Call& call, Index m, Index n, Array<T> as, Array<R> ds, Array<R> es, Array<T> tauqs, Array<T> taups) {
  const Matrices<T> stored = as.matrices(m, n), a = m >= n ? stored : stored.adjoint();
  const Vectors<R> d = ds.vectors(a.cols), e = off_diagonal(es, a.cols);
  const Vectors<T> tauq = (m >= n ? tauqs : taups).vectors(a.cols), taup = (m >= n ? taups : tauqs).vectors(a.cols);
  solve(call, {updates(stored), writes(d), writes(e), writes(tauq), writes(taup)}, [=](Device device) {
    const Matrices<T> plain = made_plain(device, device(a));
    linalg::gebrd(device, plain, device(d), device(e), device(tauq), device(taup));
    put_back(device, plain, device(a));
  });
}

template <class T, class R = Real<T>>
void labrd(Call& call, Index m, Index n, Index k, Array<T> as, Array<R> d, Array<R> e, Array<T> tauq, Array<T> taup,
           Array<T> xs, Array<T> ys) {
  require_sizes(k <= std::min(m, n));
  Matrices<T> a = as.matrices(m, n), x = xs.matrices(m, k), y = ys.matrices(n, k);
  if (m < n) a = a.adjoint(), std::swap(x, y), std::swap(tauq, taup);
  solve(call, {updates(a), room(d, k), room(e, k), room(tauq, k), room(taup, k), writes(x), writes(y)},
        [=](Device device) {
          const Matrices<T> plain = made_plain(device, a);
          device.run(BidiagonalPanel<T>{plain, x, y, device.matrices<T>(y.rows, k), d.vectors(k), e.vectors(k),
                                        tauq.vectors(k), taup.vectors(k), device.vectors<T>(2 * k)});
          put_back(device, plain, a);
        });
}

// A lower bidiagonal matrix is the transpose of an upper one.
template <class T, class R = Real<T>>
void bdsqr(Call& call, rocblas_fill uplo, Index n, Index nv, Index nu, Index nc, Array<R> ds, Array<R> es, Array<T> vs,
           Array<T> us, Array<T> cs, Infos infos) {
  require_sizes(vs.step >= 1 && cs.step >= 1);
  const Vectors<R> d = ds.checked_vectors(n), e = off_diagonal(es, n);
  const Matrices<T> v = vs.matrices(nv > 0 ? n : 0, nv), u = us.matrices(nu, n), c = cs.matrices(nc > 0 ? n : 0, nc);
  solve(call, {updates(d), updates(e), updates(v), updates(u), updates(c), results(call, infos)}, [=](Device device) {
    const CondensedProblem<R> problem{Method::iterate, true, kept(device, d), e};
    if (v.empty() && u.empty() && c.empty()) {
      condensed_values(device, problem, d, infos);
    } else {
      Matrices<R> left = device.matrices<R>(n + 1, n + 1), right = device.matrices<R>(n + 1, n + 1);
      condensed_vectors(device, problem, d, left, right, infos);
      if (uplo == rocblas_fill_lower) std::swap(left, right);
      multiply_by_real(device, u, left.block(0, 0, n, n));
      multiply_by_real(device, c.transposed(), left.block(0, 0, n, n));
      multiply_by_real(device, v.transposed(), right.block(0, 0, n, n));
    }
    set_zero(device, e);
  });
}

template <class R>
void bdsvdx(Call& call, rocblas_fill uplo, rocblas_svect svect, rocblas_srange srange, Index n, Array<R> ds,
            Array<R> es, R vl, R vu, Index il, Index iu, Vectors<int> nsv, Array<R> s, Array<R> zs, Array<int> ifail,
            Infos infos) {
  require_values(none_or_singular(svect));
  const Index rows = svect == rocblas_svect_singular ? n : 0;
  require_sizes(svect == rocblas_svect_singular || zs.step >= 1);
  const Selection<R> selection{range_of(srange, n, vl, vu, il, iu), s.vectors(n), nsv, ifail.vectors(rows)};
  const Vectors<R> d = ds.vectors(n), e = off_diagonal(es, n);
  const Matrices<R> z = zs.matrices(2 * rows, selection.range.size());
  solve(call, {reads(d), reads(e), results(nsv), room(s, n), writes(z), room(ifail, rows), results(call, infos)},
        [=](Device device) {
          const Vectors<R> all = device.vectors<R>(n);
          const Index size = rows > 0 ? n + 1 : 0, first = selection.range.first;
          Matrices<R> left = device.matrices<R>(size, size), right = device.matrices<R>(size, size);
          const CondensedProblem<R> problem{Method::iterate, true, d, e};
          rows > 0 ? condensed_vectors(device, problem, all, left, right, infos)
                   : condensed_values(device, problem, all, infos);
          if (uplo == rocblas_fill_lower) std::swap(left, right);
          const Vectors<int> windows = selection.choose(device, all, true, infos);
          device.run(Copy<R>{left.block(0, first, rows, z.cols), z.row_range(0, rows), {}, {}, windows});
          device.run(Copy<R>{right.block(0, first, rows, z.cols), z.row_range(rows, rows), {}, {}, windows});
        });
}

template <class T, class R = Real<T>>
void gesvd(Call& call, rocblas_svect left, rocblas_svect right, Index m, Index n, Array<T> as, Array<R> ss, Array<T> us,
           Array<T> vs, Array<R> es, rocblas_workmode /*fast_alg*/, Infos infos) {
  require_values(left != rocblas_svect_overwrite || right != rocblas_svect_overwrite);
  const Index k = std::min(m, n);
  const Matrices<T> a = as.matrices(m, n);
  Matrices<T> u = vectors_in(us, left, false, m, k), v = vectors_in(vs, right, true, n, k);
  if (left == rocblas_svect_overwrite) u = a.col_range(0, k);
  if (right == rocblas_svect_overwrite) v = a.row_range(0, k).adjoint();
  const Vectors<R> s = ss.vectors(k), e = off_diagonal(es, k);
  const Needed has_v = room(vs, right == rocblas_svect_singular ? n : 0);  // even if A has no rows
  solve(call, {reads(a), writes(s), writes(u), writes(v), has_v, writes(e), results(call, infos)}, [=](Device device) {
    linalg::gesvd(device, device(a), device(s), 0, device(u), device(v), device(infos));
    set_zero(device, device(e));
  });
}

template <class T, class R = Real<T>>
void gesdd(Call& call, rocblas_svect left, rocblas_svect right, Index m, Index n, Array<T> as, Array<R> ss, Array<T> us,
           Array<T> vs, Infos infos) {
  require_values(left != rocblas_svect_overwrite && right != rocblas_svect_overwrite);
  const Vectors<R> s = ss.vectors(std::min(m, n));
  const Matrices<T> a = as.matrices(m, n), u = vectors_in(us, left, false, m, s.size),
                    v = vectors_in(vs, right, true, n, s.size);
  solve(call, {reads(a), writes(s), writes(u), writes(v), results(call, infos)},
        [=](Device device) { linalg::gesvd(device, device(a), device(s), 0, device(u), device(v), device(infos)); });
}

template <class T, bool kByRows, class R = Real<T>>
void gesvdx(Call& call, rocblas_svect left, rocblas_svect right, rocblas_srange srange, Index m, Index n, Array<T> as,
            R vl, R vu, Index il, Index iu, Vectors<int> nsv, Array<R> s, Array<T> us, Array<T> vs, Array<int> ifail,
            Infos infos) {
  require_values(none_or_singular(left) && none_or_singular(right));
  const Index k = std::min(m, n), flags = left == rocblas_svect_none && right == rocblas_svect_none ? 0 : k;
  const Selection<R> selection{range_of(srange, k, vl, vu, il, iu), s.vectors(k), nsv, ifail.vectors(flags)};
  const Index most = selection.range.size();
  const Matrices<T> a = as.matrices(m, n), u = vectors_in(us, left, false, m, most);
  const Matrices<T> v = vectors_in(vs, right, kByRows, n, most);
  solve(call, {reads(a), results(nsv), room(s, most), writes(u), writes(v), room(ifail, flags), results(call, infos)},
        [=](Device device) {
          const Vectors<R> all = device.vectors<R>(k);
          const Matrices<T> x = device.matrices<T>(m, u.cols), y = device.matrices<T>(n, v.cols);
          linalg::gesvd(device, device(a), all, selection.range.first, x, y, device(infos), most);
          const Vectors<int> windows = device(selection).choose(device, all, true, device(infos));
          device.run(Copy<T>{x, device(u), {}, {}, windows});
          device.run(Copy<T>{y, device(v), {}, {}, windows});
        });
}

template <class T, bool kByRows, class R = Real<T>>
void gesvdj(Call& call, rocblas_svect left, rocblas_svect right, Index m, Index n, Array<T> as, R abstol,
            Vectors<R> residual, Index max_sweeps, Vectors<int> n_sweeps, Array<R> ss, Array<T> us, Array<T> vs,
            Vectors<int> infos) {
  require_values(left != rocblas_svect_overwrite && right != rocblas_svect_overwrite);
  const Index k = std::min(m, n);
  const Matrices<T> a = as.matrices(m, n), u = vectors_in(us, left, false, m, k),
                    v = vectors_in(vs, right, kByRows, n, k);
  const Vectors<R> s = ss.vectors(k);
  const Sweeps<R> sweeps = sweeps_of(abstol, residual, max_sweeps, n_sweeps, infos);
  solve(call, {reads(a), results(residual), results(n_sweeps), writes(s), writes(u), writes(v), results(infos)},
        [=](Device device) {
          if (k == 0) return report_no_sweeps(device, device(sweeps));
          linalg::gesvdj(device, device(a), device(s), device(u), device(v), device(sweeps));
        });
}

}  // namespace rukh::linalg::rules

#include "rocsolver/svd.inc"
