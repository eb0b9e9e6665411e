// A job of kernel launches, described so that HIP, CUDA and OpenCL can each run it.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>
#include <variant>
#include <vector>

namespace rukh::bench {

/// An index into Job::arrays.
enum class Array : size_t {};

struct Launch {
  std::string kernel;
  std::array<unsigned, 2> grid, block;
  std::vector<std::variant<Array, int, float>> arguments;
};

/// Running a job again gives the same result.
struct Job {
  std::vector<std::vector<std::byte>> arrays;  ///< What each holds at first.
  std::vector<Launch> launches;
};

class Backend {
 public:
  virtual ~Backend() = default;
  /// Copies the job's arrays to the device, in place of the previous job's.
  virtual void load(const Job& job) = 0;
  virtual void enqueue() = 0;
  virtual void wait() = 0;
  virtual void read(Array array, void* to, size_t bytes) = 0;
};

/// The function of a kernel of kernels.hip.
const void* hip_kernel(const std::string& name);

}  // namespace rukh::bench

/// The program has Rukh's, and each peer's module its own. The result lasts as long as the process.
extern "C" __attribute__((visibility("default"))) rukh::bench::Backend* make_backend();
