// Temporary buffers for packing, from a stack of 32 MiB that each thread reserves on first use.
#pragma once

#include <cstddef>

#include "libs/base/scalar.hpp"

namespace rukh::linalg::cpu {

/// Owns what it has taken until it goes out of scope. Only a thread's innermost Scratch may take more.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { stack_.used = base_; }

  /// Uninitialised, and aligned to a cache line.
  template <class T>
  T* take(Index count) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

 private:
  struct Stack {
    ~Stack();
    std::byte* memory = nullptr;
    std::size_t used = 0;
  };
  static Stack& this_threads_stack();
  void* take_bytes(std::size_t bytes);

  Stack& stack_;
  std::size_t base_;
};

}  // namespace rukh::linalg::cpu
