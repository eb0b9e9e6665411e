// The one place from which tracing, logging and checking see what a program does: its allocations, its work, and every
// edge that orders that work. The core knows nothing more of those that are linked in beside it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>
#include <span>
#include <vector>

#include "abi/image.hpp"
#include "runtime/device/device.hpp"
#include "runtime/library.hpp"
#include "support/immortal.hpp"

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

  /// A launch of one of the program's own kernels has been found valid. Throwing refuses it.
  virtual void preparing(const image::Kernel&) {}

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

inline constexpr int kMostObservers = 6;
inline constinit std::array<Observer*, kMostObservers> all_observers{};
inline constinit std::atomic<std::size_t> observer_count = 0;

inline std::span<Observer* const> observers() {
  return {all_observers.data(), observer_count.load(std::memory_order_acquire)};
}

/// For good. While there is no observer, work takes a quicker path to its queue.
inline void add_observer(Observer& observer) {
  all_observers[observer_count] = &observer;
  ++observer_count;
}

template <class... Parameter>
void notify(void (Observer::*event)(Parameter...), std::type_identity_t<Parameter>... arguments) {
  for (Observer* observer : observers()) (observer->*event)(arguments...);
}

inline bool memory_is_checked() { return std::ranges::any_of(observers(), &Observer::checks_memory); }

/// Decides whether a program needs an observer, and adds it. Both calls may throw a status.
class Tool {
 public:
  virtual ~Tool() = default;

  /// The devices have been chosen, and the first HIP call has yet to do its work.
  virtual void runtime_started() = 0;

  /// A device has accepted the image, and the observers have yet to hear of it.
  virtual void loading(const image::Image&) = 0;
};

/// A tool adds itself as the core's library loads.
inline std::vector<Tool*>& tools() { return immortal<std::vector<Tool*>>(); }

}  // namespace rukh::runtime
