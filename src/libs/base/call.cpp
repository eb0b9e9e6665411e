// The wrapper around every routine, and the steps of a call that do not depend on the routine.
#include "libs/base/call.hpp"

#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstring>
#include <forward_list>
#include <mutex>
#include <new>

namespace rukh::linalg {
namespace {

Status to_status(hipError_t error) {
  switch (error) {
    case hipErrorOutOfMemory:
    case hipErrorLaunchOutOfResources: return Status::out_of_memory;
    case hipErrorInvalidDevicePointer: return Status::invalid_pointer;
    case hipErrorInvalidDevice:
    case hipErrorInvalidHandle:
    case hipErrorContextIsDestroyed: return Status::invalid_handle;
    case hipErrorInvalidValue: return Status::invalid_value;
    case hipErrorNoBinaryForGpu: return Status::no_kernel_for_device;
    default: return Status::internal_error;
  }
}

/// A captured call has a null array, and the scalar that decides whether it is read lies in device memory.
struct Undecided {};

/// The memory of the operands, for the runtime's observers. `computes` tells that an element which is read and written
/// goes into its own result.
std::vector<library::Operand> footprint(std::span<const Operand> operands, bool computes) {
  std::vector<library::Operand> runs;
  for (const Operand& operand : operands) {
    const Bands<const std::byte>& a = operand.elements;
    if (!a.start || (operand.read == Operand::Use::no && !operand.written)) continue;
    const auto use = !operand.written                                ? library::Operand::read
                     : computes && operand.read == Operand::Use::yes ? library::Operand::updated
                                                                     : library::Operand::written;
    const Index size = operand.element_bytes;
    const Batch<const std::byte> starts = operand.starts();
    const bool rectangle = a.growth == 0 && a.has(a.rows - 1, 0) && a.has(0, a.cols - 1);
    for (Index b = 0; b < a.count; ++b) {
      const void* start = starts.pointers ? static_cast<const void*>(starts.pointers + b) : starts[b];
      for (Index j = 0; j < (rectangle ? 1 : a.cols); ++j) {
        const Index first = a.first_row(j), length = a.end_row(j) - first;
        if (length <= 0) continue;
        runs.push_back({start, starts.pointers != nullptr,
                        (starts.pointers ? starts.offset : 0) + (first + a.column_offset(j)) * size,
                        static_cast<std::size_t>(length * size), static_cast<std::size_t>(rectangle ? a.cols : 1),
                        a.step * size, use});
      }
    }
  }
  return runs;
}

}  // namespace

Status current_failure() noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal.status;
  } catch (const DeviceError& error) {
    return to_status(static_cast<hipError_t>(error.code));
  } catch (const std::bad_alloc&) {
    return Status::out_of_memory;
  } catch (...) {
    return Status::internal_error;
  }
}

Status enter(const Entry& entry, void* name, std::span<const Argument> arguments) noexcept {
  return guarded([&] {
    const library::TracedCall traced(entry.name);
    Handle& handle = Handle::resolve(name);
    if (handle.arena.querying() && !entry.routine.answers_size_query) return Status::size_unchanged;
    const OnDevice current(handle.ordinal);
    Status status = Status::success;
    const auto run = [&] {
      // Such a call is valid only if that scalar is zero, so it is made with the fewest zeros that spare the array.
      for (unsigned zeros = 0;; ++zeros) {
        try {
          Call call(entry, handle, arguments, zeros);
          entry.routine.run(call, arguments.data());
          if (zeros != 0) call.watch_zeros();
          status = call.status();
          return;
        } catch (const Undecided&) {
          require_pointers(zeros < 3);  // at most alpha and beta decide
        }
      }
    };
    handle.arena.querying() ? run() : handle.log(entry, arguments, std::cref(run));
    return status;
  });
}

Call::Call(const Entry& entry, Handle& handle, std::span<const Argument> arguments, unsigned zeros)
    : entry_(entry),
      handle_(handle),
      arguments_(arguments),
      zeros_(zeros),
      is_inspected_(handle.inspects(entry.routine) && !handle.capturing()) {
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const auto [kind, name, type, enumeration] = entry.routine.parameters[i];
    require_values(!enumeration || enumeration->allows(arguments[i].value));
    if (kind == Parameter::count) count_ = arguments[i].value;
    if (kind == Parameter::array && arguments[i].value == 0) has_null_array_ = true;
  }
}

bool Call::takes_for_zero(const void* pointer, std::size_t bytes, ZeroTest test) const {
  for (std::size_t i = 0, k = 0; i < arguments_.size(); ++i) {
    if (entry_.routine.parameters[i].kind != Parameter::scalar) continue;
    if ((zeros_ >> k++ & 1) == 0 || arguments_[i].as<const void*>() != pointer) continue;
    if (std::ranges::count(taken_for_zero_, pointer, &Zero::pointer) == 0)
      taken_for_zero_.push_back({pointer, bytes, test});
    return true;
  }
  return false;
}

void Call::watch_zeros() const {
  struct Watch {
    const char* routine;
    ZeroTest test;
    Complex<double> value;
  };
  // Never freed, since a graph may outlive the handle.
  static auto* const watches = new std::forward_list<Watch>;
  static std::mutex mutex;
  const auto report = [](void* data) {
    const Watch& watch = *static_cast<const Watch*>(data);
    if (watch.test(&watch.value)) return;
    std::fprintf(stderr, "%s: an array is null, so a graph took its scalar for zero, which it is not\n", watch.routine);
  };
  for (const Zero& zero : taken_for_zero_) {
    const std::scoped_lock lock(mutex);
    Watch& watch = watches->emplace_front(entry_.name, zero.test, 0);
    check(hipMemcpyAsync(&watch.value, zero.pointer, zero.bytes, hipMemcpyDefault, handle_.stream));
    check(hipLaunchHostFunc(handle_.stream, report, &watch));
  }
}

// Whether a null array is an error depends on the scalars. That rare call waits for those in device memory,
// as does a call whose operands are inspected.
bool Call::fetch(void* value, const void* pointer, std::size_t bytes) const {
  require_pointers(pointer != nullptr);
  if (host_mode()) {
    std::memcpy(value, pointer, bytes);
    return true;
  }
  also_touches(pointer, static_cast<Index>(bytes), 0, false);
  if (!(has_null_array_ || is_inspected_) || handle_.capturing()) return false;
  check(hipMemcpyAsync(value, pointer, bytes, hipMemcpyDefault, handle_.stream));
  handle_.synchronize();
  return true;
}

void Call::also_touches(const void* start, Index bytes, Index stride, bool written) const {
  if (!start || bytes <= 0 || count_ <= 0 || !library::observed()) return;
  extras_.push_back({start, false, 0, static_cast<std::size_t>(bytes),
                     static_cast<std::size_t>(stride == 0 ? 1 : count_), stride,
                     written ? library::Operand::written : library::Operand::read});
}

bool Call::measure(std::size_t bytes) {
  if (!handle_.arena.querying()) return false;
  status_ = handle_.arena.measure(bytes > 0 ? bytes + Arena::kSlack : 0);
  return true;
}

Workspace Call::workspace(std::size_t bytes) const {
  return handle_.arena.reserve(bytes, bytes > 0 && handle_.capturing());
}

// Operands of these sizes take microseconds. BLAS passes over a lone matrix once, and over one of several many times.
// A solver does so far more often.
bool Call::is_brief(std::span<const Operand> operands) const {
  constexpr double kBriefInOnePass = 8 << 20, kBriefInBlas = 1 << 20, kBriefInSolver = 96 << 10;
  double bytes = 0;
  int matrices = 0;
  for (const Operand& operand : operands) {
    const Bands<const std::byte>& a = operand.elements;
    matrices += std::min(a.rows, a.cols) > 1;
    bytes += static_cast<double>(a.height()) * a.cols * a.count * operand.element_bytes;
  }
  return bytes <= (!entry_.routine.is_blas ? kBriefInSolver : matrices > 1 ? kBriefInBlas : kBriefInOnePass);
}

void Call::inspect(std::initializer_list<Operand> operands, bool are_inputs, bool on_host) const {
  if (!is_inspected_) return;
  for (const Operand& operand : operands) {
    if (are_inputs ? operand.read == Operand::Use::yes : operand.written)
      handle_.inspect(*this, operand, are_inputs, on_host);
  }
}

void Call::begin(std::span<const Operand> operands) const {
  for (const Operand& operand : operands) {
    if (operand.written || operand.read == Operand::Use::yes)
      require_pointers(static_cast<bool>(operand.elements.start));
  }
  for (const Operand& operand : operands) {
    if (operand.read == Operand::Use::maybe && !operand.elements.start) throw Undecided{};
    if (is_inspected_ && operand.read == Operand::Use::yes) handle_.inspect(*this, operand, true, false);
  }
  if (library::observed()) {
    const bool computes = entry_.routine.is_blas && !entry_.routine.only_moves;
    std::vector<library::Operand> runs = footprint(operands, computes);
    runs.insert(runs.end(), extras_.begin(), extras_.end());
    check(library::announce(handle_.stream, entry_.name, runs));
  }
  if (handle_.start_event) check(hipEventRecord(handle_.start_event, handle_.stream));
}

void Call::end(std::span<const Operand> operands) const {
  if (handle_.stop_event) check(hipEventRecord(handle_.stop_event, handle_.stream));
  for (const Operand& operand : operands) {
    if (is_inspected_ && operand.written) handle_.inspect(*this, operand, false, false);
  }
}

}  // namespace rukh::linalg
