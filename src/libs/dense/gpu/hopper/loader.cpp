#include "libs/dense/gpu/hopper/loader.hpp"

#include <hip/hip_runtime_api.h>

#include <mutex>

#include "libs/base/status.hpp"
#include "runtime/library.hpp"

namespace rukh::linalg::gpu {
namespace {

hipFunction_t load(const PtxModule& ptx) {
  hipModule_t module = nullptr;
  check(library::load_ptx(&module, ptx.text));
  hipFunction_t function = nullptr;
  check(hipModuleGetFunction(&function, module, ptx.entry));
  return function;
}

}  // namespace

void HopperKernel::launch(const Queue& queue, const Grid& grid, unsigned problems, const void* parameter,
                          std::size_t bytes) {
  auto& function = functions_.at(queue.device);
  if (function.load() == nullptr) {
    static std::mutex loading;
    const std::scoped_lock lock(loading);
    if (function.load() == nullptr) function = load(module_());
  }
  check(library::launch_ptx(function, queue.stream,
                            {static_cast<unsigned>(grid.blocks), problems, static_cast<unsigned>(grid.threads),
                             static_cast<unsigned>(grid.shared_bytes), static_cast<unsigned>(grid.cluster),
                             /*overlap=*/true, parameter, bytes}));
}

}  // namespace rukh::linalg::gpu
