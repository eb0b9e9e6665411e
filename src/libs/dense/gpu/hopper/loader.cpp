#include "libs/dense/gpu/hopper/loader.hpp"

#include "libs/base/status.hpp"

namespace rukh::linalg::gpu {

void launch_module(Gpu& gpu, PtxModule module, const Grid& grid, unsigned problems, const void* parameter,
                   std::size_t bytes) {
  ihipModuleSymbol_t* const function = gpu.due({.ptx = module.text, .entry = module.entry});
  if (function == nullptr) return;
  check(library::launch_ptx(function, gpu.stream(),
                            {static_cast<unsigned>(grid.blocks), problems, static_cast<unsigned>(grid.threads),
                             static_cast<unsigned>(grid.shared_bytes), static_cast<unsigned>(grid.cluster),
                             /*overlap=*/!grid.cooperative, grid.cooperative, parameter, bytes}));
}

}  // namespace rukh::linalg::gpu
