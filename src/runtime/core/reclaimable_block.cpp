#include "runtime/core/reclaimable_block.hpp"

#include "runtime/core/memory.hpp"

namespace rukh::runtime {

/// A device's blocks that could be vacated. The mutex also guards their states.
struct ReclaimableBlock::Resting {
  std::mutex mutex;
  std::list<ReclaimableBlock*> blocks;
};

Usage& ReclaimableBlock::usage(const Device& device) { return per_device<Usage>(device); }

std::size_t ReclaimableBlock::trim(const Device& device) {
  auto& resting = per_device<Resting>(device);
  const std::lock_guard lock(resting.mutex);
  std::size_t coming = 0;
  for (auto next = resting.blocks.begin(); next != resting.blocks.end();) {
    ReclaimableBlock& block = **next++;
    if (block.unused_after_ && !block.unused_after_->reached()) {
      coming += block.capacity_;
      continue;
    }
    block.pager_->vacate(block.start_, block.capacity_);
    block.vacant_ = true;
    block.reserved_.subtract(block.capacity_);
    block.own_entry_.splice(block.own_entry_.end(), resting.blocks, block.entry_);
  }
  return coming;
}

ReclaimableBlock::ReclaimableBlock(Device& device, std::size_t least, std::size_t wanted)
    : device_(device), resting_(per_device<Resting>(device)) {
  if (wanted > least) guard([&] { start_ = device.backend().allocate(device::Space::device, capacity_ = wanted); });
  if (!start_) start_ = allocate_untracked(device, device::Space::device, capacity_ = least);
  reserved_.add(capacity_);
  rest(nullptr);
}

ReclaimableBlock::~ReclaimableBlock() {
  untrack(start_);
  wake();
  guard([&] {
    if (vacant_) return pager_->release_vacant(start_, capacity_);
    reserved_.subtract(capacity_);
    device_.backend().release(device::Space::device, start_, capacity_);
  });
}

void ReclaimableBlock::occupy() {
  wake();
  if (!vacant_) return;
  const auto attempt = [&] { pager_->occupy(capacity_); };
  with_room(device_, capacity_, std::cref(attempt));
  vacant_ = false;
  reserved_.add(capacity_);
}

void ReclaimableBlock::rest(std::shared_ptr<device::Marker> marker) {
  const std::lock_guard lock(resting_.mutex);
  unused_after_ = std::move(marker);
  if (pager_ && !vacant_) resting_.blocks.splice(resting_.blocks.end(), own_entry_);
}

void ReclaimableBlock::wake() {
  const std::lock_guard lock(resting_.mutex);
  if (own_entry_.empty()) own_entry_.splice(own_entry_.end(), resting_.blocks, entry_);
}

}  // namespace rukh::runtime
