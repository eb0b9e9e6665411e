#include "runtime/device/nvidia/code.hpp"

#include <algorithm>
#include <utility>

#include "runtime/device/error.hpp"
#include "runtime/device/nvidia/host_pages.hpp"
#include "runtime/device/nvidia/precompiled.hpp"

namespace rukh::device::nvidia {
namespace {

/// What a dynamic stack gets beyond the kernel's fixed frame, whatever hipLimitStackSize says. Programs that ask for
/// less than they use run on AMD, where a thread's stack is rounded up.
constexpr std::size_t kLeastDynamicStack = 4096;

CUmodule load(const char* ptx) {
  if (CUmodule module = precompiled_module(ptx)) return module;
  std::vector<char> log(8192);
  const std::array options{JitOption::error_log, JitOption::error_log_bytes};
  std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
  CUmodule module = nullptr;
  const Result result = cuModuleLoadDataEx(&module, ptx, options.size(), options.data(), values.data());
  if (result == kSuccess) return module;
  // The driver's results from 200 to 399 are about the code that it was given.
  if (result < 200 || result > 399) raise(result);
  throw RefusedPtx{{hipErrorInvalidKernelFile}, result, log.data()};
}

}  // namespace

Code::Code(Gpu& gpu, const Gpu::IdleContext& where, const char* ptx, std::size_t stacks_per_thread)
    : context_(where.context), module_(load(ptx)), stacks_per_thread_(stacks_per_thread) {
  const auto prepare = [&] {
    constexpr std::string_view kEntry = ".entry ";
    for (std::string_view rest = ptx; rest.find(kEntry) != std::string_view::npos;) {
      rest.remove_prefix(rest.find(kEntry) + kEntry.size());
      const std::string name(rest.substr(0, rest.find_first_of("( \t\n")));
      check(cuModuleGetFunction(&functions_[name], module_, name.c_str()));
    }
    connect(gpu);
  };
  or_undo(prepare, [&] { cuModuleUnload(module_); });
}

Code::~Code() {
  if (module_) context_.retire(module_);
}

void Code::unload(const DriverContext::IdleLock&) { cuModuleUnload(std::exchange(module_, nullptr)); }

void Code::connect(Gpu& gpu) {
  if (void* pointer = variable(RUKH_PTX_CHANNEL)) store_at_once(pointer, gpu.channel().open());
  if (void* pointer = variable(image::kPtxHostPages)) store_at_once(pointer, host_pages_on(gpu));
  side_stack_bytes_ = variable(image::kPtxSideStackBytes);
}

CUfunction Code::function(std::string_view name) const {
  const auto found = functions_.find(name);
  require(found != functions_.end(), hipErrorNotFound);
  return found->second;
}

void* Code::variable(const char* name) const {
  context_.enter();
  void* address = nullptr;
  std::size_t bytes = 0;
  if (const Result result = cuModuleGetGlobal(&address, &bytes, module_, name); result != kNotFound) check(result);
  return address;
}

// Kernels that are already queued may see the new size of the side stack, so there must be room for them too.
std::size_t Code::bytes_for(const Stack& stack) const {
  if (!stack.limit) return stack.frame_bytes;
  const std::size_t limit = std::max({*stack.limit, limit_.load(), kLeastDynamicStack});
  return std::max(stack.frame_bytes, frame_bytes_.load()) + (side_stack_bytes_ ? 2 : 1) * stacks_per_thread_ * limit;
}

void Code::use(const Stack& stack) {
  if (!stack.limit || !side_stack_bytes_) return;
  const std::lock_guard lock(limit_mutex_);
  frame_bytes_ = std::max(stack.frame_bytes, frame_bytes_.load());
  const std::size_t limit = std::max(*stack.limit, kLeastDynamicStack);
  if (limit <= limit_) return;
  context_.enter();
  store_at_once(side_stack_bytes_, std::uint64_t{limit});
  limit_ = limit;
}

}  // namespace rukh::device::nvidia
