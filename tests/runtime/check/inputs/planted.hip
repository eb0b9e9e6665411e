// Planted bugs, each with a correct twin: `planted NAME bug` or `planted NAME twin`.
//
// A case is a namespace whose comment gives the kind of its findings. They must name the lines that end in "// !", and
// no others. A line that ends in "// note" must be somewhere in the report.
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>
#include <rocsolver/rocsolver.h>

#include <map>
#include <string>
#include <vector>

using Run = void (*)();
std::map<std::string, std::pair<Run, Run>> cases;

#define CASE(name)                                                            \
  template <bool kBug>                                                        \
  void run();                                                                 \
  const bool listed = cases.try_emplace(#name, run<true>, run<false>).second; \
  template <bool kBug>                                                        \
  void run()
#define KERNEL         \
  template <bool kBug> \
  __global__ void kernel

template <class T>
T* unwritten(size_t count) {
  T* memory = nullptr;
  hipMalloc(&memory, count * sizeof(T));
  return memory;
}

template <class T>
T* zeros(size_t count) {
  T* memory = unwritten<T>(count);
  hipMemset(memory, 0, count * sizeof(T));
  hipDeviceSynchronize();
  return memory;
}

template <class T>
void fetch(const T* memory, size_t count) {
  hipMemcpy(std::vector<T>(count).data(), memory, count * sizeof(T), hipMemcpyDeviceToHost);
}

hipStream_t new_stream() {
  hipStream_t stream;
  hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
  return stream;
}

__device__ int global_index() { return blockIdx.x * blockDim.x + threadIdx.x; }

#include "addresses.hip"
#include "races.hip"
#include "streams.hip"
#include "unwritten.hip"

int main(int, char** arguments) {
  const auto [bug, twin] = cases.at(arguments[1]);
  (arguments[2] == std::string("bug") ? bug : twin)();
  return hipDeviceSynchronize() == hipSuccess && hipGetLastError() == hipSuccess ? 0 : 1;
}
