// MKL and OpenBLAS. For a batch, each gets a plain loop and an OpenMP loop, and MKL its batched and compact forms too.
#include <rocsolver/rocsolver.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "dense/names.hpp"
#include "dense/peers.hpp"
#include "harness/clock.hpp"

namespace rukh::bench {
namespace {

/// The peers get as many threads as the CPU device has.
int thread_count() {
  int workers = 0;
  require(hipDeviceGetAttribute(&workers, hipDeviceAttributeMultiprocessorCount, 0));
  return workers;
}

struct Peer {
  Library openmp, blas;
};

Peer load(const std::string& name) {
  const char* const peers = std::getenv("RUKH_PEERS");
  if (!peers) throw std::runtime_error("RUKH_PEERS must name the folder of the peers");
  for (const char* limit : {"MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"})
    unsetenv(limit);
  setenv("OMP_NUM_THREADS", std::to_string(thread_count()).c_str(), 1);
  setenv("KMP_BLOCKTIME", "2", 1);  // their threads spin for 2 ms: between their calls, but not into Rukh's turn

  // MKL uses libatomic and OpenMP without naming them. Both OpenMP runtimes have one soname, so the peers share a pool.
  const std::string folder = peers + std::string(name == "MKL" ? "/mkl/lib/" : "/openblas/lib/");
  const Library atomic("libatomic.so.1", true);
  return {Library(folder + "libomp.so", true), Library(folder + (name == "MKL" ? "libmkl_rt.so" : "libopenblas.so.0"))};
}

/// Does the work from `first` to `end`, on one thread.
using Range = std::function<void(Index first, Index end, int thread)>;

/// An OpenMP loop in the peer's own runtime, within which the peer runs each call on one thread.
std::function<void()> in_parallel(const Peer& peer, Index count, const Range& range) {
  const auto body = [=, thread = peer.openmp["omp_get_thread_num"], threads = peer.openmp["omp_get_num_threads"]] {
    const int t = call<int>(thread), n = call<int>(threads);
    range(count * t / n, count * (t + 1) / n, t);
  };
  void (*const on_each_thread)(decltype(body)*) = [](decltype(body)* work) { (*work)(); };
  return [=, parallel = peer.openmp["GOMP_parallel"]] { call(parallel, on_each_thread, &body, 0U, 0U); };
}

/// Fortran takes everything by reference, and options as letters.
Call fortran(const Peer& peer, const std::string& routine, const Arguments& arguments) {
  static const std::map<Index, char> letters{
      {rocblas_operation_none, 'N'}, {rocblas_operation_transpose, 'T'}, {rocblas_operation_conjugate_transpose, 'C'},
      {rocblas_fill_lower, 'L'},     {rocblas_fill_upper, 'U'},          {rocblas_side_left, 'L'},
      {rocblas_side_right, 'R'},     {rocblas_diagonal_non_unit, 'N'},   {rocblas_evect_original, 'V'},
      {rocblas_svect_all, 'A'}};
  static std::set<Index> constants;  // the first bytes of an Index are the same int, or char
  return {peer.blas[routine + "_"], arguments, [](const Argument& a) {
            return reinterpret_cast<Index>(
                &*constants.insert(a.kind == Argument::option ? letters.at(a.value) : a.value).first);
          }};
}

/// The call for one problem, with the workspace and the `info` that LAPACK asks for.
Call plain_call(const Peer& peer, bool is_mkl, const Case& c, const Arguments& arguments) {
  const auto with_room = [&](Type type, int size) {
    return Arguments{{Matrices(type, size, 1, std::min(c.count, thread_count())), Argument::workspace}, size};
  };
  const std::string& routine = c.routine;
  const std::string name = type_prefix(c.type) + routine;
  const Arguments info{Matrices(Type::int32, 1, 1, c.count)};
  const Index panels = Index{1024} * c.n, squares = Index{8} * c.n * c.n + panels;
  if (routine == "getrf" || routine == "potrf") return fortran(peer, name, arguments + info);
  if (routine == "geqrf") return fortran(peer, name, arguments + with_room(c.type, panels) + info);
  if (routine == "gesvd") return fortran(peer, name, arguments + with_room(c.type, squares) + info);
  if (routine.starts_with("syev")) {  // LAPACK has no Jacobi method
    return fortran(peer, "dsyevd", arguments + with_room(c.type, squares) + with_room(Type::int32, 8 * c.n) + info);
  }
  if (routine == "getrf_npvt") {  // only MKL has it, but these matrices need no swaps
    return is_mkl ? fortran(peer, "mkl_dgetrfnp", Arguments(arguments.begin(), arguments.end() - 1) + info)
                  : fortran(peer, "dgetrf", arguments + info);
  }
  return fortran(peer, name, arguments);
}

/// MKL's call for a whole batch. OpenBLAS 0.3.34 has one for gemm too, which fails the check.
std::optional<Call> batched_call(const Peer& mkl, const Case& c, const Problem& p) {
  const std::string type = type_prefix(c.type);
  const Matrices& a = p.outputs[0];
  const Matrices infos(Type::int32, c.count);
  if (c.routine == "gemm") return fortran(mkl, type + "gemm_batch_strided", with_strides(p.arguments, c.count));
  if (c.routine == "getrf_npvt")
    return fortran(mkl, "dgetrfnp_batch_strided", {c.m, c.n, a, c.m, a.stride, c.count, infos});
  if (c.routine != "getrf") return {};
  const Matrices& pivots = p.outputs[1];
  return fortran(mkl, type + "getrf_batch_strided",
                 {c.m, c.n, a, c.m, a.stride, pivots, pivots.stride, c.count, infos});
}

/// MKL's compact form interleaves the matrices. They are packed and unpacked a few at a time, in the cache.
class Compact {
 public:
  /// It has no pivoted LU, and gains nothing on larger products.
  static bool suits(const Case& c) {
    if (c.routine == "gemm") return !is_complex(c.type) && std::max({c.m, c.n, c.k}) <= 32;
    return c.routine == "potrf" || c.routine == "geqrf" || c.routine == "getrf_npvt";
  }

  Compact(const Library& mkl, const Case& c, const Problem& problem)
      : case_(c),
        is_gemm_(c.routine == "gemm"),
        is_cholesky_(c.routine == "potrf"),
        is_qr_(c.routine == "geqrf"),
        group_(is_gemm_ ? 16 : 8),
        format_(call<int>(mkl["mkl_get_format_compact"])),
        work_(c.type, group_ * 64 * c.n, 1, thread_count()) {
    const auto function = [&](const std::string& name) {
      return mkl["mkl_" + type_prefix(c.type) + name + "_compact"];
    };
    pack_ = function("gepack");
    unpack_ = function("geunpack");
    solve_ = function(c.routine == "getrf_npvt" ? "getrfnp" : c.routine);
    for (const Argument& argument : problem.arguments) {
      const auto& a = argument.matrices;
      if (!a || a->type != c.type) continue;
      const auto is_it = [&](const Matrices& other) { return other.at(0) == a->at(0); };
      const bool written = std::ranges::any_of(problem.outputs, is_it);
      operands_.push_back({*a, Matrices(c.type, a->stride, group_, thread_count()),
                           !written || (problem.initial && is_it(problem.outputs[0])), written});
    }
  }

  void operator()(Index first, Index end, int thread) const {
    for (; first < end; first += group_) {
      const int count = std::min<Index>(group_, end - first);
      const auto move = [&](void* how, const Operand& operand) {
        const Matrices& a = operand.matrices;
        std::array<void*, 16> starts{};
        for (int i = 0; i < count; ++i) starts[i] = a.at(first + i);
        call(how, kColumnMajor, a.rows, a.cols, starts.data(), a.rows, operand.packed.at(thread), a.rows, format_,
             count);
      };
      for (const Operand& operand : operands_) {
        if (operand.read) move(pack_, operand);
      }
      case_.type == Type::s ? solve<float>(count, thread) : solve<double>(count, thread);
      for (const Operand& operand : operands_) {
        if (operand.written) move(unpack_, operand);
      }
    }
  }

 private:
  static constexpr int kColumnMajor = 102;  // MKL numbers the other options as rocBLAS does

  struct Operand {
    Matrices matrices, packed;
    bool read, written;
  };

  template <class T>
  void solve(int count, int thread) const {
    const Case& c = case_;
    const auto packed = [&](int i) { return operands_[i].packed.at(thread); };
    int info = 0;
    if (is_gemm_) {
      call(solve_, kColumnMajor, c.operation(0), c.operation(1), c.m, c.n, c.k, T(1), packed(0),
           operands_[0].matrices.rows, packed(1), operands_[1].matrices.rows, T(0), packed(2), c.m, format_, count);
    } else if (is_cholesky_) {
      call(solve_, kColumnMajor, c.fill(0), c.n, packed(0), c.n, &info, format_, count);
    } else if (is_qr_) {
      call(solve_, kColumnMajor, c.n, c.n, packed(0), c.n, packed(1), work_.at(thread), work_.rows, &info, format_,
           count);
    } else {
      call(solve_, kColumnMajor, c.n, c.n, packed(0), c.n, &info, format_, count);
    }
  }

  Case case_;
  bool is_gemm_, is_cholesky_, is_qr_;
  int group_, format_;
  Matrices work_;
  void *pack_, *unpack_, *solve_;
  std::vector<Operand> operands_;
};

}  // namespace

std::vector<Way> cpu_ways(const std::string& name, const Case& c, const Problem& problem) {
  if (c.type > Type::z) return {};
  const Peer peer = load(name);
  const Call one = plain_call(peer, name == "MKL", c, problem.arguments);
  if (c.routine == "dot" || c.routine == "nrm2")
    return {{name, [one, result = static_cast<double*>(problem.outputs[0])] { *result = one.operator()<double>(); }}};

  std::vector<Way> ways{{name, [one, count = c.count] { one(0, count); }}};
  if (c.routine == "copy") {  // not every library shares a copy among its threads
    const auto piece = [copy = peer.blas[type_prefix(c.type) + "copy_"], size = size_of(c.type),
                        x = problem.arguments[1].matrices->at(0),
                        y = problem.outputs[0].at(0)](Index first, Index end, int) {
      const int n = end - first, step = 1;
      call(copy, &n, x + first * size, &step, y + first * size, &step);
    };
    ways.push_back({name + ", OpenMP loop", in_parallel(peer, c.n, piece)});
  }
  if (c.count == 1) return ways;

  ways.push_back({name + ", OpenMP loop", in_parallel(peer, c.count, one)});
  if (name != "MKL") return ways;
  if (const std::optional<Call> all = batched_call(peer, c, problem)) ways.push_back({"MKL, batched", *all});
  if (Compact::suits(c)) ways.push_back({"MKL, compact", in_parallel(peer, c.count, Compact(peer.blas, c, problem))});
  return ways;
}

}  // namespace rukh::bench
