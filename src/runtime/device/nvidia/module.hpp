// Modules and their kernels, which are loaded in whichever context lets them run without waiting for unrelated work.
#pragma once

#include <memory>

#include "runtime/device/device.hpp"
#include "runtime/device/nvidia/code.hpp"

namespace rukh::device::nvidia {

/// `image` is null for hand-built PTX, which has no variables. `shared_bytes` is the most that a block may have.
std::unique_ptr<Module> load_module(Gpu& gpu, const Description& description, const char* ptx,
                                    const image::Image* image, std::size_t shared_bytes);

class PtxModule;

class Kernel final : public Function {
 public:
  /// The kernel in one copy of its module.
  struct Entry {
    Code* code;
    CUfunction function;
  };

  /// `image` is null for an entry of hand-built PTX, whose arguments come packed in PTX's own layout.
  Kernel(PtxModule& module, std::string name, const image::Kernel* image);

  [[nodiscard]] int occupancy(std::uint32_t threads, std::uint32_t shared_bytes) const override;

  /// Then it takes one parameter, which points to them.
  [[nodiscard]] bool has_arguments_in_memory() const { return image_ && image_->flags & image::kPtxArgumentsInMemory; }

  /// Where it can run now, under this hipLimitStackSize. It may enter any context.
  Entry place(std::uint32_t stack_limit);

  /// The entry's context is current, and has the stream.
  void start(const Entry& entry, const Launch& launch, CUstream stream) const;

 private:
  [[nodiscard]] Entry entry_in(Code& code) const;

  PtxModule& module_;
  std::string name_;
  const image::Kernel* image_;
  std::uint32_t moved_shared_bytes_;
  Entry first_;
  std::once_flag settling_;
  Entry settled_{};  ///< in the primary context, or with its variables
  std::atomic<bool> is_settled_ = false;
};

}  // namespace rukh::device::nvidia
