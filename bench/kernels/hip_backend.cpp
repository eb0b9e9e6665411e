// Runs jobs through HIP or, when nvcc builds it with the shim, through CUDA.
#include <hip/hip_runtime.h>

#include <stdexcept>

#include "backend.hpp"

namespace rukh::bench {
namespace {

void check(hipError_t status) {
  if (status != hipSuccess) throw std::runtime_error(hipGetErrorString(status));
}

class HipBackend final : public Backend {
 public:
  void load(const Job& job) override {
    for (void* array : arrays_) check(hipFree(array));
    arrays_.assign(job.arrays.size(), nullptr);
    for (size_t i = 0; i < arrays_.size(); ++i) {
      check(hipMalloc(&arrays_[i], job.arrays[i].size()));
      check(hipMemcpy(arrays_[i], job.arrays[i].data(), job.arrays[i].size(), hipMemcpyDefault));
    }
    launches_ = job.launches;
    calls_.clear();
    for (Launch& launch : launches_) {
      Call& call = calls_.emplace_back(Call{
          hip_kernel(launch.kernel), dim3(launch.grid[0], launch.grid[1]), dim3(launch.block[0], launch.block[1]), {}});
      for (auto& argument : launch.arguments) {
        call.arguments.push_back(std::visit([this](auto& value) { return this->address_of(value); }, argument));
      }
    }
  }

  void enqueue() override {
    for (Call& call : calls_)
      check(hipLaunchKernel(call.kernel, call.grid, call.block, call.arguments.data(), 0, nullptr));
  }
  void wait() override { check(hipDeviceSynchronize()); }
  void read(Array array, void* to, size_t bytes) override {
    check(hipMemcpy(to, arrays_[size_t(array)], bytes, hipMemcpyDefault));
  }

 private:
  struct Call {
    const void* kernel;
    dim3 grid, block;
    std::vector<void*> arguments;
  };

  void* address_of(Array array) { return static_cast<void*>(&arrays_[size_t(array)]); }
  static void* address_of(int& value) { return &value; }
  static void* address_of(float& value) { return &value; }

  std::vector<void*> arrays_;
  std::vector<Launch> launches_;
  std::vector<Call> calls_;
};

}  // namespace
}  // namespace rukh::bench

rukh::bench::Backend* make_backend() { return new rukh::bench::HipBackend; }
