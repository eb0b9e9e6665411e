// The heap behind malloc in kernels. The host keeps its books, and adds a chunk of the GPU's memory when it is full.
#pragma once

#include <map>
#include <mutex>
#include <set>
#include <unordered_map>
#include <vector>

#include "runtime/device/nvidia/driver.hpp"

namespace rukh::device::nvidia {

class Heap {
 public:
  explicit Heap(CUdevice device) : device_(device) {}

  /// Null if the GPU is full. It needs no context, and so is not held up by a call that waits for the asking kernel.
  void* allocate(std::size_t bytes);

  /// False if `allocate` did not give this address.
  bool release(void* memory);

  /// Gives the empty chunks back to the driver.
  void trim();

 private:
  using Ranges = std::map<std::byte*, std::size_t>;

  struct Block {
    std::size_t bytes;
    bool is_spare = false;
  };

  void* carve(std::size_t bytes);
  void merge_spares();
  void merge(std::byte* start, std::byte* end);
  bool grow(std::size_t bytes);
  void add_gap(std::byte* start, std::size_t bytes);
  void remove_gap(Ranges::iterator gap);

  CUdevice device_;
  std::mutex mutex_;
  Ranges chunks_;
  std::size_t total_bytes_ = 0;
  Ranges gaps_;  ///< none spans two chunks
  std::set<std::pair<std::size_t, std::byte*>> gaps_by_size_;
  std::unordered_map<void*, Block> blocks_;
  /// Freed blocks by their size. Threads mostly ask for the same sizes again, so they become gaps only when none fits.
  std::unordered_map<std::size_t, std::vector<void*>> spares_;
};

}  // namespace rukh::device::nvidia
