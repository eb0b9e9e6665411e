// Every way in which MKL and OpenBLAS can solve a problem.
#pragma once

#include "../linalg/peer.hpp"
#include "problem.hpp"

namespace rukh::bench {

/// Calls a function of a peer that takes these arguments.
template <class... Arguments>
void call(void (*function)(), Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(function)(arguments...);
}

/// LAPACK's routine for the problems from `first` to `end`. dsyevj's peer is dsyevd. Only MKL has an unpivoted LU, but
/// these matrices need no swaps.
inline std::function<void(int first, int end)> lapack_loop(const Peer& peer, const Problem& p) {
  const auto potrf = peer.find<void()>("dpotrf_"), geqrf = peer.find<void()>("dgeqrf_");
  const auto getrf = peer.find<void()>("dgetrf_"), getrfnp = peer.find<void()>("mkl_dgetrfnp_");
  const auto syevd = peer.find<void()>("dsyevd_"), gesvd = peer.find<void()>("dgesvd_");
  return [=, &p](int first, int end) {
    const int* const n = &p.n;
    const int work_size = (p.is("dsyev") || p.is("dgesvd") ? 8 * p.size : 0) + 1024 * p.n, integer_size = 8 * p.n;
    thread_local Numbers reals;
    thread_local std::vector<int> integers;
    reals.resize(work_size), integers.resize(integer_size);
    const bool cholesky = p.is("dpotrf"), lu = p.is("dgetrf"), qr = p.is("dgeqrf"), eigen = p.is("dsyev");
    for (Index b = first; b < end; ++b) {
      double *const a = p.a + b * p.size, *const values = p.values + b * p.n;
      int* const info = p.infos + b;
      if (cholesky)
        call(potrf, p.upper ? "U" : "L", n, a, n, info, 1L);
      else if (lu)
        getrfnp ? call(getrfnp, n, n, a, n, info) : call(getrf, n, n, a, n, integers.data(), info);
      else if (qr)
        call(geqrf, n, n, a, n, values, reals.data(), &work_size, info);
      else if (eigen)
        call(syevd, "V", "L", n, a, n, values, reals.data(), &work_size, integers.data(), &integer_size, info, 1L, 1L);
      else
        call(gesvd, "A", "A", n, n, a, n, values, p.u + b * p.size, n, p.vt + b * p.size, n, reals.data(), &work_size,
             info, 1L, 1L);
    }
  };
}

/// MKL's interleaved form, packed and unpacked a few matrices at a time, in the cache.
inline std::function<void(int first, int end)> compact_loop(const Peer& mkl, const Problem& p) {
  constexpr int kGroup = 8, kColumnMajor = 102, kUpper = 121, kLower = 122;
  const auto pack = mkl.find<void()>("mkl_dgepack_compact"), unpack = mkl.find<void()>("mkl_dgeunpack_compact");
  const auto factor = mkl.find<void()>(p.is("dpotrf")   ? "mkl_dpotrf_compact"
                                       : p.is("dgeqrf") ? "mkl_dgeqrf_compact"
                                                        : "mkl_dgetrfnp_compact");
  const int format = mkl.find<int()>("mkl_get_format_compact")();
  return [=, &p](int first, int end) {
    const int n = p.n, work_size = kGroup * 64 * n;
    const std::unique_ptr<double, void (*)(void*)> memory(
        static_cast<double*>(std::aligned_alloc(64, (kGroup * (p.size + n) + work_size) * sizeof(double))), std::free);
    double *const packed = memory.get(), *const taus = packed + kGroup * p.size, *const work = taus + kGroup * n;
    for (; first < end; first += kGroup) {
      const int count = std::min(kGroup, end - first);
      const auto move = [&](void (*how)(), double* data, int cols, double* compact) {
        double* starts[kGroup];
        for (Index i = 0; i < count; ++i) starts[i] = data + (first + i) * n * cols;
        call(how, kColumnMajor, n, cols, &starts[0], n, compact, n, format, count);
      };
      int info = 0;
      move(pack, p.a, n, packed);
      if (p.is("dpotrf")) call(factor, kColumnMajor, p.upper ? kUpper : kLower, n, packed, n, &info, format, count);
      if (p.is("dgetrf")) call(factor, kColumnMajor, n, n, packed, n, &info, format, count);
      if (p.is("dgeqrf")) {
        call(factor, kColumnMajor, n, n, packed, n, taus, work, work_size, &info, format, count);
        move(unpack, p.values, 1, taus);
      }
      move(unpack, p.a, n, packed);
    }
  };
}

inline void add_cpu_peers(const Problem& p, std::vector<Contender>& contenders) {
  const char* const folder = std::getenv("RUKH_PEERS");
  if (folder == nullptr) throw std::runtime_error("RUKH_PEERS must name the folder of the peers");
  static const Peer openblas("OpenBLAS", std::string(folder) + "/openblas/lib/libopenblas.so.0");
  static const Peer mkl("MKL", std::string(folder) + "/mkl/lib/libmkl_rt.so");
  const auto in_parallel = [&](const Peer& peer, const std::string& way, const auto& loop) {
    contenders.push_back({peer.name() + way, [=, &peer, &p] { peer.parallel_ranges(p.count, loop); }});
  };
  for (const Peer* peer : {&openblas, &mkl}) {
    if (p.count < 100) contenders.push_back({peer->name(), [&p, loop = lapack_loop(*peer, p)] { loop(0, p.count); }});
    if (p.count > 1) in_parallel(*peer, ", OpenMP loop", lapack_loop(*peer, p));
  }
  if (p.count == 1 || p.is("dsyev") || p.is("dgesvd")) return;
  in_parallel(mkl, ", compact", compact_loop(mkl, p));
  if (!p.is("dgetrf")) return;
  contenders.push_back({"MKL, batched", [&p, batched = mkl.find<void()>("dgetrfnp_batch_strided_")] {
                          const int stride = p.size;
                          call(batched, &p.n, &p.n, p.a, &p.n, &stride, &p.count, p.infos);
                        }});
}

}  // namespace rukh::bench
