// Device memory whose address is fixed long before it is used, as a graph's is. On a device that has a Pager, a block
// that rests can give up all but its addresses when memory is short.
#pragma once

#include <list>

#include "runtime/core/pool.hpp"

namespace rukh::runtime {

/// Whoever queues work on it holds it until that work is complete.
class ReclaimableBlock {
 public:
  /// What all of a device's blocks hold. Their owners count what is used.
  static Usage& usage(const Device& device);

  /// Vacates the blocks that nothing uses. Returns the bytes of those that wait for a stream to reach their free.
  static std::size_t trim(const Device& device);

  /// It gets `wanted` bytes if there is room for them now, and otherwise `least`. It starts at rest.
  ReclaimableBlock(Device& device, std::size_t least, std::size_t wanted);
  ReclaimableBlock(const ReclaimableBlock&) = delete;
  ReclaimableBlock& operator=(const ReclaimableBlock&) = delete;
  ~ReclaimableBlock();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] void* start() const { return start_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }
  [[nodiscard]] bool can_be_vacated() const { return pager_ != nullptr; }

  /// Keeps `trim` away, and gets the memory back if it has been vacated.
  void occupy();

  /// Lets `trim` vacate it, once the marker is reached, if there is one.
  void rest(std::shared_ptr<device::Marker> marker);

  /// The same with the last marker, after an `occupy` that led to no use.
  void rest_again() { rest(unused_after_); }

 private:
  struct Resting;

  void wake();

  Device& device_;
  device::Pager* const pager_ = device_.backend().pager();
  Gauge& reserved_ = usage(device_).reserved;
  Resting& resting_;
  std::list<ReclaimableBlock*> own_entry_{this};  ///< moves to the resting blocks and back, which cannot fail
  const std::list<ReclaimableBlock*>::iterator entry_ = own_entry_.begin();
  std::shared_ptr<device::Marker> unused_after_;
  bool vacant_ = false;
  void* start_ = nullptr;
  std::size_t capacity_ = 0;
};

}  // namespace rukh::runtime
