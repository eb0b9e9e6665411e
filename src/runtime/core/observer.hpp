// The one place from which the checker, the tracer and the log see what a program does: its allocations, its work,
// and every edge that orders that work.
#pragma once

#include <array>
#include <atomic>
#include <functional>
#include <span>

#include "abi/image.hpp"
#include "runtime/device/device.hpp"
#include "runtime/library.hpp"

namespace rukh::runtime {

struct Allocation;
class Stream;

/// Called on the program's thread, inside the HIP call, and so from many threads at once.
class Observer {
 public:
  using MarkerId = const void*;  ///< means what the latest `marked` with this value said
  using AfterSubmit = std::function<void()>;

  virtual ~Observer() = default;

  virtual void allocated(const Allocation&) {}
  /// In that stream's order, or with none at once.
  virtual void freed(const Allocation&, Stream*) {}
  /// If so, pools do not hand out memory again, and libraries announce their operands.
  [[nodiscard]] virtual bool checks_memory() const { return false; }

  /// Once for each device.
  virtual void loaded(const image::Image&, device::Module&) {}
  virtual void unloaded(const image::Image&, device::Module&) {}

  /// Just before the work is queued; the result, if there is one, is called just after. Both may use the stream's
  /// queue, and no other work comes between them.
  virtual AfterSubmit submitting(Stream&, device::Work&) { return nullptr; }
  virtual void library_call(Stream&, const char* /*routine*/, std::span<const library::Operand>) {}

  /// From hipProfilerStart and hipProfilerStop.
  virtual void profiling(bool /*on*/) {}

  // Edges, the null stream's implicit ones included.
  virtual void marked(Stream&, MarkerId) {}
  virtual void followed(Stream&, MarkerId) {}

  // The calling host thread has seen work complete, by a wait or by a query.
  virtual void saw_marker(MarkerId) {}
  virtual void saw_stream(Stream&) {}
  virtual void saw_device(int /*ordinal*/) {}

  /// After the program's own destructors.
  virtual void exiting() {}
};

inline constexpr int kMostObservers = 5;
inline constinit std::array<Observer*, kMostObservers> all_observers{};
inline constinit std::atomic<std::size_t> observer_count = 0;

inline std::span<Observer* const> observers() {
  return {all_observers.data(), observer_count.load(std::memory_order_acquire)};
}

/// For good. The checker may come late, and the others come with the runtime's start.
inline void add_observer(Observer& observer) {
  all_observers[observer_count] = &observer;
  ++observer_count;
}

template <class... Parameter>
void notify(void (Observer::*event)(Parameter...), std::type_identity_t<Parameter>... arguments) {
  for (Observer* observer : observers()) (observer->*event)(arguments...);
}

}  // namespace rukh::runtime
