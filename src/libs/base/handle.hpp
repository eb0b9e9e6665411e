// What a library's handle points to: a device, a stream and a workspace. The library adds its own modes and logs.
#pragma once

#include <functional>

#include "libs/base/arena.hpp"
#include "libs/base/entry.hpp"

struct ihipEvent_t;

namespace rukh::linalg {

class Gpu;
struct Operand;

class RUKH_LINALG_EXPORT Handle {
 public:
  /// Keeps the handle until `destroy`, and returns the name by which the program knows it.
  static void* adopt(std::unique_ptr<Handle> handle);
  static void destroy(void* name);
  /// The only place where a handle is validated.
  static Handle& resolve(void* name);

  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle();

  /// Set to the handle's stream; null on the CPU device.
  Gpu* gpu();
  /// Whether the stream is being captured, so that nothing may wait for it.
  bool capturing() const;
  void synchronize() const;
  /// Pinned memory through which results reach the host, valid until the next call.
  void* results(std::size_t bytes);

  /// Calls `work`, which serves this call, and writes the library's logs of it.
  virtual void log(const Entry& entry, std::span<const Argument> arguments, const std::function<void()>& work) = 0;
  /// Whether the operands of this routine are to be inspected for NaN, infinity and subnormal numbers.
  virtual bool inspects(const Routine& routine) const = 0;
  /// Inspects one, and waits for that. It may refuse the call. The device need not reach an operand `on_host`.
  virtual void inspect(const Call& call, const Operand& operand, bool is_input, bool on_host) = 0;

  const int ordinal;
  Arena arena;
  ihipStream_t* stream = nullptr;
  ihipEvent_t* start_event = nullptr;
  ihipEvent_t* stop_event = nullptr;
  bool scalars_on_host = true;  ///< and the results of reductions

 protected:
  /// On the current device, with an empty workspace.
  Handle();

 private:
  std::unique_ptr<Gpu> gpu_;
  Memory results_;
  std::size_t results_bytes_ = 0;
};

}  // namespace rukh::linalg
