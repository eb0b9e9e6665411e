// The rules of rocSOLVER's Hermitian eigenproblems: the reduction, the tridiagonal solvers and the drivers.
#include "libs/dense/lapack/eigen.hpp"

#include "libs/dense/lapack/steps/inverse_iteration.hpp"
#include "libs/dense/rules/spectrum.hpp"

namespace rukh::linalg::rules {
namespace {

/// A driver takes no `tridiagonal`.
bool wants_vectors(rocblas_evect evect) {
  require_values(evect != rocblas_evect_tridiagonal);
  return evect == rocblas_evect_original;
}

template <class T>
Pencil<T> pencil_of(rocblas_eform form, rocblas_fill uplo, Index n, Array<T> b) {
  using P = Pencil<T>;
  return {form == rocblas_eform_ax    ? P::ax
          : form == rocblas_eform_abx ? P::abx
                                      : P::bax,
          to_fill(uplo), b.matrices(n, n)};
}

/// The eigenvectors' array, whose leading dimension does not count if none are wanted.
template <class T>
Matrices<T> vectors_in(Array<T> z, bool wanted, Index rows, Index cols) {
  return wanted ? z.matrices(rows, cols) : Matrices<T>{{}, z.count, 0, 0, 1, 0};
}

/// All eigenvalues, with the vectors in A's place. `e`, which the method does not need, is zeroed. The drivers that
/// have none are those that name Jacobi's method.
template <class T>
void all_of(Call& call, Method method, const Pencil<T>& pencil, bool vectors, rocblas_fill uplo, Matrices<T> a,
            Array<Real<T>> ds, Array<Real<T>> es, bool has_e, Vectors<int> infos) {
  const Index n = a.rows;
  const Vectors<Real<T>> d = ds.vectors(n), e = off_diagonal(es, has_e ? n : 0);
  solve(call, {updates(a), updates(pencil.b, pencil.fill), writes(d), room(es, has_e ? n : 0), results(infos)},
        [=](Device outer) {
          const Pencil<T> own = outer(pencil);
          own.around(outer, outer(a), outer(infos), {}, [&](Device device) {
            const Matrices<T> z = device(a).col_range(0, vectors ? n : 0);
            if (has_e)
              linalg::syevd(device, method, to_fill(uplo), device(a), device(d), 0, z, as_infos(device(infos)));
            else
              linalg::syevdj(device, to_fill(uplo), device(a), vectors, device(d), device(infos));
            own.restore(device, z);
            set_zero(device, device(e));
          });
        });
}

/// The eigenvalues of a range, with their vectors in Z, which may be A.
template <class T>
void range_in(Call& call, Method method, const Pencil<T>& pencil, bool vectors, rocblas_fill uplo, Matrices<T> a,
              const Selection<Real<T>>& selection, Array<T> zs, Vectors<int> infos) {
  const Index n = a.rows;
  const Range<Real<T>> range = selection.range;
  const Matrices<T> z = vectors_in(zs, vectors, n, range.size());
  const auto given = [](auto x) { return x.start || x.size == 0; };
  solve(call,
        {updates(a, to_fill(uplo)), updates(pencil.b, pencil.fill), results(selection.counts), given(selection.values),
         given(selection.failures), writes(z), results(infos)},
        [=](Device outer) {
          const Pencil<T> own = outer(pencil);
          own.around(outer, outer(a), outer(infos), outer(selection.counts), [&](Device device) {
            const Vectors<Real<T>> all = device.vectors<Real<T>>(n);
            const Matrices<T> y = device.matrices<T>(n, z.cols);
            const Infos info = as_infos(device(infos));
            linalg::syevd(device, divides(n, vectors) ? method : Method::bisect, to_fill(uplo), device(a), all,
                          range.first, y, info, range.size());
            own.restore(device, y);
            device.run(Copy<T>{y, device(z), {}, {}, device(selection).choose(device, all, false, info)});
          });
        });
}

/// The same with the vectors in A's place and the count on the host, for which it waits.
template <class T>
void range_in_place(Call& call, const Pencil<T>& pencil, bool vectors, rocblas_fill uplo, Array<T> a, Index n,
                    Range<Real<T>> range, Vectors<int> host_count, Array<Real<T>> w, Vectors<int> infos) {
  Handle& handle = call.handle();
  const bool runs = host_count.start && !handle.arena.querying();
  require(!runs || !handle.capturing(), Status::internal_error);
  const Vectors<int> count{{runs ? static_cast<int*>(handle.results(sizeof(int))) : nullptr}, 1, 1, 1};
  range_in(call, Method::divide, pencil, vectors, uplo, a.matrices(n, n), {range, w.vectors(n), count}, a, infos);
  if (!runs) return;
  handle.synchronize();
  *host_count.start.data = *count.start.data;
}

template <class T>
void by_jacobi(Call& call, const Pencil<T>& pencil, bool sorts, bool vectors, rocblas_fill uplo, Matrices<T> a,
               Array<Real<T>> ws, Sweeps<Real<T>> sweeps) {
  const Vectors<Real<T>> w = ws.vectors(a.rows);
  solve(
      call,
      {updates(a), updates(pencil.b, pencil.fill), writes(w), results(sweeps.residuals), results(sweeps.counts),
       results(sweeps.infos)},
      [=](Device outer) {
        if (a.empty()) return report_no_sweeps(outer, outer(sweeps));
        const Pencil<T> own = outer(pencil);
        own.around(outer, outer(a), outer(sweeps.infos), {}, [&](Device device) {
          linalg::syevj(device, to_fill(uplo), device(a), vectors, sorts, device(w), device(sweeps));
          if (vectors) own.restore(device, device(a));
        });
      },
      tuning::fits_lanes(a));
}

}  // namespace

template <class T, class R = Real<T>>
void sytrd(Call& call, rocblas_fill uplo, Index n, Array<T> as, Array<R> ds, Array<R> es, Array<T> taus) {
  const Matrices<T> a = as.matrices(n, n);
  const Vectors<R> d = ds.vectors(n), e = off_diagonal(es, n);
  const Vectors<T> tau = off_diagonal(taus, n);
  solve(call, {updates(a, to_fill(uplo)), writes(d), writes(e), writes(tau)}, [=](Device device) {
    const auto as_lower = [&](auto x) { return uplo == rocblas_fill_lower ? device(x) : reversed(device(x)); };
    const Matrices<T> plain = made_plain(device, as_lower(a), Fill::lower);
    linalg::sytrd(device, plain, as_lower(d), as_lower(e), as_lower(tau));
    put_back(device, plain, as_lower(a), Fill::lower);
  });
}

template <class T, class R = Real<T>>
void latrd(Call& call, rocblas_fill uplo, Index n, Index k, Array<T> as, Array<R> es, Array<T> taus, Array<T> ws) {
  require_sizes(k <= n);
  const Matrices<T> a = as.matrices(n, n), w = ws.matrices(n, k);
  solve(call, {updates(a, to_fill(uplo)), room(es, n), room(taus, n), writes(w)}, [=](Device device) {
    const auto as_lower = [&](auto x) { return uplo == rocblas_fill_lower ? x : reversed(x); };
    const Matrices<T> plain_a = made_plain(device, as_lower(a), Fill::lower), plain_w = made_plain(device, as_lower(w));
    device.run(TridiagonalPanel<T>{plain_a, plain_w, as_lower(off_diagonal(es, n)), as_lower(off_diagonal(taus, n)),
                                   device.vectors<T>(TridiagonalPanel<T>::spare_size(n, k))});
    put_back(device, plain_a, as_lower(a), Fill::lower);
    put_back(device, plain_w, as_lower(w));
  });
}

template <class T>
void sygst(Call& call, rocblas_eform form, rocblas_fill uplo, Index n, Array<T> as, Array<T> b) {
  const Matrices<T> a = as.matrices(n, n);
  const Pencil<T> pencil = pencil_of(form, uplo, n, b);
  solve(call, {updates(a, pencil.fill), reads(pencil.b, pencil.fill)},
        [=](Device device) { device(pencil).reduce(device, device(a)); });
}

template <class R>
void sterf(Call& call, Index n, Array<R> ds, Array<R> es, Infos infos) {
  const Vectors<R> d = ds.checked_vectors(n), e = off_diagonal(es, n);
  solve(call, {updates(d), updates(e), results(call, infos)}, [=](Device device) {
    const CondensedProblem<R> problem{Method::iterate, false, kept(device, d), e};
    condensed_values(device, problem, d, infos);
    set_zero(device, e);
  });
}

template <class T, Method kMethod, class R = Real<T>>
void stedc(Call& call, rocblas_evect evect, Index n, Array<R> ds, Array<R> es, Array<T> cs, Infos infos) {
  if (evect == rocblas_evect_none) return sterf(call, n, ds, es, infos);
  const Vectors<R> d = ds.checked_vectors(n), e = off_diagonal(es, n);
  const Matrices<T> c = cs.matrices(n, n);
  solve(call, {updates(d), updates(e), updates(c), results(call, infos)}, [=](Device device) {
    const Matrices<R> z = device.matrices<R>(n, n);
    const CondensedProblem<R> problem{kMethod, false, kept(device, d), e};
    condensed_vectors<R>(device, problem, d, {}, z, infos);
    set_zero(device, e);
    evect == rocblas_evect_original ? multiply_by_real(device, c, z) : copy_real(device, z, c);
  });
}

template <class T, class R = Real<T>>
void stedcx(Call& call, rocblas_evect evect, rocblas_erange erange, Index n, R vl, R vu, Index il, Index iu,
            Array<R> ds, Array<R> es, Vectors<int> nev, Array<R> w, Array<T> cs, Infos infos) {
  const Selection<R> selection{range_of(erange, n, vl, vu, il, iu), w.vectors(n), nev};
  const Vectors<R> d = ds.vectors(n), e = off_diagonal(es, n);
  const Matrices<T> c = vectors_in(cs, evect != rocblas_evect_none, n, n);
  solve(call, {reads(d), reads(e), results(nev), room(w, n), room(cs, n), results(call, infos)}, [=](Device device) {
    const Vectors<R> all = device.vectors<R>(n);
    const CondensedProblem<R> problem{Method::divide, false, d, e};
    if (c.empty())
      return condensed_values(device, problem, all, infos), void(selection.choose(device, all, false, infos));
    const Matrices<R> z = device.matrices<R>(n, n), wanted = z.col_range(selection.range.first, selection.range.size());
    const Matrices<T> y = evect == rocblas_evect_original ? copy_of(device, c) : device.matrices<T>(n, wanted.cols);
    condensed_vectors<R>(device, problem, all, {}, z, infos, true);
    evect == rocblas_evect_original ? multiply_by_real(device, y, wanted) : copy_real(device, wanted, y);
    device.run(Copy<T>{y, c, {}, {}, selection.choose(device, all, false, infos)});
  });
}

template <class R>
void stebz(Call& call, rocblas_erange erange, rocblas_eorder eorder, Index n, R vl, R vu, Index il, Index iu, R abstol,
           Array<R> ds, Array<R> es, Vectors<int> nev, Vectors<int> nsplit, Array<R> w, Array<int> iblock,
           Array<int> isplit, Vectors<int> infos) {
  const Range<R> range = range_of(erange, n, vl, vu, il, iu);
  const Vectors<R> d = ds.vectors(n), e = off_diagonal(es, n);
  solve(
      call,
      {reads(d), reads(e), results(nev), results(nsplit), room(w, n), room(iblock, n), room(isplit, n), results(infos)},
      [=](Device device) {
        if (n == 0)
          return clear(device, as_infos(nev)), clear(device, as_infos(nsplit)), clear(device, as_infos(infos));
        const Diagonals<R> x(device, d, e, n);
        device.run(BisectRange<R>{x.d, x.e, x.units, range, abstol, eorder == rocblas_eorder_blocks, nev, nsplit,
                                  iblock.vectors(n), isplit.vectors(n), infos, w.vectors(n), device.vectors<R>(n),
                                  device.vectors<Search<R>>(n), device.matrices<int>(n + 2, 4)});
      });
}

template <class T, class R = Real<T>>
void stein(Call& call, Index n, Array<R> ds, Array<R> es, Vectors<int> nev, Array<R> w, Array<int> iblock,
           Array<int> isplit, Array<T> zs, Array<int> ifail, Vectors<int> infos) {
  const Matrices<T> z = zs.matrices(n, n);
  const Vectors<R> d = ds.vectors(n), e = off_diagonal(es, n);
  solve(call,
        {reads(d), room(es, n), reads(nev), room(w, n), room(iblock, n), room(isplit, n), room(zs, n), room(ifail, n),
         results(infos)},
        [=](Device device) {
          if (n == 0) return clear(device, as_infos(infos));
          const Diagonals<R> x(device, d, e, n);
          const Vectors<int> windows = device.vectors<int>(2);
          const Matrices<R> y = kIsComplex<T> ? device.matrices<R>(n, n) : real_parts(z);
          device.run(InverseIteration<R>{x.d, x.e, x.units, nev, iblock.vectors(n), isplit.vectors(n), w.vectors(n), y,
                                         ifail.vectors(n), infos, windows, device.vectors<R>(n),
                                         device.matrices<R>(std::min(n, tuning::kInverseIterations(device)), 3 * n)});
          if (!kIsComplex<T>) return;
          const Matrices<T> wide = device.matrices<T>(n, n);
          copy_real(device, y, wide);
          device.run(Copy<T>{wide, z, {}, {}, windows});
        });
}

template <class T, Method kMethod, class R = Real<T>>
void syevd(Call& call, rocblas_evect evect, rocblas_fill uplo, Index n, Array<T> as, Array<R> ds, Array<R> es,
           Infos infos) {
  const Index columns = wants_vectors(evect) ? n : 0;
  const Matrices<T> a = as.matrices(n, n);
  const Vectors<R> d = ds.vectors(n);
  solve(call, {updates(a), writes(d), room(es, n), results(call, infos)}, [=](Device device) {
    linalg::syevd(device, kMethod, to_fill(uplo), device(a), device(d), 0, device(a).col_range(0, columns),
                  device(infos));
    set_zero(device, device(off_diagonal(es, n)));
  });
}

template <class T, Method kMethod, class R = Real<T>>
void sygvd(Call& call, rocblas_eform form, rocblas_evect evect, rocblas_fill uplo, Index n, Array<T> a, Array<T> b,
           Array<R> d, Array<R> e, Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  all_of(call, kMethod, pencil_of(form, uplo, n, b), vectors, uplo, a.matrices(n, n), d, e, true, infos);
}

template <class T, class R = Real<T>>
void syevdj(Call& call, rocblas_evect evect, rocblas_fill uplo, Index n, Array<T> a, Array<R> d, Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  all_of<T>(call, Method::divide, {}, vectors, uplo, a.matrices(n, n), d, {}, false, infos);
}

template <class T, class R = Real<T>>
void sygvdj(Call& call, rocblas_eform form, rocblas_evect evect, rocblas_fill uplo, Index n, Array<T> a, Array<T> b,
            Array<R> d, Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  all_of(call, Method::divide, pencil_of(form, uplo, n, b), vectors, uplo, a.matrices(n, n), d, {}, false, infos);
}

template <class T, class R = Real<T>>
void syevx(Call& call, rocblas_evect evect, rocblas_erange erange, rocblas_fill uplo, Index n, Array<T> a, R vl, R vu,
           Index il, Index iu, R /*abstol*/, Vectors<int> nev, Array<R> w, Array<T> z, Array<int> ifail,
           Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  range_in<T>(call, Method::bisect, {}, vectors, uplo, a.matrices(n, n),
              {range_of(erange, n, vl, vu, il, iu), w.vectors(n), nev, ifail.vectors(vectors ? n : 0)}, z, infos);
}

template <class T, class R = Real<T>>
void sygvx(Call& call, rocblas_eform form, rocblas_evect evect, rocblas_erange erange, rocblas_fill uplo, Index n,
           Array<T> a, Array<T> b, R vl, R vu, Index il, Index iu, R /*abstol*/, Vectors<int> nev, Array<R> w,
           Array<T> z, Array<int> ifail, Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  range_in(call, Method::bisect, pencil_of(form, uplo, n, b), vectors, uplo, a.matrices(n, n),
           {range_of(erange, n, vl, vu, il, iu), w.vectors(n), nev, ifail.vectors(vectors ? n : 0)}, z, infos);
}

template <class T, class R = Real<T>>
void syevdx(Call& call, rocblas_evect evect, rocblas_erange erange, rocblas_fill uplo, Index n, Array<T> a, R vl, R vu,
            Index il, Index iu, Vectors<int> nev, Array<R> w, Array<T> z, Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  range_in<T>(call, Method::divide, {}, vectors, uplo, a.matrices(n, n),
              {range_of(erange, n, vl, vu, il, iu), w.vectors(n), nev}, z, infos);
}

template <class T, class R = Real<T>>
void sygvdx(Call& call, rocblas_eform form, rocblas_evect evect, rocblas_erange erange, rocblas_fill uplo, Index n,
            Array<T> a, Array<T> b, R vl, R vu, Index il, Index iu, Vectors<int> nev, Array<R> w, Array<T> z,
            Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  range_in(call, Method::divide, pencil_of(form, uplo, n, b), vectors, uplo, a.matrices(n, n),
           {range_of(erange, n, vl, vu, il, iu), w.vectors(n), nev}, z, infos);
}

template <class T, class R = Real<T>>
void syevdx_inplace(Call& call, rocblas_evect evect, rocblas_erange erange, rocblas_fill uplo, Index n, Array<T> a,
                    R vl, R vu, Index il, Index iu, R /*abstol*/, Vectors<int> nev, Array<R> w, Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  range_in_place<T>(call, {}, vectors, uplo, a, n, range_of(erange, n, vl, vu, il, iu), nev, w, infos);
}

template <class T, class R = Real<T>>
void sygvdx_inplace(Call& call, rocblas_eform form, rocblas_evect evect, rocblas_erange erange, rocblas_fill uplo,
                    Index n, Array<T> a, Array<T> b, R vl, R vu, Index il, Index iu, R /*abstol*/, Vectors<int> nev,
                    Array<R> w, Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  range_in_place(call, pencil_of(form, uplo, n, b), vectors, uplo, a, n, range_of(erange, n, vl, vu, il, iu), nev, w,
                 infos);
}

template <class T, class R = Real<T>>
void syevj(Call& call, rocblas_esort esort, rocblas_evect evect, rocblas_fill uplo, Index n, Array<T> a, R abstol,
           Vectors<R> residual, Index max_sweeps, Vectors<int> n_sweeps, Array<R> w, Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  by_jacobi<T>(call, {}, esort == rocblas_esort_ascending, vectors, uplo, a.matrices(n, n), w,
               sweeps_of(abstol, residual, max_sweeps, n_sweeps, infos));
}

template <class T, class R = Real<T>>
void sygvj(Call& call, rocblas_eform form, rocblas_evect evect, rocblas_fill uplo, Index n, Array<T> a, Array<T> b,
           R abstol, Vectors<R> residual, Index max_sweeps, Vectors<int> n_sweeps, Array<R> w, Vectors<int> infos) {
  const bool vectors = wants_vectors(evect);
  by_jacobi(call, pencil_of(form, uplo, n, b), true, vectors, uplo, a.matrices(n, n), w,
            sweeps_of(abstol, residual, max_sweeps, n_sweeps, infos));
}

}  // namespace rukh::linalg::rules

#include "rocsolver/eigen.inc"
