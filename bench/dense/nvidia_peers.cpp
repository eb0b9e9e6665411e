// cuBLAS and cuSOLVER, which must be on the loader's path. A way is left out where it is many times slower than
// another.
#include <algorithm>
#include <cctype>
#include <set>

#include "dense/peers.hpp"
#include "harness/clock.hpp"

namespace rukh::bench {
namespace {

constexpr int kStreams = 8;
/// The largest batch for which a loop of calls is a fair peer.
constexpr int kLongestLoop = 64;

using Pointer = const void*;

void require_cuda(int status) {
  if (status != 0) throw std::runtime_error("a call of CUDA failed with status " + std::to_string(status));
}

/// The libraries, and their objects that last as long as the process.
struct Cuda {
  Library runtime{"libcudart.so"}, blas{"libcublas.so"}, solver{"libcusolver.so"};
  Pointer start = create(runtime["cudaEventCreate"]), stop = create(runtime["cudaEventCreate"]);
  Pointer blas_handle = create(blas["cublasCreate_v2"]);
  Pointer reduction_handle = create(blas["cublasCreate_v2"]);  ///< leaves results on the device
  Pointer jacobi_settings = create(solver["cusolverDnCreateSyevjInfo"]);
  Pointer svd_settings = create(solver["cusolverDnCreateGesvdjInfo"]);
  std::array<Pointer, kStreams> solver_handles{};

  Cuda() {
    require_cuda(call<int>(blas["cublasSetPointerMode_v2"], reduction_handle, 1));
    for (Pointer& handle : solver_handles) {
      handle = create(solver["cusolverDnCreate"]);
      // A blocking stream, so that events in the default stream bracket its work.
      const Pointer stream = create(runtime["cudaStreamCreate"]);
      require_cuda(call<int>(solver["cusolverDnSetStream"], handle, stream));
    }
  }

  static Pointer create(void* function) {
    void* object = nullptr;
    require_cuda(call<int>(function, &object));
    return object;
  }
};

const Cuda& cuda() {
  static const Cuda instance;
  return instance;
}

/// CUDA takes integers by value, and has its own numbers for the options.
Call cuda_call(void* function, Pointer handle, const Arguments& arguments) {
  static const std::map<Index, int> codes{{rocblas_operation_none, 0},
                                          {rocblas_operation_transpose, 1},
                                          {rocblas_operation_conjugate_transpose, 2},
                                          {rocblas_fill_lower, 0},
                                          {rocblas_fill_upper, 1},
                                          {rocblas_side_left, 0},
                                          {rocblas_side_right, 1},
                                          {rocblas_diagonal_non_unit, 0},
                                          {rocblas_diagonal_unit, 1},
                                          {rocblas_evect_none, 0},
                                          {rocblas_evect_original, 1},
                                          {rocblas_svect_none, 'N'},
                                          {rocblas_svect_singular, 'S'},
                                          {rocblas_eform_ax, 1},
                                          {rocblas_erange_index, 1002}};
  return {function, Arguments{handle} + arguments, [](const Argument& a) {
            return a.kind == Argument::option ? std::optional<Index>(codes.at(a.value)) : std::nullopt;
          }};
}

/// As in "Dgemm" or "Isamax".
std::string cuda_name(const Case& c, const std::string& routine) {
  std::string name = function_name(c.type, routine);
  name[0] = std::toupper(name[0]);
  return name;
}

Arguments some(const Arguments& arguments, int first, int end) {
  return {arguments.begin() + first, arguments.begin() + end};
}

/// The arguments of a batched form, which takes an array of pointers for each operand but the pivots.
Arguments with_pointer_arrays(Arguments arguments) {
  for (Argument& argument : arguments) {
    if (!argument.matrices || argument.matrices->type == Type::int32) continue;
    std::vector<void*> starts;
    for (Index b = 0; b < argument.matrices->count; ++b) starts.push_back(argument.matrices->at(b));
    Matrices array(Type::int8, Layout::array(sizeof(void*) * starts.size()));
    array.step = argument.matrices->step;
    require(hipMemcpy(array.at(0), starts.data(), array.bytes(), hipMemcpyDefault));
    argument = array;
  }
  return arguments;
}

Way in_cublas(const char* name, const std::string& function, const Arguments& arguments) {
  const Call all = cuda_call(cuda().blas["cublas" + function], cuda().blas_handle, arguments);
  return {name, [all] { require_cuda(all()); }};
}

Way narrow_gemm(const Case& c, const Arguments& ours) {
  // Values of cudaDataType, cublasComputeType_t and cublasGemmAlgo_t.
  const bool integers = c.type == Type::int8;
  const int in = integers ? 3 : c.type == Type::fp16 ? 2 : 14, out = integers ? 10 : in;
  const int sum = integers ? 72 : 68, any_algorithm = -1;
  Arguments arguments = some(ours, 0, 16);  // up to C
  arguments[7] = arguments[10] = in;
  arguments[14] = out;
  return in_cublas("cuBLAS", "GemmEx", arguments + Arguments{sum, any_algorithm});
}

Way blas(const Case& c, Arguments arguments) {
  if (c.type > Type::z) return narrow_gemm(c, arguments);
  std::string name = cuda_name(c, c.routine->name(c.type));
  if (name.ends_with("_ex")) name.resize(name.size() - 3);
  if (c.count > 1 && (c.is("gemm") || c.is("gemv")))
    return in_cublas("cuBLAS", name + "StridedBatched", strided(arguments, c.count));
  if (c.count > 1 && c.is("trsm"))
    return in_cublas("cuBLAS", name + "Batched", with_pointer_arrays(arguments) + Arguments{c.count});
  if (c.is("gemmt")) {  // our case of it is a syrkx
    name = cuda_name(c, "syrkx");
    arguments.erase(arguments.begin() + 2);
  }
  if (!name.ends_with("rkx") && !c.is("geam") && !c.is("dgmm")) name += "_v2";
  const Pointer handle = arguments.back().kind == Argument::result ? cuda().reduction_handle : cuda().blas_handle;
  return {"cuBLAS", [one = cuda_call(cuda().blas["cublas" + name], handle, arguments), count = c.count] {
            for (int b = 0; b < count; ++b) require_cuda(one(b));
          }};
}

/// A call of cuSOLVER for one problem.
struct Step {
  std::string routine;
  Arguments arguments;             ///< before the workspace
  std::optional<Arguments> query;  ///< what the workspace's size depends on, if it has one
  Arguments before_info = {}, after_info = {};
};

/// The calls that do a case's job, if cuSOLVER can.
std::vector<Step> solver_steps(const Case& c, const Arguments& a) {
  const std::string name = c.routine->name(c.type);
  const auto plain = [](const std::string& routine, const Arguments& all) { return Step{routine, all, all}; };
  const auto getrf = [&](const Argument& lu, const Argument& pivots) {
    return Step{"getrf", {c.m, c.n, lu}, Arguments{c.m, c.n, lu}, {pivots}};
  };
  if (c.is("getrf")) return {getrf(a[2], a[3])};
  if (c.is("getrf_npvt")) return {getrf(a[2], Pointer())};
  if (c.family().starts_with("getrs") || c.is("potrs")) return {{name.substr(0, 5), a, {}}};
  if (c.is("gesv")) return {getrf(a[2], a[3]), {"getrs", Arguments{rocblas_operation_none} + a, {}}};
  if (c.is("posv")) return {plain("potrf", {a[0], c.n, a[3]}), {"potrs", a, {}}};
  if (c.is("sytrf")) return {{name, a, some(a, 1, 3)}};
  if (c.is("geqrf")) return {{name, a, some(a, 0, 3)}};
  if (c.is("gebrd")) return {{name, a, Arguments{c.m, c.n}}};
  if (c.is("gesvd") || c.is("gesdd"))
    return {{"gesvd", a, Arguments{c.m, c.n}, {c.output(real_type(c.type), 5 * c.n)}}};
  if (c.is("syevj") || c.is("sygvj")) return {{name, a, a, {}, {cuda().jacobi_settings}}};
  if (c.is("gesvdj")) {  // only without vectors, which it would give in another form
    const Arguments all{rocblas_evect_none, 1, c.m, c.n, a[4], a[5], a[6], c.output(c.type, c.full(c.n, c.k))};
    return {{name, all, all, {}, {cuda().svd_settings}}};
  }
  if (c.family().ends_with("x")) {  // likewise, and it counts the eigenvalues on the host
    static int found = 0;
    Arguments all = some(a, 0, std::ssize(a) - 3) + Arguments{&found, a[a.size() - 2]};
    if (c.is("sygvx") || c.is("syevx")) all.erase(all.end() - 3);
    return {plain(name.substr(0, 4) + "dx", all)};
  }
  const bool is_driver = c.family().starts_with("syev") || c.family().starts_with("sygv");
  return {plain(is_driver ? name.substr(0, 4) + "d" : name, a)};
}

/// The step's call on each of some streams.
std::vector<Call> solver_calls(const Case& c, const Step& step, int streams) {
  const std::string function = "cusolverDn" + cuda_name(c, step.routine);
  Arguments all = step.arguments;
  if (step.query) {
    int size = 0;
    require_cuda(cuda_call(cuda().solver[function + "_bufferSize"], cuda().solver_handles[0],
                           *step.query + Arguments{&size} + step.after_info)());
    all.emplace_back(Matrices(c.type, Layout::array((size / 256 + 1) * 256), streams), Argument::workspace);
    if (step.routine != "getrf") all.emplace_back(size);
  }
  all = all + step.before_info + Arguments{c.status()} + step.after_info;
  std::vector<Call> calls;
  for (int i = 0; i < streams; ++i) calls.push_back(cuda_call(cuda().solver[function], cuda().solver_handles[i], all));
  return calls;
}

/// cuSOLVER takes one problem at a time. Several streams let it work on several at once.
Way solver_loop(const Case& c, const Arguments& arguments, int streams) {
  std::vector<std::vector<Call>> steps;
  for (const Step& step : solver_steps(c, arguments)) steps.push_back(solver_calls(c, step, streams));
  return {streams == 1 ? "cuSOLVER" : "cuSOLVER, " + std::to_string(streams) + " streams", [=, count = c.count] {
            for (int b = 0; b < count; ++b) {
              for (const std::vector<Call>& calls : steps) require_cuda(calls[b % streams](b, b % streams));
            }
          }};
}

bool has_loop(const Case& c) {
  static const std::set<std::string> missing{"getri",  "trtri", "geqlf", "gelqf", "gerqf", "orgql", "orglq",
                                             "ormql",  "ormlq", "gels",  "sygst", "sterf", "steqr", "stedc",
                                             "gesvdx", "lange", "gecon", "sytrs", "lasr"};
  if (c.is("gesvdj") || c.family().ends_with("x")) return !c.is("gesvdx") && c.options[0] == 'N';
  return !missing.contains(c.family()) && (c.m >= c.n || !(c.is("gesvd") || c.is("gesdd") || c.is("gebrd")));
}

/// Whether there is a call for the whole batch.
bool has_batch(const Case& c) {
  if (c.family().starts_with("getrf")) return c.m == c.n && (c.n <= 512 || c.count > kLongestLoop);
  if (c.is("gels")) return c.m >= c.n && c.options[0] == 'N' && c.count > 1;
  static const std::set<std::string> families{"gemm", "gemv", "trsm", "getrs", "getrs_npvt", "potrf", "geqrf", "syevj"};
  return c.count > 1 && families.contains(c.family());
}

Way solver_batch(const Case& c, const Arguments& a) {
  static int status = 0;
  const auto batched = [&](const char* routine, const Arguments& arguments) {
    return in_cublas("cuBLAS, batched", cuda_name(c, routine) + "Batched",
                     with_pointer_arrays(arguments) + Arguments{c.count});
  };
  if (c.family().starts_with("getrf"))
    return batched("getrf", {c.n, a[2], c.is("getrf") ? a[3] : Pointer(), c.status()});
  if (c.family().starts_with("getrs") || c.is("geqrf"))
    return batched(c.family().substr(0, 5).c_str(), a + Arguments{&status});
  if (c.is("gels")) return batched("gels", a + Arguments{&status, c.status()});
  const Step step = c.is("potrf")
                        ? Step{"potrfBatched", with_pointer_arrays(a), {}, {}, {c.count}}
                        : Step{c.routine->name(c.type) + "Batched", a, a, {}, {cuda().jacobi_settings, c.count}};
  return {"cuSOLVER, batched", [all = solver_calls(c, step, 1)[0]] { require_cuda(all()); }};
}

}  // namespace

bool has_nvidia_peer(const Case& c) {
  if (c.is("spr") && is_complex(c.type)) return false;
  if (c.type == Type::int8) return c.options == "TN" && (c.m | c.k | c.padding) % 4 == 0;
  return has_batch(c) || (c.count <= kLongestLoop && (!c.routine->has(Routine::solver) || has_loop(c)));
}

std::vector<Way> nvidia_ways(const Case& c, const Problem& problem) {
  if (!has_nvidia_peer(c)) return {};
  const Arguments arguments = for_peers(problem.arguments);
  if (!c.routine->has(Routine::solver)) return {blas(c, arguments)};
  std::vector<Way> ways;
  if (has_batch(c)) ways.push_back(solver_batch(c, arguments));
  if (c.count > kLongestLoop || !has_loop(c)) return ways;
  ways.push_back(solver_loop(c, arguments, 1));
  if (c.count > 1) ways.push_back(solver_loop(c, arguments, kStreams));
  return ways;
}

double time_with_cuda(const Way& way, Clock clock) {
  static void* const record = cuda().runtime["cudaEventRecord"];
  static void* const synchronise = cuda().runtime["cudaDeviceSynchronize"];
  const auto wait = [] { require_cuda(call<int>(synchronise)); };
  if (clock == Clock::host) return time_queued(1, way.solve, wait);
  const void *const start = cuda().start, *const stop = cuda().stop, *const default_stream = nullptr;
  require_cuda(call<int>(record, start, default_stream));
  way.solve();
  require_cuda(call<int>(record, stop, default_stream));
  wait();
  float milliseconds = 0;
  require_cuda(call<int>(cuda().runtime["cudaEventElapsedTime"], &milliseconds, start, stop));
  return milliseconds / 1e3;
}

}  // namespace rukh::bench
