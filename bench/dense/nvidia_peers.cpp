// cuBLAS and cuSOLVER, which must be on the loader's path. A way is left out where it is many times slower than
// another.
#include <rocsolver/rocsolver.h>

#include <algorithm>
#include <cctype>

#include "dense/names.hpp"
#include "dense/peers.hpp"
#include "harness/clock.hpp"

namespace rukh::bench {
namespace {

constexpr int kStreams = 8;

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
  std::array<Pointer, kStreams> solver_handles{};

  Cuda() {
    require_cuda(call<int>(blas["cublasSetPointerMode_v2"], reduction_handle.address, 1));
    for (Pointer& handle : solver_handles) {
      handle = create(solver["cusolverDnCreate"]);
      // A blocking stream, so that events in the default stream bracket its work.
      const Pointer stream = create(runtime["cudaStreamCreate"]);
      require_cuda(call<int>(solver["cusolverDnSetStream"], handle.address, stream.address));
    }
  }

  static Pointer create(void* function) {
    void* object = nullptr;
    require_cuda(call<int>(function, &object));
    return {object};
  }
};

const Cuda& cuda() {
  static const Cuda instance;
  return instance;
}

/// CUDA takes integers by value, and has its own numbers for the options.
Call cuda_call(void* function, Pointer handle, const Arguments& arguments) {
  static const std::map<Index, int> codes{
      {rocblas_operation_none, 0}, {rocblas_operation_transpose, 1}, {rocblas_operation_conjugate_transpose, 2},
      {rocblas_fill_lower, 0},     {rocblas_fill_upper, 1},          {rocblas_side_left, 0},
      {rocblas_side_right, 1},     {rocblas_diagonal_non_unit, 0},   {rocblas_evect_original, 1},
      {rocblas_svect_all, 'A'}};
  return {function, Arguments{handle} + arguments,
          [](const Argument& a) { return a.kind == Argument::option ? codes.at(a.value) : a.value; }};
}

Way in_one_call(const char* name, const Call& all) {
  return {name, [all] { require_cuda(all()); }};
}

std::string capital(Type type) { return std::string(1, std::toupper(type_prefix(type)[0])); }

/// The arguments of a batched form, which takes an array of pointers for each operand.
Arguments with_pointer_arrays(const Arguments& arguments) {
  Arguments changed;
  for (const Argument& argument : arguments) {
    changed.push_back(argument);
    if (!argument.matrices) continue;
    std::vector<void*> starts;
    for (Index b = 0; b < argument.matrices->count; ++b) starts.push_back(argument.matrices->at(b));
    const Matrices array(Type::int8, sizeof(void*), starts.size());
    require(hipMemcpy(array, starts.data(), array.bytes(), hipMemcpyDefault));
    changed.back() = array;
  }
  return changed;
}

Way narrow_gemm(const Case& c, Arguments arguments) {
  // Values of cudaDataType, cublasComputeType_t and cublasGemmAlgo_t.
  const bool integers = c.type == Type::int8;
  const int in = integers ? 3 : c.type == Type::fp16 ? 2 : 14, out = integers ? 10 : in;
  const int sum = integers ? 72 : 68, any_algorithm = -1;
  for (auto a = arguments.begin(); a != arguments.end(); ++a) {
    if (a->matrices) a = arguments.insert(a + 1, a->matrices->type == c.type ? in : out);
  }
  return in_one_call(
      "cuBLAS", cuda_call(cuda().blas["cublasGemmEx"], cuda().blas_handle, arguments + Arguments{sum, any_algorithm}));
}

Way blas(const Case& c, const Arguments& arguments) {
  const auto way = [&](const char* form, const Arguments& passed) {
    const Pointer handle = c.routine == "dot" || c.routine == "nrm2" ? cuda().reduction_handle : cuda().blas_handle;
    return in_one_call("cuBLAS", cuda_call(cuda().blas["cublas" + capital(c.type) + c.routine + form], handle, passed));
  };
  if (c.type > Type::z) return narrow_gemm(c, arguments);
  if (c.count == 1) return way("_v2", arguments);
  if (c.routine == "gemm") return way("StridedBatched", with_strides(arguments, c.count));
  return way("Batched", with_pointer_arrays(arguments) + Arguments{c.count});
}

/// The workspace of cuSOLVER's `function` in each of `slots`, and then its size. `query` is what the size depends on.
Arguments workspace(const Case& c, const std::string& function, const Arguments& query, int slots,
                    const Arguments& after = {}) {
  int size = 0;
  require_cuda(cuda_call(cuda().solver[function + "_bufferSize"], cuda().solver_handles[0],
                         query + Arguments{Pointer{&size}} + after)());
  const int aligned = (size / 256 + 1) * 256;
  return {{Matrices(c.type, aligned, 1, slots), Argument::workspace}, size};
}

/// cuSOLVER takes one problem at a time. Several streams let it work on several at once.
Way solver_loop(const Case& c, const Arguments& arguments, int streams) {
  const std::string function = "cusolverDn" + capital(c.type) + c.routine;
  const Arguments info{Matrices(Type::int32, 1, 1, c.count)}, all_but_last(arguments.begin(), arguments.end() - 1);
  const auto room = [&](const Arguments& query) { return workspace(c, function, query, streams); };
  const Arguments passed = c.routine == "getrf"
                               ? all_but_last + Arguments{room(all_but_last)[0], arguments.back()} + info
                           : c.routine == "geqrf" ? arguments + room(all_but_last) + info
                           : c.routine == "gesvd" ? arguments + room({c.m, c.n}) + Arguments{c.matrices(c.n)} + info
                                                  : arguments + room(arguments) + info;
  std::vector<Call> calls;
  for (int i = 0; i < streams; ++i)
    calls.push_back(cuda_call(cuda().solver[function], cuda().solver_handles[i], passed));
  return {streams == 1 ? "cuSOLVER" : "cuSOLVER, " + std::to_string(streams) + " streams", [=, count = c.count] {
            for (int b = 0; b < count; ++b) require_cuda(calls[b % streams](b, b + 1, b % streams));
          }};
}

/// The call for a whole batch, where there is one.
std::optional<Way> solver_batch(const Case& c, const Problem& p) {
  const Arguments infos{Matrices(Type::int32, c.count)}, count{c.count};
  const auto in_cublas = [&](const char* routine, const Arguments& arguments) {
    return in_one_call("cuBLAS, batched", cuda_call(cuda().blas["cublas" + capital(c.type) + routine + "Batched"],
                                                    cuda().blas_handle, arguments + count));
  };
  const auto in_cusolver = [&](const char* function, const Arguments& arguments) {
    return in_one_call("cuSOLVER, batched",
                       cuda_call(cuda().solver[function], cuda().solver_handles[0], arguments + count));
  };
  if (c.routine == "syevj") {
    const char* const function = "cusolverDnDsyevjBatched";
    const Arguments settings{cuda().jacobi_settings};
    return in_cusolver(function,
                       p.arguments + workspace(c, function, p.arguments, 1, settings + count) + infos + settings);
  }
  if (c.routine.starts_with("getrf") && c.m == c.n && (c.n <= 512 || c.count > 64 || c.routine == "getrf_npvt")) {
    const Argument pivots = c.routine == "getrf" ? Argument(p.outputs[1]) : Pointer{nullptr};
    return in_cublas("getrf", with_pointer_arrays({c.n, p.outputs[0], c.n}) + Arguments{pivots} + infos);
  }
  if (c.count == 1) return {};
  if (c.routine == "potrf") return in_cusolver("cusolverDnDpotrfBatched", with_pointer_arrays(p.arguments) + infos);
  static int status = 0;
  if (c.routine == "geqrf") return in_cublas("geqrf", with_pointer_arrays(p.arguments) + Arguments{Pointer{&status}});
  return {};
}

}  // namespace

std::vector<Way> nvidia_ways(const Case& c, const Problem& problem) {
  const std::vector<Routine> solvers = lapack_routines();
  if (std::ranges::none_of(solvers, [&](const Routine& routine) { return routine.name == c.routine; }))
    return {blas(c, problem.arguments)};
  std::vector<Way> ways;
  if (const std::optional<Way> batch = solver_batch(c, problem)) ways.push_back(*batch);
  if (c.routine == "getrf_npvt" || c.routine == "syevj" || (c.count > 64 && !ways.empty())) return ways;
  ways.push_back(solver_loop(c, problem.arguments, 1));
  if (c.count > 1) ways.push_back(solver_loop(c, problem.arguments, kStreams));
  return ways;
}

double time_with_cuda(const Way& way, Clock clock) {
  static void* const record = cuda().runtime["cudaEventRecord"];
  static void* const synchronise = cuda().runtime["cudaDeviceSynchronize"];
  const auto wait = [] { require_cuda(call<int>(synchronise)); };
  if (clock == Clock::host) return time_queued(1, way.solve, wait);
  const void *const start = cuda().start.address, *const stop = cuda().stop.address, *const default_stream = nullptr;
  require_cuda(call<int>(record, start, default_stream));
  way.solve();
  require_cuda(call<int>(record, stop, default_stream));
  wait();
  float milliseconds = 0;
  require_cuda(call<int>(cuda().runtime["cudaEventElapsedTime"], &milliseconds, start, stop));
  return milliseconds / 1e3;
}

}  // namespace rukh::bench
