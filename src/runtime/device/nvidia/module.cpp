// A module's variables live in its first copy, so the kernels that use them run there for good. The others run in the
// primary context as soon as they can, from a further copy if need be.
#include "runtime/device/nvidia/module.hpp"

#include <algorithm>
#include <list>

#include "runtime/device/error.hpp"
#include "runtime/device/nvidia/forms.hpp"

namespace rukh::device::nvidia {
namespace {

using namespace std::chrono_literals;

/// A launch in a secondary context costs up to a time slice of the GPU, so it may as well wait that long for the
/// primary context.
constexpr Patience kTimeSlice = 2ms;

/// The part of a GPU's memory that stacks may take before they are needed.
constexpr std::size_t kStackShare = 32;

std::uint32_t attribute(CUfunction function, FunctionAttribute which) {
  int value = 0;
  check(cuFuncGetAttribute(&value, which, function));
  return value;
}

const image::Machine& ptx_of(const image::Kernel& kernel) { return best_machine(kernel, image::kPtx, image::kPtx); }

bool has_ptx(const image::Kernel& kernel) {
  const std::span machines(kernel.machines, kernel.machine_count);
  return std::ranges::find(machines, image::kPtx, &image::Machine::processor) != machines.end();
}

/// The static shared memory that the compiler had to place in front of the dynamic.
std::uint32_t moved_bytes(const image::Kernel* image) { return image ? ptx_of(*image).moved_shared_bytes : 0; }

bool is_stateless(const image::Kernel* image) { return !image || image->flags & image::kPtxStateless; }

Code::Stack stack_of(const image::Kernel* image, std::size_t frame_bytes, std::size_t limit) {
  return {frame_bytes, image && image->flags & image::kDynamicStack ? std::optional(limit) : std::nullopt};
}

/// The libraries are tuned as they are. A kernel that may wait keeps its bound, since with more registers fewer of the
/// blocks that it waits for would be running.
UnboundEntries entries_to_unbind(const image::Image& image) {
  UnboundEntries entries;
  if (image.flags & image::kLibrary) return entries;
  for (const image::Kernel& kernel : std::span(image.kernels, image.kernel_count)) {
    if (has_ptx(kernel) && kernel.max_threads == kBlockThreads && !(kernel.flags & image::kMayWait))
      entries[ptx_of(kernel).ptx_name] = kBlockThreads;
  }
  return entries;
}

Function::Attributes attributes_of(const Code& code, std::string_view name, const image::Kernel* image,
                                   std::uint32_t shared_bytes) {
  code.context().enter();
  CUfunction function = code.function(name);
  const std::uint32_t fixed = attribute(function, FunctionAttribute::static_shared_bytes) + moved_bytes(image);
  const std::uint32_t threads =
      code.has_function(larger_form(name)) ? kBlockThreads : attribute(function, FunctionAttribute::max_threads);
  return {.max_threads = std::min(image ? image->max_threads : kBlockThreads, threads),
          .static_shared_bytes = fixed,
          .max_dynamic_shared_bytes = shared_bytes - std::min(shared_bytes, fixed),
          .private_bytes = attribute(function, FunctionAttribute::local_bytes),
          .registers = attribute(function, FunctionAttribute::registers)};
}

}  // namespace

class PtxModule final : public Module {
 public:
  PtxModule(Gpu& gpu, const Description& description, const char* ptx, const image::Image* image,
            std::size_t shared_bytes)
      : gpu_(gpu), own_ptx_(image ? "" : ptx), ptx_(image ? ptx : own_ptx_.c_str()), shared_bytes_(shared_bytes) {
    const auto kernels = image ? std::span(image->kernels, image->kernel_count) : std::span<const image::Kernel>();
    const auto has_state = [](const image::Kernel& kernel) { return !is_stateless(&kernel); };
    const Gpu::IdleContext idle = gpu.find_idle_context(std::ranges::any_of(kernels, has_state));
    if (image) choose_forms(entries_to_unbind(*image), idle);
    first_ = &copy_in(idle);

    // Kernels that cannot move get their stacks while that needs no wait, unless they are large.
    const std::size_t threads = std::max(1, description.multiprocessors * description.threads_per_multiprocessor);
    for (const image::Kernel& kernel : kernels) {
      if (!has_state(kernel) || !has_ptx(kernel)) continue;
      for (std::string name = ptx_of(kernel).ptx_name; first_->has_function(name); name = larger_form(name)) {
        const std::size_t frame = attribute(first_->function(name), FunctionAttribute::local_bytes);
        const std::size_t bytes = first_->bytes_for(stack_of(&kernel, frame, 0));
        if (bytes * threads <= description.memory_bytes / kStackShare)
          idle.context.reserve_stack(bytes, idle.idle_lock);
      }
    }
  }

  [[nodiscard]] DriverContext& primary() const { return gpu_.primary(); }
  [[nodiscard]] Code& first() const { return *first_; }
  [[nodiscard]] std::uint32_t shared_bytes() const { return shared_bytes_; }

  std::unique_ptr<Function> function(const image::Kernel& kernel) override {
    return std::make_unique<Kernel>(*this, ptx_of(kernel).ptx_name, &kernel);
  }

  std::unique_ptr<Function> entry(const char* name) override { return std::make_unique<Kernel>(*this, name, nullptr); }

  void* address(const image::Variable& variable) override {
    void* address = first_->variable(variable.ptx_name);
    require(address != nullptr, hipErrorNotFound);
    return address;
  }

  void set_pointer(const image::Variable& variable, void* value) override { store_at_once(address(variable), value); }

  /// The first copy, once its context has room for this stack.
  Code& first_with(const Code::Stack& stack) {
    if (!first_->has_room_for(stack))
      check(first_->context().reserve_stack(first_->bytes_for(stack), first_->context().lock_idle()));
    return *first_;
  }

  /// A copy whose context has room for this stack.
  Code& any_with(const Code::Stack& stack) {
    const std::lock_guard lock(mutex_);
    Code* elsewhere = nullptr;
    for (Code& code : copies_) {
      if (!code.has_room_for(stack)) continue;
      if (&code.context() == &primary()) return code;
      elsewhere = &code;
    }
    const Gpu::IdleContext idle =
        elsewhere ? Gpu::IdleContext{primary(), primary().try_lock_idle(kTimeSlice)} : gpu_.find_idle_context(false);
    if (elsewhere && !idle.idle_lock) return *elsewhere;
    Code& code = copy_in(idle);
    check(idle.context.reserve_stack(code.bytes_for(stack), idle.idle_lock));
    return code;
  }

 private:
  /// Only the driver's compiler knows which entries need more forms. If none does, its work is kept.
  void choose_forms(UnboundEntries entries, const Gpu::IdleContext& idle) {
    if (entries.empty()) return;
    const std::string_view bound = ptx_;
    own_ptx_ = with_forms(bound, entries);
    ptx_ = own_ptx_.c_str();
    Code& trial = copy_in(idle);
    for (auto& [name, threads] : entries) threads = attribute(trial.function(name), FunctionAttribute::max_threads);
    if (std::ranges::all_of(entries, [](const auto& entry) { return entry.second >= kBlockThreads; })) return;
    trial.unload(idle.idle_lock);
    copies_.clear();
    own_ptx_ = with_forms(bound, entries);
    ptx_ = own_ptx_.c_str();
  }

  Code& copy_in(const Gpu::IdleContext& idle) {
    const auto found =
        std::ranges::find_if(copies_, [&](const Code& code) { return &code.context() == &idle.context; });
    return found == copies_.end() ? copies_.emplace_back(gpu_, idle, ptx_) : *found;
  }

  Gpu& gpu_;
  std::string own_ptx_;
  const char* ptx_;
  std::uint32_t shared_bytes_;
  std::mutex mutex_;
  std::list<Code> copies_;
  Code* first_ = nullptr;
};

std::unique_ptr<Module> load_module(Gpu& gpu, const Description& description, const char* ptx,
                                    const image::Image* image, std::size_t shared_bytes) {
  return std::make_unique<PtxModule>(gpu, description, ptx, image, shared_bytes);
}

Kernel::Kernel(PtxModule& module, std::string name, const image::Kernel* image)
    : Function(attributes_of(module.first(), name, image, module.shared_bytes())),
      module_(module),
      name_(std::move(name)),
      image_(image),
      moved_shared_bytes_(moved_bytes(image)),
      first_(entry_in(module.first())),
      own_threads_(std::min(attributes().max_threads, attribute(first_.function, FunctionAttribute::max_threads))) {
  if (own_threads_ < attributes().max_threads) larger_ = std::make_unique<Kernel>(module, larger_form(name_), image);
}

Kernel& Kernel::of(const Launch& launch) {
  auto* form = static_cast<Kernel*>(launch.function);
  while (form->larger_ && launch.block.x * launch.block.y * launch.block.z > form->own_threads_)
    form = form->larger_.get();
  return *form;
}

// The kernel may use all of a block's shared memory, as it may on AMD without asking.
Kernel::Entry Kernel::entry_in(Code& code) const {
  code.context().enter();
  CUfunction function = code.function(name_);
  check(cuFuncSetAttribute(function, FunctionAttribute::max_dynamic_shared_bytes,
                           static_cast<int>(attributes().max_dynamic_shared_bytes + moved_shared_bytes_)));
  if (!image_)
    cuFuncSetAttribute(function, FunctionAttribute::non_portable_cluster_size_allowed, 1);  // if there are any
  return {&code, function};
}

int Kernel::occupancy(std::uint32_t threads, std::uint32_t shared_bytes) const {
  if (larger_ && threads > own_threads_) return larger_->occupancy(threads, shared_bytes);
  first_.code->context().enter();
  int blocks = 0;
  check(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, first_.function, static_cast<int>(threads),
                                                    shared_bytes + moved_shared_bytes_));
  return blocks;
}

Kernel::Entry Kernel::place(std::uint32_t stack_limit) {
  const Code::Stack stack = stack_of(image_, attributes().private_bytes, stack_limit);
  if (is_settled_ && settled_.code->has_room_for(stack)) {
    settled_.code->use(stack);
    return settled_;
  }
  const Entry entry = entry_in(is_stateless(image_) ? module_.any_with(stack) : module_.first_with(stack));
  entry.code->use(stack);
  if (!is_stateless(image_) || &entry.code->context() == &module_.primary()) {
    std::call_once(settling_, [&] { settled_ = entry; });
    is_settled_ = true;
  }
  return entry;
}

CUfunction Kernel::place_at_once(const DriverContext& context, std::uint32_t stack_limit) {
  const Code::Stack stack = stack_of(image_, attributes().private_bytes, stack_limit);
  const Entry& entry = is_settled_ ? settled_ : first_;
  if (&entry.code->context() != &context || !entry.code->has_room_for(stack)) return nullptr;
  entry.code->use(stack);
  return entry.function;
}

Kernel::Call::Call(const Kernel& kernel, const Launch& launch)
    : shared_bytes(launch.shared_bytes + kernel.moved_shared_bytes_), bytes_(launch.arguments.size()) {
  const image::Kernel* image = kernel.image_;
  // Shared memory comes in units of at least 128 bytes, so this byte takes none away.
  if (image && image->flags & image::kAsksIfCooperative && shared_bytes % 2 != unsigned{launch.cooperative})
    shared_bytes = launch.cooperative && shared_bytes != 0 ? shared_bytes - 1 : shared_bytes + 1;

  auto* packed = const_cast<std::byte*>(launch.arguments.data());
  if (launch.one_parameter) {
    addresses = &(few_[0] = packed);
  } else if (image) {
    if (image->argument_count > few_.size()) many_.resize(image->argument_count);
    void** next = addresses = many_.empty() ? few_.data() : many_.data();
    for (const auto [offset, size] : std::span(image->arguments, image->argument_count)) {
      if (size != 0) *next++ = packed + offset;
    }
  } else if (bytes_ != 0) {
    // CU_LAUNCH_PARAM_BUFFER_POINTER, CU_LAUNCH_PARAM_BUFFER_SIZE and CU_LAUNCH_PARAM_END are 1, 2 and 0.
    few_ = {reinterpret_cast<void*>(1), packed, reinterpret_cast<void*>(2), &bytes_, nullptr};
    extra = few_.data();
  }
}

void Kernel::start(const Entry& entry, const Launch& launch, CUstream stream) const {
  const Call call(*this, launch);
  std::array<LaunchAttribute, 3> attributes;
  unsigned count = 0;
  if (launch.cooperative) attributes[count++] = {LaunchAttribute::kCooperative, {1}};
  if (launch.cluster > 1) attributes[count++] = {LaunchAttribute::kClusterSize, {launch.cluster, 1, 1}};
  if (launch.overlap) attributes[count++] = {LaunchAttribute::kProgrammaticSerialization, {1}};
  const LaunchConfig config{{launch.grid.x, launch.grid.y, launch.grid.z},
                            {launch.block.x, launch.block.y, launch.block.z},
                            call.shared_bytes,
                            stream,
                            count ? attributes.data() : nullptr,
                            count};
  check(cuLaunchKernelEx(&config, entry.function, call.addresses, call.extra));
}

}  // namespace rukh::device::nvidia
