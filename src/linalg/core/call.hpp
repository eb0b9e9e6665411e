// What a routine has of the call that it serves: it turns arguments into checked views, and runs the algorithm.
//
// A routine states its rules in rocBLAS's order. The wrapper has checked the handle and the enumerators; making the
// views checks the sizes; the routine returns early for an empty problem, and then for scalars that leave nothing to
// do; `run` checks the pointers to arrays.
#pragma once

#include <vector>

#include "linalg/core/handle.hpp"
#include "linalg/core/operand.hpp"
#include "linalg/cpu/cpu.hpp"
#include "linalg/nvidia/gpu.hpp"

namespace rukh::linalg {

/// The tests build a second core, in which the CPU device runs the GPU's algorithms and portable kernels.
#ifdef RUKH_GPU_PATH_ON_CPU
inline constexpr bool kGpuPathOnCpu = true;
#else
inline constexpr bool kGpuPathOnCpu = false;
#endif

constexpr Fill to_fill(rocblas_fill uplo) { return uplo == rocblas_fill_lower ? Fill::lower : Fill::upper; }
constexpr Diagonal to_diagonal(rocblas_diagonal diag) {
  return diag == rocblas_diagonal_unit ? Diagonal::unit : Diagonal::stored;
}

/// op(A).
template <class T>
constexpr Matrices<T> apply(rocblas_operation op, Matrices<T> a) {
  return op == rocblas_operation_none ? a : op == rocblas_operation_transpose ? a.transposed() : a.adjoint();
}

/// No memory holds a larger square matrix, or even a triangle of one.
inline constexpr Index kMostOrder = INT32_MAX;

/// An array argument with its leading dimension or increment. Views that the sizes do not allow are refused.
template <class T>
struct Array {
  Batch<T> start;
  Index count;
  Index step;

  explicit operator bool() const { return static_cast<bool>(start); }

  /// As level 1 takes them: a negative increment starts from the far end, and any size goes.
  Vectors<T> vectors(Index n) const { return {start.shifted(step < 0 && n > 0 ? (1 - n) * step : 0), count, n, step}; }

  Vectors<T> checked_vectors(Index n) const {
    require_sizes(n >= 0 && count >= 0 && step != 0);
    return vectors(n);
  }

  Matrices<T> matrices(Index rows, Index cols) const {
    require_sizes(rows >= 0 && cols >= 0 && count >= 0 && step >= rows && std::min(rows, cols) <= kMostOrder);
    return {start, count, rows, cols, 1, step};
  }

  /// op(A), which has these rows and columns.
  Matrices<T> matrices(rocblas_operation op, Index rows, Index cols) const {
    return apply(op, op == rocblas_operation_none ? matrices(rows, cols) : matrices(cols, rows));
  }

  /// For the _ex routines, once they know the element type.
  template <class U>
  auto of() const {
    using Element = std::conditional_t<std::is_const_v<T>, const U, U>;
    return Array<Element>{batch_cast<Element>(start), count, step};
  }
};

class Call {
 public:
  /// Scalar k is taken for zero if bit k of `zeros` is set, for a captured call whose null array requires that.
  Call(const Entry& entry, Handle& handle, std::span<const Argument> arguments, unsigned zeros = 0);

  const Entry& entry() const { return entry_; }
  Handle& handle() const { return handle_; }
  Index count() const { return count_; }
  bool host_mode() const { return handle_.pointer_mode == rocblas_pointer_mode_host; }
  rocblas_status status() const { return status_; }

  template <class T>
  Array<T> array(Argument data, Argument step, Argument stride) const {
    if (entry_.form == Form::batched) return {{nullptr, data.as<T* const*>()}, count_, step.value};
    return strided<T>(data, step, stride);
  }
  template <class T>
  Array<T> strided(Argument data, Argument step, Argument stride) const {
    return {{data.as<T*>(), nullptr, stride.value}, count_, step.value};
  }
  /// One element for each problem.
  template <class T>
  Vectors<T> each(Argument data) const {
    return strided<T>(data, 1, 1).vectors(1);
  }
  Integers integers(Argument data) const { return {data.as<void*>(), entry_.wide}; }
  Pivots pivots(Argument data, Argument stride) const { return {integers(data), stride.value}; }

  /// A scalar argument, in the handle's pointer mode. Null is refused.
  template <class T>
  Scalar<T> scalar(const T* pointer) const {
    if (zeros_ != 0 && pointer && takes_for_zero(pointer, sizeof(T), is_zero<T>)) return T(0);
    T value;
    return fetch(&value, pointer, sizeof value) ? Scalar<T>(value) : Scalar<T>::at(pointer);
  }
  /// The same for a scalar that multiplies elements of type T, and may be only their real type.
  template <class T, class S>
  Scalar<T> scalar_as(const S* pointer) const {
    const Scalar<S> given = scalar(pointer);
    if constexpr (std::is_same_v<S, T>)
      return given;
    else
      return given.known() ? Scalar<T>(given.get()) : Scalar<T>::at_real(pointer);
  }

  /// Tells the checker of memory that is no operand of `run`: `bytes` for each problem, `stride` bytes apart.
  void also_touches(const void* start, Index bytes, Index stride, bool written) const;

  /// ROCBLAS_CHECK_NUMERICS for memory that is no operand of `run`, which the device need not reach if `on_host`.
  void inspect(std::initializer_list<Operand> operands, bool are_inputs, bool on_host) const;

  /// Has each replay of a captured call say so on stderr if a scalar that was taken for zero is not.
  void watch_zeros() const;

  /// Answers a size query, if one is in progress; the routine must then return.
  bool measure(std::size_t bytes);
  Workspace workspace(std::size_t bytes) const;

  /// `function(device)` with the handle's policy, at once: for questions such as the size of a workspace.
  template <class Function>
  auto ask(Function function) const {
    if constexpr (!kGpuPathOnCpu) {
      if (Cpu cpu; !handle_.gpu()) return function(cpu);
    }
    return function(*handle_.gpu());
  }

  /// Queues `algorithm(device)` on the handle's stream. On the CPU it is one task, so it must capture by value.
  template <class Algorithm>
  void run(std::initializer_list<Operand> operands, const Algorithm& algorithm) const {
    run(std::span(operands), algorithm);
  }
  template <class Algorithm>
  void run(std::span<const Operand> operands, const Algorithm& algorithm) const {
    begin(operands);
    dispatch(algorithm, is_brief(operands));
    end(operands);
  }

  /// `run` without the checks, for a routine's bookkeeping.
  template <class Algorithm>
  void dispatch(const Algorithm& algorithm, bool brief = false) const {
    if (Gpu* gpu = handle_.gpu()) {
      algorithm(*gpu);
    } else if constexpr (!kGpuPathOnCpu) {
      const auto task = [algorithm] {
        Cpu cpu;
        algorithm(cpu);
      };
      check(library::submit(handle_.stream, task, brief));
    }
  }

 private:
  using ZeroTest = bool (*)(const void* value);
  struct Zero {
    const void* pointer;
    std::size_t bytes;
    ZeroTest test;
  };
  template <class T>
  static bool is_zero(const void* value) {
    return *static_cast<const T*>(value) == T(0);
  }

  bool takes_for_zero(const void* pointer, std::size_t bytes, ZeroTest test) const;
  bool fetch(void* value, const void* pointer, std::size_t bytes) const;
  bool is_brief(std::span<const Operand> operands) const;
  void begin(std::span<const Operand> operands) const;
  void end(std::span<const Operand> operands) const;

  const Entry& entry_;
  Handle& handle_;
  mutable std::vector<library::Operand> extras_;
  std::span<const Argument> arguments_;
  unsigned zeros_;
  mutable std::vector<Zero> taken_for_zero_;
  Index count_ = 1;
  bool checks_numerics_;
  bool has_null_array_ = false;
  rocblas_status status_ = rocblas_status_success;
};

/// ROCBLAS_CHECK_NUMERICS: reports on an operand's elements, and refuses abnormal ones, as the handle says. It waits.
void check_numerics(const Call& call, const Operand& operand, bool is_input, bool on_host = false);

}  // namespace rukh::linalg
