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

/// One form of a kernel, which leads to those for other blocks.
class Kernel final : public Function {
 public:
  /// The kernel in one copy of its module.
  struct Entry {
    Code* code;
    CUfunction function;
  };

  /// A launch's block, shared memory and arguments as the driver takes them. It points into the launch.
  class Call {
   public:
    Call(const Kernel& kernel, const Launch& launch);
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    dim3 block;
    std::uint32_t shared_bytes;
    void** addresses = nullptr;
    void** extra = nullptr;

   private:
    std::size_t bytes_;
    image::FoldedBlock folded_;
    std::array<void*, 64> few_;
    std::vector<void*> many_;
  };

  /// The form that runs this launch.
  static Kernel& of(const Launch& launch);

  /// `image` is null for an entry of hand-built PTX, whose arguments come packed in PTX's own layout.
  Kernel(PtxModule& module, std::string name, const image::Kernel* image);

  [[nodiscard]] int occupancy(std::uint32_t threads, std::uint32_t shared_bytes) const override;
  [[nodiscard]] std::uint32_t most_threads_at_full_speed() const override { return own_threads_; }

  /// Then it takes one parameter, which points to them.
  [[nodiscard]] bool has_arguments_in_memory() const { return image_ && image_->flags & image::kPtxArgumentsInMemory; }

  /// Where it can run now, under this hipLimitStackSize. It may enter any context.
  Entry place(std::uint32_t stack_limit);

  /// Null unless it can run in this context, which is current, with nothing to load or to reserve.
  CUfunction place_at_once(const DriverContext& context, std::uint32_t stack_limit);

  /// The entry's context is current, and has the stream.
  void start(const Entry& entry, const Launch& launch, CUstream stream) const;

 private:
  [[nodiscard]] Entry entry_in(Code& code) const;
  [[nodiscard]] int resident_blocks(std::uint32_t threads, std::uint32_t shared_bytes) const;

  PtxModule& module_;
  std::string name_;
  const image::Kernel* image_;
  std::uint32_t moved_shared_bytes_;
  Entry first_;
  std::uint32_t own_threads_;        ///< the most that this form has in a block
  std::unique_ptr<Kernel> larger_;   ///< the form for more, if there is one
  std::unique_ptr<Kernel> in_rows_;  ///< see image::kPtxInRows
  std::once_flag settling_;
  Entry settled_{};  ///< in the primary context, or with its variables
  std::atomic<bool> is_settled_ = false;
};

}  // namespace rukh::device::nvidia
