// Finds whether a launch is apart, in the sense of abi/spacing.hpp.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>

#include "abi/image.hpp"
#include "runtime/device/work.hpp"

namespace rukh::device {

/// The allocations that kernels can reach. A pointer that lies in one never leads out of it.
class AllocationMap {
 public:
  void add(const void* start, std::size_t bytes);
  void remove(const void* start);

  /// Two pointers into different allocations are apart. For any others it compares the addresses of the accesses.
  [[nodiscard]] bool is_apart(const image::Spacing& spacing, const Launch& launch) const;

 private:
  struct Extent {
    std::uintptr_t start;  ///< 0 if it is not known
    std::size_t bytes;
  };

  [[nodiscard]] Extent around(std::uintptr_t address) const;

  mutable std::mutex mutex_;
  std::map<std::uintptr_t, std::size_t> bytes_;
};

}  // namespace rukh::device
