// One GPU's allocations.
#pragma once

#include <array>
#include <mutex>
#include <set>
#include <vector>

#include "runtime/device/device.hpp"
#include "runtime/device/nvidia/gpu.hpp"

namespace rukh::device::nvidia {

/// Small allocations, in memory that the host can use. Programs written for AMD read them from there, which a GPU with
/// a large BAR allows, and which would fault on plain device memory.
class Slab {
 public:
  static constexpr std::size_t kLargest = 4096;

  /// Null if the slab is full. It gets its memory from `source`, a chunk at a time.
  void* allocate(std::size_t bytes, const std::function<void*(std::size_t)>& source);

  /// False if the memory is not the slab's.
  bool release(void* memory, std::size_t bytes);

 private:
  static constexpr std::size_t kChunkBytes = std::size_t{16} << 20;
  static constexpr std::size_t kMostChunks = 8;
  static constexpr std::size_t kUnit = 256;

  static std::size_t units(std::size_t bytes) { return (bytes + kUnit - 1) / kUnit; }

  std::mutex mutex_;
  std::array<std::byte*, kMostChunks> chunks_{};
  std::size_t chunk_count_ = 0;
  std::size_t used_ = kChunkBytes;  ///< of the last
  std::array<std::vector<void*>, kLargest / kUnit> spare_;
};

/// The last few blocks to be freed. The driver gives its pages back as soon as they are empty, so it would map and
/// unmap them in each round of a loop that allocates and frees.
class Spares {
 public:
  static constexpr std::size_t kLargest = std::size_t{4} << 20;

  /// Null if there is none of this size.
  void* take(std::size_t bytes);

  /// Returns the block that the driver is to get instead, or null.
  void* keep(void* memory, std::size_t bytes);

  /// Null if there is none.
  void* take_any();

  std::size_t bytes();

  /// `keep` will not keep this block.
  void ban(void* memory);

 private:
  struct Block {
    void* start = nullptr;
    std::size_t bytes = 0;
  };

  /// Keeps the order of the others.
  void* take_out(Block* block);

  std::mutex mutex_;
  std::array<Block, 8> blocks_;  ///< the newest first, and the empty places last
  std::set<void*> banned_;
};

class Memory {
 public:
  Memory(Gpu& gpu, const Description& description) : gpu_(gpu), description_(description) {}

  // As in Device.
  void* allocate(Space space, std::size_t bytes);
  void release(Space space, void* memory, std::size_t bytes);
  std::size_t free_bytes();

  /// For device memory to which another process may have a handle.
  void never_reuse(void* memory) { device_spares_.ban(memory); }

 private:
  void* allocate_pinned(std::size_t bytes);
  void* allocate_on_host(std::size_t bytes);
  void* allocate_managed(std::size_t bytes, bool prefers_gpu);
  void* allocate_on_gpu(std::size_t bytes);
  void* allocate_for_both(std::size_t bytes);
  void* allocate_slab(std::size_t bytes);
  void move_to_gpu(void* memory, std::size_t bytes);
  void free_device_spares();
  void free(Space space, void* memory);

  Gpu& gpu_;
  const Description& description_;
  Slab slab_;
  Spares device_spares_;
  Spares pinned_spares_;
};

}  // namespace rukh::device::nvidia
