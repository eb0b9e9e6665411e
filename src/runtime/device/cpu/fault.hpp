// Says which kernel, block and thread made an access that the operating system refused.
#pragma once

#include <atomic>
#include <csetjmp>
#include <functional>
#include <string>
#include <utility>

namespace rukh::device::cpu {

/// A thread of the CPU, while it runs blocks.
class FaultSource {
 public:
  /// Such as "kernel k, block (1, 0, 0), thread (5, 0, 0)".
  [[nodiscard]] virtual std::string whereabouts() const = 0;

  static inline thread_local constinit const FaultSource* current = nullptr;

  /// Where the thread goes if the process survives a fault. Null while what it runs cannot be left at just any point.
  sigjmp_buf* way_out = nullptr;

 protected:
  ~FaultSource() = default;
};

/// Makes the thread's faults those of a library call, while it lives.
class InLibrary final : FaultSource {
 public:
  InLibrary() : outer_(std::exchange(current, static_cast<const FaultSource*>(this))) {}
  InLibrary(const InLibrary&) = delete;
  InLibrary& operator=(const InLibrary&) = delete;
  ~InLibrary() { current = outer_; }

 private:
  [[nodiscard]] std::string whereabouts() const override { return "a call of rocBLAS or rocSOLVER"; }

  const FaultSource* outer_;
};

/// Called, if it is set, when a fault is about to end the process.
inline constinit std::atomic<void (*)()> before_fatal_fault = nullptr;

/// From the first call on. A handler that the program already has still gets every signal.
void watch_for_faults();

/// Runs `replace`, which puts other writable pages in the place of these. Any thread that writes to them meanwhile is
/// held at its fault, and then writes to the new ones.
void holding_writers(void* pages, std::size_t bytes, const std::function<void()>& replace);

}  // namespace rukh::device::cpu
