// Loads PTX, finds its kernels and variables, and passes arguments to them.
#include "device/nvidia/module.hpp"

#include <algorithm>

#include "device/error.hpp"

namespace rukh::device::nvidia {
namespace {

/// What a dynamic stack gets beyond the kernel's fixed frame, whatever hipLimitStackSize says. Programs that ask for
/// less than they use run on AMD, where a thread's stack is rounded up.
constexpr std::size_t kLeastDynamicStack = 4096;

std::uint32_t attribute(CUfunction function, FunctionAttribute which) {
  int value = 0;
  check(cuFuncGetAttribute(&value, which, function));
  return value;
}

/// The static shared memory that the compiler had to place in front of the dynamic.
std::uint32_t moved_bytes(const image::Kernel* image) { return image ? image->ptx_shared_bytes : 0; }

/// Also lets the function use all of a block's shared memory, as it may on AMD without asking.
Function::Attributes prepare(CUfunction function, const image::Kernel* image, std::uint32_t shared_bytes) {
  const std::uint32_t fixed = attribute(function, FunctionAttribute::static_shared_bytes);
  const std::uint32_t dynamic = shared_bytes - std::min(shared_bytes, fixed);
  check(cuFuncSetAttribute(function, FunctionAttribute::max_dynamic_shared_bytes, static_cast<int>(dynamic)));
  return {.max_threads =
              std::min(image ? image->max_threads : kBlockThreads, attribute(function, FunctionAttribute::max_threads)),
          .static_shared_bytes = fixed + moved_bytes(image),
          .max_dynamic_shared_bytes = dynamic - std::min(dynamic, moved_bytes(image)),
          .private_bytes = attribute(function, FunctionAttribute::local_bytes),
          .registers = attribute(function, FunctionAttribute::registers)};
}

class Kernel final : public Function {
 public:
  /// `image` is null for an entry of hand-built PTX, whose arguments come packed in PTX's own layout.
  Kernel(Context& context, CUfunction function, const image::Kernel* image, std::uint32_t shared_bytes)
      : Function(prepare(function, image, shared_bytes)), context_(context), function_(function), image_(image) {}

  [[nodiscard]] int occupancy(std::uint32_t threads, std::uint32_t shared_bytes) const override {
    context_.enter();
    int blocks = 0;
    check(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, function_, static_cast<int>(threads),
                                                      shared_bytes + moved_bytes(image_)));
    return blocks;
  }

  void launch(const Launch& launch, CUstream stream) const {
    auto* packed = const_cast<std::byte*>(launch.arguments.data());
    if (void* address = packed; launch.one_parameter) return start(launch, stream, &address, nullptr);
    if (!image_) {
      std::size_t bytes = launch.arguments.size();
      // CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE and CU_LAUNCH_PARAM_END are 1, 2 and 0.
      std::array<void*, 5> extra{reinterpret_cast<void*>(1), packed, reinterpret_cast<void*>(2), &bytes, nullptr};
      return start(launch, stream, nullptr, bytes ? extra.data() : nullptr);
    }

    if (image_->flags & image::kDynamicStack) {
      context_.reserve_stack(attributes().private_bytes +
                             std::max<std::size_t>(launch.stack_limit, kLeastDynamicStack));
    }
    std::array<void*, 64> few;
    std::vector<void*> many(image_->argument_count > few.size() ? image_->argument_count : 0);
    void** addresses = many.empty() ? few.data() : many.data();
    for (std::uint32_t i = 0; i < image_->argument_count; ++i) addresses[i] = packed + image_->arguments[i].offset;
    start(launch, stream, addresses, nullptr);
  }

 private:
  void start(const Launch& launch, CUstream stream, void** addresses, void** extra) const {
    std::array<LaunchAttribute, 3> attributes;
    unsigned count = 0;
    if (launch.cooperative) attributes[count++] = {LaunchAttribute::kCooperative, {1}};
    if (launch.cluster > 1) attributes[count++] = {LaunchAttribute::kClusterSize, {launch.cluster, 1, 1}};
    if (launch.overlap) attributes[count++] = {LaunchAttribute::kProgrammaticSerialization, {1}};
    const LaunchConfig config{
        {launch.grid.x, launch.grid.y, launch.grid.z}, {launch.block.x, launch.block.y, launch.block.z},
        launch.shared_bytes + moved_bytes(image_),     stream,
        count ? attributes.data() : nullptr,           count};
    if (!launch.cooperative) return check(cuLaunchKernelEx(&config, function_, addresses, extra));
    // The kernels of a module share the counter behind their grid barrier.
    context_.one_at_a_time(stream, [&] { check(cuLaunchKernelEx(&config, function_, addresses, extra)); });
  }

  Context& context_;
  CUfunction function_;
  const image::Kernel* image_;
};

class PtxModule final : public Module {
 public:
  PtxModule(Context& context, const char* ptx, std::size_t shared_bytes)
      : context_(context), shared_bytes_(shared_bytes) {
    context.enter();
    std::vector<char> log(8192);
    const std::array options{JitOption::error_log, JitOption::error_log_bytes};
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    const Result result = cuModuleLoadDataEx(&module_, ptx, options.size(), options.data(), values.data());
    if (result == kSuccess) return;
    // The driver's results from 200 to 399 are about the code that it was given.
    if (result < 200 || result > 399) raise(result);
    report("NVIDIA's driver refused a program's PTX: %s. Update the driver, or run with RUKH_DEVICE=cpu. Its log:\n%s",
           describe(result), log.data());
    fail(hipErrorInvalidKernelFile);
  }

  ~PtxModule() override {
    context_.enter();
    cuModuleUnload(module_);
  }

  std::unique_ptr<Function> function(const image::Kernel& kernel) override {
    return std::make_unique<Kernel>(context_, find(kernel.ptx_name), &kernel, shared_bytes_);
  }

  std::unique_ptr<Function> entry(const char* name) override {
    CUfunction function = find(name);
    cuFuncSetAttribute(function, FunctionAttribute::non_portable_cluster_size_allowed, 1);  // where there are clusters
    return std::make_unique<Kernel>(context_, function, nullptr, shared_bytes_);
  }

  void* address(const image::Variable& variable) override {
    context_.enter();
    void* address = nullptr;
    std::size_t bytes = 0;
    check(cuModuleGetGlobal(&address, &bytes, module_, variable.ptx_name));
    return address;
  }

  void set_pointer(const image::Variable& variable, void* value) override {
    // The driver's own null stream has no other work, and waits for none of Rukh's queues.
    check(cuMemcpyAsync(address(variable), &value, sizeof value, nullptr));
    check(cuStreamSynchronize(nullptr));
  }

 private:
  CUfunction find(const char* name) {
    context_.enter();
    CUfunction function = nullptr;
    check(cuModuleGetFunction(&function, module_, name));
    return function;
  }

  Context& context_;
  std::size_t shared_bytes_;
  CUmodule module_ = nullptr;
};

}  // namespace

std::unique_ptr<Module> load_module(Context& context, const char* ptx, std::size_t shared_bytes) {
  return std::make_unique<PtxModule>(context, ptx, shared_bytes);
}

void launch_kernel(const Launch& launch, CUstream stream) {
  static_cast<Kernel*>(launch.function)->launch(launch, stream);
}

}  // namespace rukh::device::nvidia
