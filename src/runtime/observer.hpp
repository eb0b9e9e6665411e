// The one place from which a tool, such as a race checker or a tracer, sees what a program does: its allocations, its
// work, and every edge that orders that work. Exported under RUKH_PRIVATE, like library.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "device/work.hpp"
#include "runtime/library.hpp"

namespace rukh::runtime {

/// Called on the program's thread, inside the HIP call, and so from many threads at once.
class Observer {
 public:
  using StreamId = std::uint64_t;  ///< never reused
  using MarkerId = const void*;    ///< means what the latest `marked` with this value said

  virtual ~Observer() = default;

  virtual void allocated(const void* /*start*/, std::size_t /*bytes*/) {}
  virtual void freed(const void* /*start*/) {}

  virtual void submitted(StreamId, const device::Work&) {}
  virtual void library_call(StreamId, const char* /*routine*/, std::span<const library::Operand>) {}

  /// From hipProfilerStart and hipProfilerStop.
  virtual void profiling(bool /*on*/) {}

  // Edges, the null stream's implicit ones included.
  virtual void marked(StreamId, MarkerId) {}
  virtual void followed(StreamId, MarkerId) {}

  // The calling host thread has seen work complete, by a wait or by a query.
  virtual void saw_marker(MarkerId) {}
  virtual void saw_stream(StreamId) {}
  virtual void saw_device(int /*ordinal*/) {}
};

/// Null for none. Change it only while no other thread is in a HIP call.
[[gnu::visibility("default")]] void set_observer(Observer* observer);

/// For the runtime itself.
inline Observer* observer = nullptr;

}  // namespace rukh::runtime
