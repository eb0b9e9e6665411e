// The process's table of stubs and symbols, and the loading of programs on devices.
#include "runtime/core/program.hpp"

#include <link.h>

#include <algorithm>
#include <cstring>
#include <optional>
#include <unordered_map>
#include <utility>

#include "runtime/core/deferred.hpp"
#include "runtime/core/memory.hpp"
#include "runtime/core/observer.hpp"
#include "runtime/seen_gpu.hpp"
#include "support/immortal.hpp"

namespace rukh::runtime {
namespace {

/// What a host address stands for: a kernel, or else a variable.
struct Name {
  std::shared_ptr<Program> program;
  const char* text;
  KernelRef kernel;
};

Target target_of(const image::Image* image) {
  const std::string id = seen_gpu(image ? image->architecture : "");
  const amd::Gpu& gpu = *amd::find_gpu(id);
  return {.architecture = id,
          .wave_size = static_cast<int>(image ? image->wave_size : gpu.wave_size()),
          .has_textures = gpu.has_images() || (image && image->version == 1)};  // its kernels may read textures
}

struct Registry {
  std::mutex mutex;
  /// Several objects may register one inline or template name. The first that is still loaded counts.
  std::unordered_map<const void*, std::vector<Name>> names;
  Target target = target_of(nullptr);
  bool has_kernels = false;
  std::vector<const image::Image*> in_executable;

  void add(const void* key, Name name) {
    const std::lock_guard lock(mutex);
    names[key].push_back(std::move(name));
  }
};

Registry& registry() { return immortal<Registry>(); }

template <class T>
const T* find_named(const T* items, std::uint32_t count, const char* name) {
  const T* found = std::find_if(items, items + count, [&](const T& item) { return std::strcmp(item.name, name) == 0; });
  return found == items + count ? nullptr : found;
}

template <class T>
T& slot(std::vector<T>& by_device, const Device& device) {
  if (by_device.empty()) by_device.resize(devices().size());
  return by_device[device.ordinal()];
}

bool is_in_executable(const void* address) {
  // The executable is the first object, and an answer other than 0 ends the search.
  const auto look = [](dl_phdr_info* object, std::size_t, void* sought) {
    const auto holds = [&](const ElfW(Phdr) & segment) {
      const std::uintptr_t start = object->dlpi_addr + segment.p_vaddr;
      return segment.p_type == PT_LOAD && reinterpret_cast<std::uintptr_t>(sought) - start < segment.p_memsz;
    };
    return std::ranges::any_of(std::span(object->dlpi_phdr, object->dlpi_phnum), holds) ? 1 : -1;
  };
  return dl_iterate_phdr(look, const_cast<void*>(address)) == 1;
}

/// AMD's runtime would refuse such code. It runs here, but the device has only one wave size to report.
void mention_other_wave_size(const image::Image& image) {
  static std::atomic_flag mentioned;
  const std::lock_guard lock(registry().mutex);
  const Target& target = registry().target;
  if (image.flags & image::kLibrary || std::cmp_equal(image.wave_size, target.wave_size)) return;
  if (mentioned.test_and_set()) return;
  report("kernels that were built for %s run in waves of %u, but the device reports a warpSize of %d, as a %s. %s",
         image.architecture, image.wave_size, target.wave_size, target.architecture.c_str(),
         registry().has_kernels ? "Build all files with the same --offload-arch." : "Set RUKH_ARCH to their GPU.");
}

}  // namespace

bool Kernel::loaded() const { return !program_->unloaded_; }

Kernel::Loaded Kernel::on(Device& device) {
  const std::lock_guard lock(program_->mutex_);
  require(loaded(), hipErrorInvalidDeviceFunction);
  std::unique_ptr<device::Function>& function = slot(functions_, device);
  if (!function) {
    device::Module& module = program_->module(device);
    if (const image::Image* image = program_->image_; image && !image_) {
      image_ = find_named(image->kernels, image->kernel_count, name_);
      require(image_ != nullptr, hipErrorInvalidDeviceFunction);
    }
    function = image_ ? module.function(*image_) : module.entry(name_);
    function->name = name_;
  }
  return {function.get(), image_};
}

device::Device::Source Kernel::source(Device& device) {
  const std::lock_guard lock(program_->mutex_);
  program_->module(device);
  const image::Image& image = *program_->image_;
  const image::Kernel* const kernel = find_named(image.kernels, image.kernel_count, name_);
  require(kernel != nullptr, hipErrorInvalidDeviceFunction);
  return {image.ptx, kernel};
}

Program::Program(const void* payload) : stored_(static_cast<const image::Image*>(payload)) {
  if (!is_readable(*stored_) || stored_->flags & image::kLibrary) return;
  const bool in_executable = is_in_executable(stored_);
  const std::lock_guard lock(registry().mutex);
  Registry& all = registry();
  Target target = !all.has_kernels || (in_executable && all.in_executable.empty()) ? target_of(stored_) : all.target;
  target.all_have_ptx = all.target.all_have_ptx && stored_->ptx;
  target.image_flags = all.target.image_flags | stored_->flags;
  all.target = std::move(target);
  all.has_kernels = true;
  if (in_executable) all.in_executable.push_back(stored_);
}

Program::Program(Device& device, const char* ptx) { slot(modules_, device) = device.backend().load_ptx(ptx); }

Program::Program(std::unique_ptr<CodeObject> code) : code_(std::move(code)), stored_(&code_->image()) {}

hipModule_t Program::load(std::unique_ptr<CodeObject> code, Device& device) {
  auto program = std::make_shared<Program>(std::move(code));
  program->module(device);
  try {
    for (const image::Variable& pointer : std::span(program->image_->variables, program->image_->variable_count)) {
      const image::Variable* initial_value = program->variable((pointer.name + std::string(".managed")).c_str());
      if (initial_value) program->adopt_managed_variable(pointer, *initial_value, device);
    }
    return program->handle = Modules::add(program);
  } catch (...) {
    program->unload();
    throw;
  }
}

void Program::adopt_managed_variable(const image::Variable& pointer, const image::Variable& initial_value,
                                     Device& device) {
  ManagedTwin& twin = twins_.emplace_back();
  twin.initial_value.resize(initial_value.bytes);
  const Symbol source = locate(initial_value.name, device);
  if (source.bytes != 0) read_at_once(device, twin.initial_value.data(), source.start, source.bytes);
  managed_.emplace_back(pointer.name, ManagedVariable::make(&twin.pointer, twin.initial_value.data(), source.bytes, 1));
  module(device).set_pointer(pointer, managed_.back().second->share());
}

void Program::add_kernel(const void* stub, const char* name) {
  kernels_.push_back(std::make_shared<Kernel>(shared_from_this(), name, stub));
  keys_.push_back(stub);
  registry().add(stub, {shared_from_this(), name, kernels_.back()});
}

void Program::add_variable(const void* shadow, const char* name) {
  keys_.push_back(shadow);
  registry().add(shadow, {shared_from_this(), name, nullptr});
}

void Program::add_managed_variable(void** pointer, void* initial_value, const char* name, std::size_t bytes,
                                   std::size_t alignment) {
  managed_.emplace_back(name, ManagedVariable::make(pointer, initial_value, bytes, alignment));
  add_variable(*pointer, name);
}

hipFunction_t Program::entry(const char* name) {
  KernelRef kernel;
  {
    const std::lock_guard lock(mutex_);
    const auto found =
        std::ranges::find_if(kernels_, [&](const KernelRef& k) { return std::strcmp(k->name_, name) == 0; });
    if (found == kernels_.end()) {
      require(!unloaded_, hipErrorInvalidHandle);
      require(!image_ || find_named(image_->kernels, image_->kernel_count, name), hipErrorNotFound);
      entry_names_.push_back(std::make_unique<std::string>(name));
      kernels_.push_back(std::make_shared<Kernel>(shared_from_this(), entry_names_.back()->c_str()));
      kernel = kernels_.back();
    } else {
      kernel = *found;
    }
  }
  kernel->on(current_device());
  return handle_of(kernel);
}

std::span<const image::Kernel> Program::kernels() const {
  return code_ ? std::span(image_->kernels, image_->kernel_count) : std::span<const image::Kernel>();
}

hipFunction_t Program::handle_of(const KernelRef& kernel) {
  const std::lock_guard lock(kernel->program_->mutex_);
  if (!kernel->handle_) kernel->handle_ = Functions::add(kernel);
  return kernel->handle_;
}

device::Module& Program::module(Device& device) {
  require(!unloaded_, hipErrorInvalidDeviceFunction);
  std::unique_ptr<device::Module>& module = slot(modules_, device);
  if (module) return *module;
  require(stored_ != nullptr, hipErrorInvalidDevice);
  require(refusal_ == hipSuccess, refusal_);
  try {
    if (!image_) image_ = &copy_.emplace(*stored_).get();
    std::unique_ptr<device::Module> loaded = device.backend().load(*image_);
    mention_other_wave_size(*image_);
    for (Tool* tool : tools()) tool->loading(*image_);
    notify(&Observer::loaded, *image_, *loaded);
    for (const auto& [name, managed] : managed_) {
      if (const image::Variable* pointer = variable(name)) loaded->set_pointer(*pointer, managed->share());
    }
    module = std::move(loaded);
  } catch (const Error& error) {
    if (error.status != hipErrorOutOfMemory) refusal_ = error.status;
    throw;
  }
  return *module;
}

const image::Variable* Program::variable(const char* name) const {
  return find_named(image_->variables, image_->variable_count, name);
}

bool Program::has_managed(const char* name) {
  const std::lock_guard lock(mutex_);
  return std::ranges::any_of(managed_, [&](const auto& entry) { return std::strcmp(entry.first, name) == 0; });
}

Symbol Program::locate(const char* name, Device& device, hipError_t if_absent) {
  const std::lock_guard lock(mutex_);
  device::Module& loaded = module(device);
  for (const auto& [managed_name, managed] : managed_) {
    if (std::strcmp(managed_name, name) == 0) return {managed->share(), managed->bytes()};
  }

  const image::Variable* found = image_ ? variable(name) : nullptr;
  require(found != nullptr, if_absent);
  const Symbol symbol{static_cast<std::byte*>(loaded.address(*found)), found->bytes};
  if (std::ranges::find(tracked_, symbol.start) == tracked_.end()) {
    Allocation allocation{Allocation::Kind::internal, &device, symbol.start, symbol.bytes};
    allocation.writable = !(found->flags & image::kReadOnly);
    track(std::move(allocation));
    tracked_.push_back(symbol.start);
  }
  return symbol;
}

void Program::unload() {
  // The devices are out of reach in a forked child, and cannot be waited for if a callback has called exit.
  if (!running() ? !modules_.empty() : this_thread.in_callback) return;
  if (!code_) {
    finish_all_work();
    withdraw();
    return release();
  }
  device::Markers users;
  for (const auto& device : devices()) std::ranges::move(device->backend().mark_all(), std::back_inserter(users));
  withdraw();
  defer(std::move(users), [self = shared_from_this()] { self->release(); });
}

void Program::withdraw() {
  const std::lock_guard lock(mutex_);
  unloaded_ = true;
  for (const KernelRef& kernel : kernels_) Functions::remove(kernel->handle_);
}

void Program::release() {
  const std::lock_guard lock(mutex_);
  for (const KernelRef& kernel : std::exchange(kernels_, {})) kernel->functions_.clear();
  for (const void* start : tracked_) untrack(start);
  for (const std::unique_ptr<device::Module>& module : modules_) {
    if (image_ && module) notify(&Observer::unloaded, *image_, *module);
  }
  modules_.clear();
  managed_.clear();

  const std::lock_guard registry_lock(registry().mutex);
  for (const void* key : keys_) {
    std::vector<Name>& names = registry().names[key];
    std::erase_if(names, [&](const Name& name) { return name.program.get() == this; });
    if (names.empty()) registry().names.erase(key);
  }
}

void finish_all_work() {
  if (!running() || this_thread.in_callback) return;
  for (const auto& device : devices()) guard([&] { device->synchronize(); });
}

KernelRef find_kernel(const void* stub) {
  Registry& all = registry();
  const std::lock_guard lock(all.mutex);
  const auto found = all.names.find(stub);
  require(found != all.names.end() && found->second.front().kernel, hipErrorInvalidDeviceFunction);
  return found->second.front().kernel;
}

Symbol find_symbol(const void* symbol, Device& device) {
  std::unique_lock lock(registry().mutex);
  const auto found = registry().names.find(symbol);
  require(found != registry().names.end() && !found->second.front().kernel, hipErrorInvalidSymbol);
  const Name name = found->second.front();
  lock.unlock();
  return name.program->locate(name.text, device);
}

std::vector<const image::Image*> images_of_executable() {
  const std::lock_guard lock(registry().mutex);
  std::vector<const image::Image*> images;
  for (const image::Image* stored : registry().in_executable)
    images.push_back(&immortal<std::list<ImageCopy>>().emplace_back(*stored).get());
  return images;
}

Target program_target() {
  const std::lock_guard lock(registry().mutex);
  return registry().target;
}

void require_textures() { require(program_target().has_textures, hipErrorNotSupported); }

}  // namespace rukh::runtime
