// Cuts single kernels out of the embedded PTX. The driver needs a few tenths of a second for one, and would need a
// minute for them all.
#include "linalg/nvidia/hopper_loader.hpp"

#include <hip/hip_runtime_api.h>

#include <mutex>
#include <string>
#include <string_view>

#include "linalg/primitives.hpp"
#include "runtime/library.hpp"

// The modules that Clang made of kernels/, one after the other. The build passes the assembler their folder.
asm(".pushsection .rodata\n"
    "rukh_hopper_ptx:\n"
    ".incbin \"hopper.ptx\"\n"
    ".byte 0\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char rukh_hopper_ptx[];

namespace rukh::linalg::gpu {
namespace {

hipFunction_t load(std::uint64_t id) {
  // Everything is inlined into the entry points, so all that they refer to is declared before a module's first.
  static const std::string_view text = rukh_hopper_ptx;
  const auto between = [](std::size_t begin, std::size_t end) { return std::string(text.substr(begin, end - begin)); };
  constexpr std::string_view kEntry = ".entry ";

  const std::size_t mention = text.find("entryILm" + std::to_string(id) + "E");
  if (mention == std::string_view::npos) throw DeviceError{hipErrorNotFound};
  const std::size_t entry = text.find(kEntry, text.rfind('\n', mention));
  const std::size_t module_begin = text.rfind(".version ", entry);
  const std::string ptx = between(module_begin, text.rfind('\n', text.find(kEntry, module_begin))) + "\n.visible " +
                          between(entry, text.find("// -- End function", entry)) + "}\n";

  hipModule_t module = nullptr;
  check(library::load_ptx(&module, ptx.c_str()));
  hipFunction_t function = nullptr;
  check(hipModuleGetFunction(&function, module, between(entry + kEntry.size(), text.find('(', entry)).c_str()));
  return function;
}

}  // namespace

void HopperKernel::launch(const Queue& queue, const Grid& grid, unsigned problems, const void* argument,
                          std::size_t bytes) {
  auto& function = functions_.at(queue.device);
  if (function.load() == nullptr) {
    static std::mutex loading;
    const std::scoped_lock lock(loading);
    if (function.load() == nullptr) function = load(id_);
  }
  check(library::launch_ptx(function, queue.stream,
                            {static_cast<unsigned>(grid.blocks), problems, static_cast<unsigned>(grid.threads),
                             static_cast<unsigned>(grid.shared_bytes), static_cast<unsigned>(grid.cluster),
                             /*overlap=*/true, argument, bytes}));
}

}  // namespace rukh::linalg::gpu
