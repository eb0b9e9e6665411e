// File descriptors, and the names that /proc gives them.
#pragma once

#include <unistd.h>

#include <array>
#include <cstdlib>
#include <utility>

#include "runtime/device/error.hpp"

namespace rukh::device {

class Descriptor {
 public:
  /// Throws `otherwise` for a negative number.
  Descriptor(int number, hipError_t otherwise) : number_(number) { require(number >= 0, otherwise); }
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  [[nodiscard]] int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// This process's folder in /proc. In a PID namespace that is not always what getpid says.
inline long number_in_proc() {
  std::array<char, 24> name{};
  return readlink("/proc/self", name.data(), name.size() - 1) > 0 ? std::strtol(name.data(), nullptr, 10) : 0;
}

}  // namespace rukh::device
