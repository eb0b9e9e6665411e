// The kinds of work that a queue runs. They are plain values that the runtime has already checked, so a graph can keep
// them and submit them again.
#pragma once

#include <hip/api/base.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <variant>

namespace rukh::device {

class Function;
class Inspector;

struct Launch {
  Function* function;
  dim3 grid;
  dim3 block;
  std::uint32_t shared_bytes;
  std::uint32_t stack_limit;
  bool cooperative;
  std::span<const std::byte> arguments;  ///< packed; the queue has its own copy once `submit` returns

  // The CPU only.
  void* multi_grid = nullptr;  ///< for a launch on several devices

  Inspector* inspector = nullptr;  ///< for a kernel that was built with --rukh-check

  // NVIDIA only, for hand-built PTX.
  std::uint32_t cluster = 1;   ///< blocks in a cluster, along x
  bool overlap = false;        ///< it may start before the kernel ahead of it ends, and waits for that itself
  bool one_parameter = false;  ///< the arguments are one value, which the driver places as its alignment demands
};

/// The size of a box of bytes: `depth` slices of `height` rows of `width` bytes. No side is 0.
struct Box {
  std::size_t width;
  std::size_t height = 1;
  std::size_t depth = 1;

  [[nodiscard]] std::size_t rows() const { return height * depth; }
};

/// Where a box lies. `slice` is a multiple of `pitch`.
struct Pitched {
  std::byte* start;
  std::size_t pitch = 0;
  std::size_t slice = 0;
  bool ordinary = false;  ///< the program's own memory, which is not pinned

  [[nodiscard]] std::byte* row(const Box& box, std::size_t index) const {
    return start + index / box.height * slice + index % box.height * pitch;
  }

  /// Whether the box's rows follow one another with no gaps.
  [[nodiscard]] bool dense(const Box& box) const {
    return (box.height == 1 || pitch == box.width) && (box.depth == 1 || slice == box.width * box.height);
  }
};

struct Copy {
  Pitched dst;
  Pitched src;
  Box box;
};

struct Fill {
  Pitched dst;
  Box box;
  std::uint32_t value;
  std::uint32_t element_bytes;  ///< 1, 2 or 4; it divides the box's width
};

/// A user's host function. It may block for any time, and holds up its queue alone.
struct Callback {
  std::function<void()> run;
};

/// A library's computation, for the CPU device only.
struct Task {
  std::function<void()> run;
  bool brief = false;        ///< it takes microseconds, so the thread that finds the queue empty may as well run it
  bool bookkeeping = false;  ///< an observer's, and none of the program's work
};

struct WriteValue {
  void* address;
  std::uint64_t value;
  std::uint32_t bytes;  ///< 4 or 8
};

/// Holds the queue until the word at `address` meets the condition.
struct WaitValue {
  enum Condition : std::uint32_t { kAtLeast, kEqual, kAnyBit, kAnyBitClear };  // as hipStreamWaitValueGte to ...Nor

  void* address;
  std::uint64_t value;
  std::uint64_t mask;
  std::uint32_t bytes;  ///< 4 or 8
  Condition condition;
  bool counts_up = false;  ///< the word and the value are far below their type's greatest
};

using Work = std::variant<Launch, Copy, Fill, Callback, Task, WriteValue, WaitValue>;

}  // namespace rukh::device
