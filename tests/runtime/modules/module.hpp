// A loaded module, for tests.
#pragma once

#include <string>

#include "runtime/support.hpp"

class Module {
 public:
  explicit Module(const void* code) { EXPECT_OK(hipModuleLoadData(&module_, code)); }
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() { EXPECT_OK(hipModuleUnload(module_)); }

  [[nodiscard]] hipModule_t get() const { return module_; }

  /// Runs a kernel that takes an array, with a thread for each of its elements.
  std::vector<int> run(const char* kernel, const std::vector<int>& values) const {
    const Buffer<int> buffer(values);
    int* data = buffer.data();
    void* arguments[] = {static_cast<void*>(&data)};
    hipFunction_t function = nullptr;
    EXPECT_OK(hipModuleGetFunction(&function, module_, kernel));
    EXPECT_OK(hipModuleLaunchKernel(function, 1, 1, 1, values.size(), 1, 1, 0, nullptr, arguments, nullptr));
    return buffer.read();
  }

  int* global(const char* name, std::size_t count) const {
    hipDeviceptr_t address = nullptr;
    std::size_t bytes = 0;
    EXPECT_OK(hipModuleGetGlobal(&address, &bytes, module_, name));
    EXPECT_EQ(bytes, count * sizeof(int));
    return static_cast<int*>(address);
  }

 private:
  hipModule_t module_ = nullptr;
};
