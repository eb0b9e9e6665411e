// What a routine has of the call that it serves: it reads the scalars, and runs the algorithm on the handle's device.
//
// A routine states its rules in ROCm's order. The wrapper has checked the handle and the enumerators; making the views
// checks the sizes; the routine returns early for an empty problem, and then for scalars that leave nothing to do;
// `run` checks the pointers to arrays.
#pragma once

#include <vector>

#include "libs/base/device.hpp"
#include "libs/base/gpu.hpp"
#include "libs/base/handle.hpp"
#include "libs/base/operand.hpp"
#include "libs/base/pivots.hpp"

namespace rukh::linalg {

class Call {
 public:
  /// Scalar k is taken for zero if bit k of `zeros` is set, for a captured call whose null array requires that.
  Call(const Entry& entry, Handle& handle, std::span<const Argument> arguments, unsigned zeros = 0);

  const Entry& entry() const { return entry_; }
  std::span<const Argument> arguments() const { return arguments_; }
  Handle& handle() const { return handle_; }
  Index count() const { return count_; }
  bool host_mode() const { return handle_.scalars_on_host; }
  Status status() const { return status_; }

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

  /// Handle::inspect for memory that is no operand of `run`, which the device need not reach if `on_host`.
  void inspect(std::initializer_list<Operand> operands, bool are_inputs, bool on_host) const;

  /// Has each replay of a captured call say so on stderr if a scalar that was taken for zero is not.
  void watch_zeros() const;

  /// Answers a size query, if one is in progress; the routine must then return.
  bool measure(std::size_t bytes);
  Workspace workspace(std::size_t bytes) const;

  /// Queues a step, or a function of the Device, on the handle's stream. On the CPU it is one task, so a function must
  /// capture by value.
  template <class Work>
  void run(std::initializer_list<Operand> operands, const Work& work) const {
    run(std::span(operands), work);
  }
  template <class Work>
  void run(std::span<const Operand> operands, const Work& work) const {
    begin(operands);
    if constexpr (IsStep<Work>)
      dispatch([work](Device device) { device.run(work); }, is_brief(operands));
    else
      dispatch(work, is_brief(operands));
    end(operands);
  }

  /// `run` without the checks, for a routine's bookkeeping.
  template <class Function>
  void dispatch(const Function& algorithm, bool brief = false) const {
    const Device device(handle_.gpu(), count_);
    if (device.gpu()) return device.gpu()->run([&] { algorithm(device); });
    check(library::submit(handle_.stream, [algorithm, count = count_] { algorithm(Device(nullptr, count)); }, brief));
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
  bool is_inspected_;
  bool has_null_array_ = false;
  Status status_ = Status::success;
};

}  // namespace rukh::linalg
