// What the tests of the handle, the workspace and the checks share.
#pragma once

#include "libs/rocblas/trial.hpp"

namespace rukh::test {

inline std::size_t workspace_size(rocblas_handle handle) {
  std::size_t size = 1;
  EXPECT_STATUS(rocblas_get_device_memory_size(handle, &size), success);
  return size;
}

inline std::size_t getrf_need(rocblas_handle handle, int n, int count) {
  std::size_t size = 1;
  EXPECT_STATUS(rocblas_start_device_memory_size_query(handle), success);
  EXPECT_STATUS(rocsolver_dgetrf_strided_batched(handle, n, n, nullptr, n, 0, nullptr, 0, nullptr, count),
                size_increased);
  EXPECT_STATUS(rocblas_stop_device_memory_size_query(handle, &size), success);
  return size;
}

/// The calls of `body`, captured from a stream that the handle has for as long as this lives.
class Captured {
 public:
  Captured(rocblas_handle handle, const std::function<void()>& body) : handle_(handle) {
    EXPECT_EQ(hipStreamCreate(&stream_), hipSuccess);
    EXPECT_STATUS(rocblas_set_stream(handle, stream_), success);
    hipGraph_t graph = nullptr;
    EXPECT_EQ(hipStreamBeginCapture(stream_, hipStreamCaptureModeGlobal), hipSuccess);
    body();
    EXPECT_EQ(hipStreamEndCapture(stream_, &graph), hipSuccess);
    EXPECT_EQ(hipGraphInstantiate(&executable_, graph, nullptr, nullptr, 0), hipSuccess);
    EXPECT_EQ(hipGraphDestroy(graph), hipSuccess);
  }
  Captured(const Captured&) = delete;
  Captured& operator=(const Captured&) = delete;
  ~Captured() {
    EXPECT_EQ(hipGraphExecDestroy(executable_), hipSuccess);
    EXPECT_STATUS(rocblas_set_stream(handle_, nullptr), success);
    EXPECT_EQ(hipStreamDestroy(stream_), hipSuccess);
  }
  void replay() const {
    EXPECT_EQ(hipGraphLaunch(executable_, stream_), hipSuccess);
    EXPECT_EQ(hipStreamSynchronize(stream_), hipSuccess);
  }

 private:
  rocblas_handle handle_;
  hipStream_t stream_ = nullptr;
  hipGraphExec_t executable_ = nullptr;
};

}  // namespace rukh::test
