// MKL or OpenBLAS, loaded at run time: both export the same names, and the build needs neither.
#pragma once

#include <functional>
#include <string>

namespace rukh::bench {

class Peer {
 public:
  Peer(std::string name, const std::string& library);

  const std::string& name() const { return name_; }

  /// Null if the library has no such function.
  template <class Function>
  Function* find(const std::string& symbol) const {
    return reinterpret_cast<Function*>(address(symbol));
  }

  /// An OpenMP loop in the peer's own OpenMP runtime, within which the peer runs each call on one thread. Each thread
  /// makes one call of `range(first, end)`.
  void parallel_ranges(int count, const std::function<void(int, int)>& range) const;

 private:
  void* address(const std::string& symbol) const;

  std::string name_;
  void* library_;
};

}  // namespace rukh::bench
