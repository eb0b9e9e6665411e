// `soak_test SECONDS`: sixteen threads mix streams, graphs, allocations, modules and library calls. Every result must
// be right, and the process no larger at the end than it was a quarter of the way through.
#include <hip/hip_runtime.h>
#include <rocblas/rocblas.h>

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <random>
#include <thread>
#include <vector>

namespace {

constexpr int kThreads = 16;

template <class Status>
void check(Status status, int line = __builtin_LINE()) {
  if (status == Status()) return;
  std::fprintf(stderr, "soak: line %d failed with %d\n", line, static_cast<int>(status));
  std::_Exit(EXIT_FAILURE);
}

__global__ void add(double* x, int n, double term) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] += term;
}

/// Work on an n by n matrix, in which all entries stay equal to `value_`.
class Round {
 public:
  explicit Round(std::mt19937& random) : n_(1 + random() % 64), pooled_(random() % 2 == 0) {
    check(hipStreamCreateWithFlags(&stream_, hipStreamNonBlocking));
    check(pooled_ ? hipMallocAsync(&x_, 2 * bytes(), stream_) : hipMalloc(&x_, 2 * bytes()));
    check(hipMemsetAsync(x_, 0, bytes(), stream_));
  }
  Round(const Round&) = delete;
  Round& operator=(const Round&) = delete;

  ~Round() {
    std::vector<double> result(n_ * n_);
    check(hipMemcpyAsync(result.data(), x_, bytes(), hipMemcpyDeviceToHost, stream_));
    check(hipStreamSynchronize(stream_));
    check(result != std::vector(n_ * n_, value_));
    check(pooled_ ? hipFreeAsync(x_, stream_) : hipFree(x_));
    check(hipStreamDestroy(stream_));
  }

  void launch() {
    add<<<n_, 64, 0, stream_>>>(x_, n_ * n_, 1);
    ++value_;
  }

  void replay_graph() {
    hipGraph_t graph = nullptr;
    hipGraphExec_t executable = nullptr;
    check(hipStreamBeginCapture(stream_, hipStreamCaptureModeRelaxed));
    launch();
    check(hipStreamEndCapture(stream_, &graph));
    check(hipGraphInstantiate(&executable, graph, nullptr, nullptr, 0));
    for (int i = 0; i < 3; ++i) check(hipGraphLaunch(executable, stream_));
    value_ += 2;
    check(hipGraphExecDestroy(executable));
    check(hipGraphDestroy(graph));
  }

  void use_module(const char* path) {
    hipModule_t module = nullptr;
    hipFunction_t function = nullptr;
    int count = n_ * n_;
    void* arguments[] = {static_cast<void*>(&x_), &count};
    check(hipModuleLoad(&module, path));
    check(hipModuleGetFunction(&function, module, "negate"));
    check(hipModuleLaunchKernel(function, n_, 1, 1, 64, 1, 1, 0, stream_, arguments, nullptr));
    check(hipModuleUnload(module));
    value_ = -value_;
  }

  void square(rocblas_handle handle) {
    const double one = 1, zero = 0;
    double* product = x_ + n_ * n_;
    check(rocblas_set_stream(handle, stream_));
    check(rocblas_dgemm(handle, rocblas_operation_none, rocblas_operation_none, n_, n_, n_, &one, x_, n_, x_, n_, &zero,
                        product, n_));
    check(rocblas_dcopy(handle, n_ * n_, product, 1, x_, 1));
    check(rocblas_set_stream(handle, nullptr));
    check(hipStreamSynchronize(stream_));  // the handle's workspace goes on to another stream
    value_ *= n_ * value_;
  }

 private:
  [[nodiscard]] size_t bytes() const { return sizeof(double) * n_ * n_; }

  int n_;
  bool pooled_;
  hipStream_t stream_ = nullptr;
  double* x_ = nullptr;
  double value_ = 0;
};

struct Size {
  long kilobytes = 0;
  long threads = entries("/proc/self/task");
  long descriptors = entries("/proc/self/fd");

  Size() {
    std::ifstream("/proc/self/statm") >> kilobytes >> kilobytes;
    kilobytes *= 4;
    std::printf("%ld KiB, %ld threads, %ld descriptors\n", kilobytes, threads, descriptors);
  }

  static long entries(const char* folder) { return std::distance(std::filesystem::directory_iterator(folder), {}); }
};

long soak(std::chrono::duration<double> time, const std::string& module) {
  const auto end = std::chrono::steady_clock::now() + time;
  std::atomic<long> rounds = 0;
  const auto work = [&](int seed) {
    std::mt19937 random(seed);
    rocblas_handle handle = nullptr;
    check(rocblas_create_handle(&handle));
    do {
      Round round(random);
      round.launch();
      if (random() % 2 == 0) round.replay_graph();
      if (random() % 8 == 0) round.use_module(module.c_str());
      if (random() % 2 == 0) round.square(handle);
      ++rounds;
    } while (std::chrono::steady_clock::now() < end);
    check(rocblas_destroy_handle(handle));
  };
  std::vector<std::jthread> threads(kThreads);
  for (int seed = 0; seed < kThreads; ++seed) threads[seed] = std::jthread(work, seed);
  threads.clear();
  check(hipDeviceSynchronize());
  return rounds;
}

}  // namespace

int main(int count, char** words) {
  check(count != 2);
  const std::chrono::duration<double> time(std::strtod(words[1], nullptr));
  const std::string module = std::filesystem::path(words[0]).replace_filename("soak.hipfb");
  soak(time / 4, module);
  const Size before;
  std::printf("%ld rounds\n", soak(3 * time / 4, module));
  const Size after;
  constexpr long kSlackKilobytes = 32 << 10;
  check(after.kilobytes > before.kilobytes + kSlackKilobytes);
  check(after.threads > before.threads + kThreads);
  check(after.descriptors > before.descriptors);
}
