// The code that a process holds: the images that its objects register as they load, the code objects that it loads
// itself, and the PTX of Rukh's libraries. Registering is cheap and never starts the runtime. A registered program
// reaches a device when one of its names is first used.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "runtime/core/code_object.hpp"
#include "runtime/core/handles.hpp"
#include "runtime/core/image_copy.hpp"
#include "runtime/core/managed_variable.hpp"
#include "runtime/core/runtime.hpp"

namespace rukh::runtime {

class Program;

class Kernel {
 public:
  /// The kernel on one device. It stays valid until its program is unloaded.
  struct Loaded {
    device::Function* function;
    const image::Kernel* image;  ///< null for hand-built PTX
  };

  Kernel(std::shared_ptr<Program> program, const char* name, const void* stub = nullptr)
      : program_(std::move(program)), name_(name), stub_(stub) {}

  [[nodiscard]] const char* name() const { return name_; }
  [[nodiscard]] const void* stub() const { return stub_; }

  [[nodiscard]] Program& program() const { return *program_; }

  /// False once its program has been unloaded.
  [[nodiscard]] bool loaded() const;

  Loaded on(Device& device);

  /// What the device would compile for a kernel of a library's image.
  device::Device::Source source(Device& device);

  /// Once it has been loaded on some device.
  [[nodiscard]] const image::Kernel* image() const { return image_; }

 private:
  friend class Program;

  std::shared_ptr<Program> program_;
  const char* name_;
  const void* stub_;
  hipFunction_t handle_ = nullptr;
  const image::Kernel* image_ = nullptr;
  std::vector<std::unique_ptr<device::Function>> functions_;  ///< by device
};

using KernelRef = std::shared_ptr<Kernel>;
using Functions = Handles<hipFunction_t, Kernel>;

/// A variable on one device.
struct Symbol {
  std::byte* start;
  std::size_t bytes;
};

/// Its kernels keep a program alive, and it keeps them until `unload`.
class Program : public std::enable_shared_from_this<Program> {
 public:
  /// From the payload of __hipRegisterFatBinary, which need not be an image that this runtime can read.
  explicit Program(const void* payload);

  /// From PTX, which is loaded on the device at once.
  Program(Device& device, const char* ptx);

  /// From a code object, which has no say in the architecture that is reported. Use `load`.
  explicit Program(std::unique_ptr<CodeObject> code);

  /// Loads the code on the device at once, and gives its __managed__ variables their storage.
  static hipModule_t load(std::unique_ptr<CodeObject> code, Device& device);

  void add_kernel(const void* stub, const char* name);
  void add_variable(const void* shadow, const char* name);
  void add_managed_variable(void** pointer, void* initial_value, const char* name, std::size_t bytes,
                            std::size_t alignment);

  /// A kernel of a code object or of hand-built PTX.
  hipFunction_t entry(const char* name);

  /// Those of a code object.
  [[nodiscard]] std::span<const image::Kernel> kernels() const;

  [[nodiscard]] bool is_library() const { return !image_ || image_->flags & image::kLibrary; }

  [[nodiscard]] bool has_managed(const char* name);

  Symbol locate(const char* name, Device& device, hipError_t if_absent = hipErrorInvalidSymbol);

  static hipFunction_t handle_of(const KernelRef& kernel);

  /// Forgets all of the program's names. A code object stays until the work that is queued is complete, and any other
  /// program waits for that work, as its code is about to go.
  void unload();

  hipModule_t handle = nullptr;  ///< if the program loaded it itself

 private:
  friend class Kernel;

  /// What the host code would hold for a __managed__ variable, if a code object had any.
  struct ManagedTwin {
    void* pointer = nullptr;
    std::vector<std::byte> initial_value;
  };

  void withdraw();
  void release();
  device::Module& module(Device& device);
  [[nodiscard]] const image::Variable* variable(const char* name) const;
  void adopt_managed_variable(const image::Variable& pointer, const image::Variable& initial_value, Device& device);

  std::unique_ptr<CodeObject> code_;
  std::list<ManagedTwin> twins_;
  const image::Image* stored_ = nullptr;  ///< null for hand-built PTX
  std::optional<ImageCopy> copy_;
  const image::Image* image_ = nullptr;  ///< that copy, which is made when the program first reaches a device
  std::mutex mutex_;
  std::atomic<bool> unloaded_ = false;
  hipError_t refusal_ = hipSuccess;                       ///< remembered, so that its message appears once
  std::vector<std::unique_ptr<device::Module>> modules_;  ///< by device
  std::vector<KernelRef> kernels_;
  std::vector<std::unique_ptr<std::string>> entry_names_;
  std::vector<std::pair<const char*, std::shared_ptr<ManagedVariable>>> managed_;
  std::vector<const void*> keys_;     ///< its stubs and shadows
  std::vector<const void*> tracked_;  ///< the addresses of those variables that have been looked up
};

using Modules = Handles<hipModule_t, Program>;

/// Waits for all devices, where that is possible.
void finish_all_work();

KernelRef find_kernel(const void* stub);
Symbol find_symbol(const void* symbol, Device& device);

/// What the program's own images were built for. Rukh's libraries have no say. The GPU is that of the executable's
/// first image, or else of the first of all, or else RUKH_ARCH's.
struct Target {
  std::string architecture;  ///< a target ID that amd::find_gpu knows
  int wave_size = 0;
  bool has_textures = true;
  bool all_have_ptx = true;
  std::uint32_t image_flags = 0;  ///< those that any has
};

Target program_target();

/// Fails with hipErrorNotSupported if that GPU has no textures, surfaces or arrays.
void require_textures();

/// The images in the executable itself. It is likely to use them, unlike the many that shared libraries bring along.
std::vector<const image::Image*> images_of_executable();

}  // namespace rukh::runtime
