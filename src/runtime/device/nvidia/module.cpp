// A module's variables live in its first copy, so the kernels that use them run there for good. The others run in the
// primary context as soon as they can, from a further copy if need be.
#include "runtime/device/nvidia/module.hpp"

#include <algorithm>
#include <list>
#include <ranges>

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

constexpr std::uint32_t kWideWave = 64;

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

/// Its entries in the PTX as the compiler wrote it.
std::vector<std::string> entries_of(const image::Kernel& kernel) {
  if (!has_ptx(kernel)) return {};
  std::vector<std::string> names{ptx_of(kernel).ptx_name};
  if (kernel.flags & image::kPtxInRows) names.push_back(names.front() + image::kPtxRowsSuffix);
  return names;
}

/// The static shared memory that the compiler had to place in front of the dynamic.
std::uint32_t moved_bytes(const image::Kernel* image) { return image ? ptx_of(*image).moved_shared_bytes : 0; }

bool is_stateless(const image::Kernel* image) { return !image || image->flags & image::kPtxStateless; }

/// How many of the program's threads each of the GPU's holds.
std::uint32_t lanes_per_thread(const image::Kernel* image) { return image && image->flags & image::kPtxFolded ? 2 : 1; }

/// The GPU's threads for a block of the program's.
std::uint32_t threads_for(std::uint32_t lanes, const image::Kernel* image) {
  return lanes_per_thread(image) == 1 ? lanes : (lanes + kWideWave - 1) / kWideWave * (kWideWave / 2);
}

/// The program's threads in the largest block that has the registers.
std::uint32_t most_lanes(CUfunction function, const image::Kernel* image) {
  return attribute(function, FunctionAttribute::max_threads) * lanes_per_thread(image);
}

Code::Stack stack_of(const image::Kernel* image, std::size_t frame_bytes, std::size_t limit) {
  return {frame_bytes, image && image->flags & image::kDynamicStack ? std::optional(limit) : std::nullopt};
}

/// The libraries are tuned as they are. A kernel that may wait keeps its bound, since with more registers fewer of the
/// blocks that it waits for would be running.
UnboundEntries entries_to_unbind(const image::Image& image) {
  UnboundEntries entries;
  if (image.flags & image::kLibrary) return entries;
  for (const image::Kernel& kernel : std::span(image.kernels, image.kernel_count)) {
    if (kernel.max_threads != kBlockThreads || kernel.flags & image::kMayWait) continue;
    for (const std::string& name : entries_of(kernel)) entries[name] = kBlockThreads;
  }
  return entries;
}

Function::Attributes attributes_of(const Code& code, std::string_view name, const image::Kernel* image,
                                   std::uint32_t shared_bytes) {
  code.context().enter();
  CUfunction function = code.function(name);
  const std::uint32_t fixed = attribute(function, FunctionAttribute::static_shared_bytes) + moved_bytes(image);
  const std::uint32_t threads = code.has_function(larger_form(name)) ? kBlockThreads : most_lanes(function, image);
  return {.max_threads = std::min(image ? image->max_threads : kBlockThreads, threads),
          .static_shared_bytes = fixed,
          .max_dynamic_shared_bytes = shared_bytes - std::min(shared_bytes, fixed),
          .private_bytes = attribute(function, FunctionAttribute::local_bytes),
          .registers = attribute(function, FunctionAttribute::registers) / lanes_per_thread(image)};
}

}  // namespace

class PtxModule final : public Module {
 public:
  PtxModule(Gpu& gpu, const Description& description, const char* ptx, const image::Image* image,
            std::size_t shared_bytes)
      : gpu_(gpu),
        own_ptx_(image ? "" : ptx),
        ptx_(image ? ptx : own_ptx_.c_str()),
        shared_bytes_(shared_bytes),
        resident_threads_(description.threads_per_multiprocessor),
        stacks_per_thread_(image && image->wave_size == kWideWave ? 2 : 1) {
    const auto kernels = image ? std::span(image->kernels, image->kernel_count) : std::span<const image::Kernel>();
    const auto has_state = [](const image::Kernel& kernel) { return !is_stateless(&kernel); };
    const Gpu::IdleContext idle = gpu.find_idle_context(std::ranges::any_of(kernels, has_state));
    if (image) choose_forms(*image, idle);
    first_ = &copy_in(idle);

    // Kernels that cannot move get their stacks while that needs no wait, unless they are large.
    const std::size_t threads = std::max(1, description.multiprocessors * description.threads_per_multiprocessor);
    const auto reserve_stack = [&](const image::Kernel& kernel, const std::string& name) {
      const std::size_t frame = attribute(first_->function(name), FunctionAttribute::local_bytes);
      const std::size_t bytes = first_->bytes_for(stack_of(&kernel, frame, 0));
      if (bytes * threads <= description.memory_bytes / kStackShare) idle.context.reserve_stack(bytes, idle.idle_lock);
    };
    for (const image::Kernel& kernel : kernels | std::views::filter(has_state)) {
      for (std::string name : entries_of(kernel)) {
        for (; first_->has_function(name); name = larger_form(name)) reserve_stack(kernel, name);
      }
    }
  }

  [[nodiscard]] DriverContext& primary() const { return gpu_.primary(); }
  [[nodiscard]] Code& first() const { return *first_; }
  [[nodiscard]] std::uint32_t shared_bytes() const { return shared_bytes_; }
  [[nodiscard]] std::uint32_t resident_threads() const { return resident_threads_; }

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
  void choose_forms(const image::Image& image, const Gpu::IdleContext& idle) {
    UnboundEntries entries = entries_to_unbind(image);
    if (entries.empty()) return;
    const std::string_view bound = ptx_;
    own_ptx_ = with_forms(bound, entries);
    ptx_ = own_ptx_.c_str();
    Code& trial = copy_in(idle);
    for (const image::Kernel& kernel : std::span(image.kernels, image.kernel_count)) {
      for (const std::string& name : entries_of(kernel)) {
        if (entries.contains(name)) entries[name] = most_lanes(trial.function(name), &kernel);
      }
    }
    if (std::ranges::all_of(entries, [](const auto& entry) { return entry.second >= kBlockThreads; })) return;
    trial.unload(idle.idle_lock);
    copies_.clear();
    own_ptx_ = with_forms(bound, entries);
    ptx_ = own_ptx_.c_str();
  }

  Code& copy_in(const Gpu::IdleContext& idle) {
    const auto found =
        std::ranges::find_if(copies_, [&](const Code& code) { return &code.context() == &idle.context; });
    return found == copies_.end() ? copies_.emplace_back(gpu_, idle, ptx_, stacks_per_thread_) : *found;
  }

  Gpu& gpu_;
  std::string own_ptx_;
  const char* ptx_;
  std::uint32_t shared_bytes_;
  std::uint32_t resident_threads_;
  std::uint32_t stacks_per_thread_;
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
      own_threads_(std::min(attributes().max_threads, most_lanes(first_.function, image))) {
  if (own_threads_ < attributes().max_threads) larger_ = std::make_unique<Kernel>(module, larger_form(name_), image);
  if (image && image->flags & image::kPtxInRows && name_ == ptx_of(*image).ptx_name)
    in_rows_ = std::make_unique<Kernel>(module, name_ + image::kPtxRowsSuffix, image);
}

Kernel& Kernel::of(const Launch& launch) {
  auto* form = static_cast<Kernel*>(launch.function);
  if (form->in_rows_ && launch.block.x % kWideWave == 0) form = form->in_rows_.get();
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

// The block's shape is not known.
int Kernel::occupancy(std::uint32_t threads, std::uint32_t shared_bytes) const {
  const int blocks = resident_blocks(threads, shared_bytes);
  return in_rows_ && threads % kWideWave == 0 ? std::min(blocks, in_rows_->occupancy(threads, shared_bytes)) : blocks;
}

int Kernel::resident_blocks(std::uint32_t threads, std::uint32_t shared_bytes) const {
  if (larger_ && threads > own_threads_) return larger_->resident_blocks(threads, shared_bytes);
  first_.code->context().enter();
  const std::uint32_t own = threads_for(threads, image_);
  int blocks = 0;
  check(cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, first_.function, static_cast<int>(own),
                                                    shared_bytes + moved_shared_bytes_));
  // More folded blocks may fit than the device reports room for.
  return std::min(blocks, static_cast<int>(module_.resident_threads() / (own * lanes_per_thread(image_))));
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
    : block(launch.block),
      shared_bytes(launch.shared_bytes + kernel.moved_shared_bytes_),
      bytes_(launch.arguments.size()) {
  const image::Kernel* image = kernel.image_;
  // Shared memory comes in units of at least 128 bytes, so this byte takes none away.
  if (image && image->flags & image::kAsksIfCooperative && shared_bytes % 2 != unsigned{launch.cooperative})
    shared_bytes = launch.cooperative && shared_bytes != 0 ? shared_bytes - 1 : shared_bytes + 1;

  auto* packed = const_cast<std::byte*>(launch.arguments.data());
  if (launch.one_parameter || image) {
    if (image && image->argument_count >= few_.size()) many_.resize(image->argument_count + 1);
    void** next = addresses = many_.empty() ? few_.data() : many_.data();
    if (launch.one_parameter) {
      *next++ = packed;
    } else {
      for (const auto [offset, size] : std::span(image->arguments, image->argument_count)) {
        if (size != 0) *next++ = packed + offset;
      }
    }
    if (lanes_per_thread(image) == 1) return;
    const std::uint32_t lanes = block.x * block.y * block.z;
    const auto inverse_of = image::FoldedBlock::inverse_of;
    *next = &(folded_ = {{block.x, block.y, block.z}, lanes - 1, {inverse_of(block.x), inverse_of(block.y)}});
    block = threads_for(lanes, image);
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
                            {call.block.x, call.block.y, call.block.z},
                            call.shared_bytes,
                            stream,
                            count ? attributes.data() : nullptr,
                            count};
  check(cuLaunchKernelEx(&config, entry.function, call.addresses, call.extra));
}

}  // namespace rukh::device::nvidia
