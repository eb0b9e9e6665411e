// Runs jobs on the first OpenCL CPU device.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300
#include <CL/opencl.hpp>
#include <stdexcept>

#include "backend.hpp"

namespace rukh::bench {
namespace {

constexpr const char* kSource =
#include "opencl_source.inc"
    ;

class OpenClBackend final : public Backend {
 public:
  OpenClBackend() {
    try {
      program_.build("-cl-std=CL3.0 -cl-uniform-work-group-size");
    } catch (const cl::BuildError& error) {
      throw std::runtime_error(error.getBuildLog().at(0).second);
    }
  }

  void load(const Job& job) override {
    calls_.clear();
    arrays_.clear();
    for (const auto& array : job.arrays) {
      queue_.enqueueWriteBuffer(arrays_.emplace_back(context_, CL_MEM_READ_WRITE, array.size()), CL_TRUE, 0,
                                array.size(), array.data());
    }
    for (const Launch& launch : job.launches) {
      cl::Kernel kernel(program_, launch.kernel.c_str());
      for (size_t i = 0; i < launch.arguments.size(); ++i) {
        std::visit([&](auto value) { kernel.setArg(i, argument(value)); }, launch.arguments[i]);
      }
      const auto [x, y] = launch.block;
      calls_.push_back(launch.grid[1] * y == 1 ? Call{kernel, {launch.grid[0] * x}, {x}}
                                               : Call{kernel, {launch.grid[0] * x, launch.grid[1] * y}, {x, y}});
    }
  }

  void enqueue() override {
    for (const Call& call : calls_) queue_.enqueueNDRangeKernel(call.kernel, cl::NullRange, call.global, call.local);
  }
  void wait() override { queue_.finish(); }
  void read(Array array, void* to, size_t bytes) override {
    queue_.enqueueReadBuffer(arrays_[size_t(array)], CL_TRUE, 0, bytes, to);
  }

 private:
  struct Call {
    cl::Kernel kernel;
    cl::NDRange global, local;
  };

  const cl::Buffer& argument(Array array) const { return arrays_[size_t(array)]; }
  static int argument(int value) { return value; }
  static float argument(float value) { return value; }

  cl::Context context_{CL_DEVICE_TYPE_CPU};
  cl::CommandQueue queue_{context_};
  cl::Program program_{context_, kSource};
  std::vector<cl::Buffer> arrays_;
  std::vector<Call> calls_;
};

}  // namespace
}  // namespace rukh::bench

rukh::bench::Backend* make_backend() { return new rukh::bench::OpenClBackend; }
