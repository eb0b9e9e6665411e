// MKL and OpenBLAS. For a batch, each gets a plain loop and an OpenMP loop, and MKL its batched and compact forms too.
#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <set>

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
  static const std::map<Index, char> letters{{rocblas_operation_none, 'N'},
                                             {rocblas_operation_transpose, 'T'},
                                             {rocblas_operation_conjugate_transpose, 'C'},
                                             {rocblas_fill_lower, 'L'},
                                             {rocblas_fill_upper, 'U'},
                                             {rocblas_side_left, 'L'},
                                             {rocblas_side_right, 'R'},
                                             {rocblas_diagonal_non_unit, 'N'},
                                             {rocblas_diagonal_unit, 'U'},
                                             {rocblas_evect_original, 'V'},
                                             {rocblas_evect_tridiagonal, 'I'},
                                             {rocblas_evect_none, 'N'},
                                             {rocblas_svect_singular, 'S'},
                                             {rocblas_svect_none, 'N'},
                                             {rocblas_erange_index, 'I'},
                                             {rocblas_srange_index, 'I'},
                                             {rocblas_pivot_variable, 'V'},
                                             {rocblas_pivot_top, 'T'},
                                             {rocblas_pivot_bottom, 'B'},
                                             {rocblas_forward_direction, 'F'},
                                             {rocblas_backward_direction, 'B'},
                                             {rocsolver_norm_type_one, 'O'},
                                             {rocsolver_norm_type_frobenius, 'F'},
                                             {rocsolver_norm_type_infinity, 'I'},
                                             {rocsolver_norm_type_max, 'M'},
                                             {rocblas_eform_ax, 1}};
  static std::set<Index> constants;  // the first bytes of an Index are the same int, char or zero
  return {peer.blas[routine + "_"], arguments, [](const Argument& a) {
            return reinterpret_cast<Index>(
                &*constants.insert(a.kind == Argument::option ? letters.at(a.value) : a.value).first);
          }};
}

/// The routine that does a case's job, with its arguments up to the workspace.
struct Equivalent {
  std::string family, name;
  Arguments arguments;
};

Equivalent equivalent(const Case& c, const Problem& problem, bool is_mkl) {
  Equivalent e{c.family(), c.routine->name(c.type), for_peers(problem.arguments)};
  const auto rename = [&](std::size_t kept, const char* ending) {
    for (std::string* name : {&e.family, &e.name}) *name = name->substr(0, kept) + ending;
  };
  Arguments& a = e.arguments;
  if (c.is("syrkx") || c.is("herkx")) {
    rename(0, "gemmt");
    const auto flip = c.hermitian() ? rocblas_operation_conjugate_transpose : rocblas_operation_transpose;
    a.emplace(a.begin() + 2, c.options[1] == 'N' ? flip : rocblas_operation_none);
  } else if (c.is("getrf_npvt")) {  // only MKL has it, but these matrices need no swaps
    rename(5, is_mkl ? "np" : "");
    if (!is_mkl) a.emplace_back(c.output(Type::int32, c.n));
  } else if (e.family.find('_') != std::string::npos) {
    rename(e.family.find('_'), "");
  } else if (c.is("gesdd") || c.is("gesvdj")) {  // LAPACK has no such Jacobi methods
    rename(0, "gesdd");
    a.erase(a.begin());
  } else if (e.family.ends_with("j")) {
    rename(4, "d");
  } else if (c.is("gesvdx") && c.options[0] == 'V') {
    a[0] = a[1] = rocblas_evect_original;
  } else if (c.is("syevdx") || c.is("sygvdx")) {
    rename(4, "x");
    a.emplace(a.end() - 3, Argument::real_zero);
  }
  e.name = (e.family == "getrfnp" ? "mkl_" : "") + function_name(c.type, e.name);
  return e;
}

/// What LAPACK's routines take between their operands and `info`. w, r and i are workspaces of the case's type, of
/// reals and of integers, with sizes that the routine tells. R and I have no size. Real routines have no r or R.
std::string_view workspaces(const Case& c, const std::string& family) {
  static const std::map<std::string, const char*> special{
      {"syev", "wR"},    {"sygv", "wR"},    {"syevd", "wri"}, {"sygvd", "wri"}, {"stedc", "wri"},
      {"syevx", "wRII"}, {"sygvx", "wRII"}, {"gesvd", "wR"},  {"gesdd", "wRI"}, {"gesvdx", "wRI"},
      {"getri", "w"},    {"sytrf", "w"},    {"sytrd", "w"},   {"gebrd", "w"},   {"gels", "w"},
      {"geqrf", "w"},    {"geqlf", "w"},    {"gelqf", "w"},   {"gerqf", "w"}};
  if (family == "gecon") return is_complex(c.type) ? "WR" : "WI";
  if (family == "steqr") return is_complex(c.type) ? "R" : "W";
  return special.contains(family) ? special.at(family) : family.starts_with("or") ? "w" : "";
}

/// The call for one problem, with the workspace and the `info` that LAPACK asks for.
Call plain_call(const Peer& peer, const Case& c, const Equivalent& e) {
  if (!c.routine->has(Routine::solver)) return fortran(peer, e.name, e.arguments);
  const auto room = [&](Type type, Index size) {
    return Argument(Matrices(type, Layout::array(size + 64), std::min(c.count, thread_count())), Argument::workspace);
  };
  const Index steps = std::min(c.m, c.n), longest = std::max(c.m, c.n);
  const Index unsized =
      32 * longest + (e.family.starts_with("gesvdx") || e.family == "gesdd" ? 20 * steps * longest : 0);
  Arguments all = e.arguments;
  std::vector<std::size_t> asked;
  for (const char kind : workspaces(c, e.family)) {
    const char what = std::tolower(kind);
    if (what == 'r' && !is_complex(c.type)) continue;
    all.push_back(room(what == 'w'   ? c.type
                       : what == 'r' ? real_type(c.type)
                                     : Type::int32,
                       kind == what ? 1 : unsized));
    if (kind != what) continue;
    asked.push_back(all.size() - 1);
    all.emplace_back(-1);
  }
  all.push_back(c.status());
  if (!asked.empty()) fortran(peer, e.name, all)();
  for (const std::size_t i : asked) {
    const Matrices answer = *all[i].matrices;
    const Index size = answer.read(0)[0].real() * 1.001 + 1;  // a float may have rounded it down
    all[i] = room(answer.type, size);
    all[i + 1] = size;
  }
  return fortran(peer, e.name, all);
}

template <class Result>
Range storing(const Call& call, const Matrices& results) {
  return [=, to = reinterpret_cast<Result*>(results.at(0))](Index first, Index end, int) {
    for (Index b = first; b < end; ++b) to[b] = call.operator()<Result>(b);
  };
}

/// A loop over some problems of the batch.
Range loop(const Peer& peer, const Case& c, const Equivalent& e) {
  const Argument& last = e.arguments.back();
  const bool returns = last.kind == Argument::result;
  if (returns && !is_complex(last.matrices->type)) {
    const Type type = last.matrices->type;
    const auto way = type == Type::s ? storing<float> : type == Type::d ? storing<double> : storing<int>;
    return way(fortran(peer, e.name, e.arguments), *last.matrices);
  }
  // The peers' Fortran functions return complex numbers in different ways.
  const Call one = returns ? Call(peer.blas["cblas_" + e.name + "_sub"], e.arguments) : plain_call(peer, c, e);
  return [one](Index first, Index end, int thread) {
    for (Index b = first; b < end; ++b) one(b, thread);
  };
}

/// MKL's call for a whole batch. OpenBLAS 0.3.34 has one for gemm too, which fails the check.
std::optional<Call> batched_call(const Peer& mkl, const Case& c, const Equivalent& e) {
  static const std::set<std::string> families{"axpy", "copy",  "gemv",    "gemm", "syrk",
                                              "trsm", "getrf", "getrfnp", "getrs"};
  if (!families.contains(e.family)) return {};
  Arguments arguments = strided(e.arguments, c.count);
  if (c.routine->has(Routine::solver)) arguments.push_back(c.status());
  return fortran(mkl, function_name(c.type, e.family) + "_batch_strided", arguments);
}

/// MKL's compact form interleaves the matrices. They are packed and unpacked a few at a time, in the cache.
class Compact {
 public:
  /// It has no pivoted LU, and gains nothing on larger products.
  static bool suits(const Case& c) {
    if (is_complex(c.type) || std::max({c.m, c.n, c.k}) > (c.is("gemm") ? 32 : 128)) return false;
    return c.is("gemm") || c.is("potrf") || c.is("geqrf") || c.is("getrf_npvt");
  }

  Compact(const Library& mkl, const Case& c, const Problem& problem)
      : case_(c),
        is_gemm_(c.is("gemm")),
        is_cholesky_(c.is("potrf")),
        is_qr_(c.is("geqrf")),
        group_(is_gemm_ ? 16 : 8),
        format_(call<int>(mkl["mkl_get_format_compact"])),
        work_(c.type, Layout::array(group_ * 64 * c.n), thread_count()),
        alpha_(c.alpha().value.real()),
        beta_(c.beta().value.real()) {
    const auto function = [&](const std::string& name) {
      return mkl["mkl_" + function_name(c.type, name) + "_compact"];
    };
    pack_ = function("gepack");
    unpack_ = function("geunpack");
    solve_ = function(c.is("getrf_npvt") ? "getrfnp" : c.family());
    for (const Argument& argument : problem.arguments) {
      const auto& a = argument.matrices;
      if (!a || a->type != c.type) continue;
      operands_.push_back({*a, Matrices(c.type, Layout::array(a->size * group_), thread_count()),
                           !a->is_output || a->initial, a->is_output});
    }
  }

  void operator()(Index first, Index end, int thread) const {
    for (; first < end; first += group_) {
      const int count = std::min<Index>(group_, end - first);
      const auto move = [&](void* how, const Operand& operand) {
        const Matrices& a = operand.matrices;
        std::array<void*, 16> starts{};
        for (int i = 0; i < count; ++i) starts[i] = a.at(first + i);
        call(how, kColumnMajor, a.rows, a.cols, starts.data(), std::max(a.step, a.rows), operand.packed.at(thread),
             a.rows, format_, count);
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
      call(solve_, kColumnMajor, c.operation(0), c.operation(1), c.m, c.n, c.k, T(alpha_), packed(0),
           operands_[0].matrices.rows, packed(1), operands_[1].matrices.rows, T(beta_), packed(2), c.m, format_, count);
    } else if (is_cholesky_) {
      call(solve_, kColumnMajor, c.fill(0), c.n, packed(0), c.n, &info, format_, count);
    } else if (is_qr_) {
      call(solve_, kColumnMajor, c.m, c.n, packed(0), c.m, packed(1), work_.at(thread), work_.rows, &info, format_,
           count);
    } else {
      call(solve_, kColumnMajor, c.n, c.n, packed(0), c.n, &info, format_, count);
    }
  }

  Case case_;
  bool is_gemm_, is_cholesky_, is_qr_;
  int group_, format_;
  Matrices work_;
  double alpha_, beta_;
  void *pack_, *unpack_, *solve_;
  std::vector<Operand> operands_;
};

}  // namespace

bool has_cpu_peer(const Case& c) {
  return c.type <= Type::z && !c.is("geam") && !c.is("dgmm") && !(c.is("syr2") && is_complex(c.type));
}

std::vector<Way> cpu_ways(const std::string& name, const Case& c, const Problem& problem) {
  // OpenBLAS 0.3.34 fails the check of a complex spr whose increment is negative.
  const bool is_wrong = name == "OpenBLAS" && c.is("spr") && is_complex(c.type) && c.increments[0] < 0;
  if (!has_cpu_peer(c) || is_wrong) return {};
  const Peer peer = load(name);
  const Equivalent e = equivalent(c, problem, name == "MKL");
  const Range some = loop(peer, c, e);
  std::vector<Way> ways{{name, [some, count = c.count] { some(0, count, 0); }}};
  if (c.is("copy") && c.count == 1 && c.increments == std::array{1, 1}) {
    // Not every library shares a copy among its threads.
    const auto piece = [copy = peer.blas[e.name + "_"], size = size_of(c.type), x = problem.operand(1).at(0),
                        y = problem.operand(2).at(0)](Index first, Index end, int) {
      const int n = end - first, step = 1;
      call(copy, &n, x + first * size, &step, y + first * size, &step);
    };
    ways.push_back({name + ", OpenMP loop", in_parallel(peer, c.n, piece)});
  }
  if (c.count == 1) return ways;

  ways.push_back({name + ", OpenMP loop", in_parallel(peer, c.count, some)});
  if (name != "MKL") return ways;
  if (const std::optional<Call> all = batched_call(peer, c, e)) ways.push_back({"MKL, batched", *all});
  if (Compact::suits(c)) ways.push_back({"MKL, compact", in_parallel(peer, c.count, Compact(peer.blas, c, problem))});
  return ways;
}

}  // namespace rukh::bench
