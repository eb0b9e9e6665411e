// Lays buffers out in a handle's workspace. The size query runs a routine's layout code on a Workspace without
// memory and reads `used`; the call runs the same code on the real one.
#pragma once

#include <algorithm>
#include <cstddef>

#include "libs/base/scalar.hpp"

namespace rukh::linalg {

class Workspace {
 public:
  static constexpr std::size_t kAlignment = 64;

  /// Only measures: every buffer is null.
  Workspace() = default;
  /// Device memory of unknown content. It is 64-byte aligned unless the user supplied it, and then at least 16.
  Workspace(void* memory, std::size_t size) : memory_(static_cast<std::byte*>(memory)), size_(size) {}

  template <class T>
  T* take(Index count) {
    std::byte* buffer = memory_ ? memory_ + used_ : nullptr;
    used_ += round_up(count * sizeof(T), kAlignment);
    return reinterpret_cast<T*>(buffer);
  }

  /// A part for a callee to lay out in its own way.
  Workspace take_part(std::size_t bytes) { return {take<std::byte>(bytes), bytes}; }

  std::size_t used() const { return used_; }
  std::size_t left() const { return size_ - std::min(size_, used_); }

 private:
  std::byte* memory_ = nullptr;
  std::size_t size_ = 0;
  std::size_t used_ = 0;
};

}  // namespace rukh::linalg
