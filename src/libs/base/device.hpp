// All that an algorithm sees of a device: it runs steps (step.hpp), and takes workspace as from a stack.
//
// The device is chosen at run time, so an algorithm is compiled once. On the CPU it runs inside a stream's task, and
// each step has finished when `run` returns. For a GPU it runs on the user's thread and only queues kernels. So an
// algorithm never reads its operands itself.
//
// A device that only measures computes nothing, and running the algorithm on it finds the workspace that it needs. So
// no algorithm that takes workspace may look at an address.
//
// A Device is passed by value. What a function takes from the workspace is thus free again when it returns.
#pragma once

#include <concepts>

#include "libs/base/status.hpp"
#include "libs/base/step.hpp"
#include "libs/base/workspace.hpp"

namespace rukh::linalg {

class Device;
class Gpu;

/// A step whose general form is a kernel.
template <class Step>
concept IsKernel = requires(const Step& step) { step.effort(); };
/// Any other says for itself when it has nothing to do.
template <class Step>
concept IsStep = IsKernel<Step> || requires(const Step& step) { step.empty(); };
/// A step whose general form runs further steps.
template <class Step>
concept IsAlgorithm = std::invocable<const Step&, Device>;

/// Each device instantiates its function for the steps of dense/steps.hpp, with `run_in_form` and its table.
template <class Step>
void run_on_cpu(const Device& device, const Step& step);
template <class Step>
void run_on_gpu(const Device& device, const Step& step);
template <class Step>
bool try_on_gpu(const Device& device, const Step& step);

/// Refuses a matrix of over 2^40 elements. No memory holds one, its size may wrap round, and measuring it takes long.
inline void require_possible(Index rows, Index cols) {
  require_sizes(static_cast<double>(rows) * static_cast<double>(cols) <= 0x1p40);
}

class Device {
 public:
  /// For all `count` problems of a call, with no workspace. Without a GPU it is the CPU.
  Device(Gpu* gpu, Index count) : gpu_(gpu), count_(count) {}

  /// The same device for `count` problems from `first` on.
  Device group(Index first, Index count, Workspace workspace) const {
    Device result(gpu_, count);
    result.first_ = first, result.workspace_ = workspace;
    return result;
  }
  /// The same device and workspace, for `count` pieces of its only problem.
  Device in_pieces(Index count) const {
    Device result = *this;
    result.count_ = count;
    return result;
  }
  /// One that only measures, and keeps in `peak` the most workspace that was taken.
  Device measuring(std::size_t& peak) const {
    Device result = *this;
    result.peak_ = &peak;
    return result;
  }

  /// For the special forms and the tuning table. An algorithm does not ask.
  Gpu* gpu() const { return gpu_; }
  bool only_measures() const { return peak_ != nullptr; }
  Index count() const { return count_; }

  /// The share of a call's operand that this device works on.
  template <class View>
  View operator()(View all) const {
    if constexpr (requires { all.from(0); })
      return all.from(first_);
    else
      return all.problems(first_, count_);
  }

  /// A column-major matrix of unknown content for each problem.
  template <class T>
  Matrices<T> matrices(Index rows, Index cols) {
    if (peak_) require_possible(rows, cols);
    // Columns that lie a power of two apart would compete for a few sets of the cache.
    const Index ld = rows * sizeof(T) % 1024 == 0 && cols > 1 ? rows + 128 / sizeof(T) : rows;
    T* const data = workspace_.take<T>(count_ * ld * cols);
    if (peak_) *peak_ = std::max(*peak_, workspace_.used());
    return {{data, nullptr, ld * cols}, count_, rows, cols, 1, ld};
  }
  template <class T>
  Vectors<T> vectors(Index size) {
    return column(matrices<T>(size, 1), 0);
  }

  /// Runs the step in this device's special form of it, or else in its general form. An empty step is skipped.
  template <IsStep Step>
  void run(const Step& step) const {
    if ((peak_ && !IsAlgorithm<Step>) || is_empty(step)) return;
    gpu_ ? run_on_gpu(*this, step) : run_on_cpu(*this, step);
  }

  /// Runs the step only if this device has a special form for its shape, which takes no workspace, and says whether it
  /// has. That is for a step which the algorithm would otherwise cut into smaller ones. So far only GPUs have any.
  template <IsStep Step>
  bool tries(const Step& step) const {
    return gpu_ && !is_empty(step) && try_on_gpu(*this, step);
  }

 private:
  template <class Step>
  static bool is_empty(const Step& step) {
    if constexpr (IsKernel<Step>)
      return step.effort().empty();
    else
      return step.empty();
  }

  Gpu* gpu_;
  Index first_ = 0, count_;
  Workspace workspace_;
  std::size_t* peak_ = nullptr;
};

// The rows of a device's table of special forms have these types, so a form that no longer fits its step does not
// compile.

/// A form that takes the place of the general one.
template <class Step>
using Always = void (*)(Device device, const Step& step);
/// A form for some shapes. It returns false, having done nothing, for the others.
template <class Step>
using Sometimes = bool (*)(Device device, const Step& step);

/// `form` is the step's row of the table, or null. `run_kernel(step)` runs a general form on the device's teams.
template <class Step, class Form, class RunKernel>
void run_in_form(const Device& device, const Step& step, [[maybe_unused]] Form form,
                 [[maybe_unused]] RunKernel run_kernel) {
  if constexpr (std::same_as<Form, Always<Step>>) {
    form(device, step);
  } else {
    if constexpr (!std::is_null_pointer_v<Form>) {
      if (Sometimes<Step>{form}(device, step)) return;
    }
    if constexpr (IsAlgorithm<Step>)
      step(device);
    else
      run_kernel(step);
  }
}

}  // namespace rukh::linalg
