// Reusing and releasing a pool's blocks.
#include "runtime/core/pool.hpp"

#include <algorithm>
#include <utility>

#include "runtime/core/memory.hpp"
#include "runtime/core/observer.hpp"

namespace rukh::runtime {
namespace {

struct DevicePools {
  std::mutex mutex;
  std::mutex making;
  std::atomic<hipMemPool_t> standard = nullptr;
  std::atomic<hipMemPool_t> current = nullptr;
  std::vector<std::weak_ptr<Pool>> all;  ///< destroyed ones too, while they have allocations
};

DevicePools& pools_of(const Device& device) { return per_device<DevicePools>(device); }

/// Blocks in all pools. While there are none, a wait has nothing to trim.
std::atomic<std::size_t> spare_blocks = 0;

/// And perhaps some without.
std::vector<std::shared_ptr<Pool>> pools_with_spares(const Device& device) {
  std::vector<std::shared_ptr<Pool>> alive;
  if (spare_blocks == 0) return alive;
  DevicePools& pools = pools_of(device);
  const std::lock_guard lock(pools.mutex);
  alive.reserve(pools.all.size());
  for (const auto& known : pools.all) {
    if (auto pool = known.lock()) alive.push_back(std::move(pool));
  }
  return alive;
}

}  // namespace

void Gauge::add(std::uint64_t bytes) {
  const std::uint64_t now = current += bytes;
  for (std::uint64_t seen = highest; seen < now && !highest.compare_exchange_weak(seen, now);) continue;
}

hipMemPool_t Pool::create(Device& device, const hipMemPoolProps& properties) {
  auto pool = std::make_shared<Pool>(device, properties);
  DevicePools& pools = pools_of(device);
  const std::lock_guard lock(pools.mutex);
  std::erase_if(pools.all, [](const auto& known) { return known.expired(); });
  pools.all.push_back(pool);
  return Pools::add(std::move(pool));
}

hipMemPool_t Pool::create(Device& device, hipMemAllocationHandleType handle_types) {
  const hipMemLocation location{hipMemLocationTypeDevice, device.ordinal()};
  return create(device, {hipMemAllocationTypePinned, handle_types, location, nullptr, 0, {}});
}

hipMemPool_t Pool::default_of(Device& device) {
  DevicePools& pools = pools_of(device);
  if (pools.standard) return pools.standard;
  const std::lock_guard lock(pools.making);
  if (!pools.standard) pools.standard = create(device, hipMemHandleTypeNone);
  return pools.standard;
}

hipMemPool_t Pool::current_of(Device& device) {
  hipMemPool_t chosen = pools_of(device).current;
  return chosen && Pools::find(chosen) ? chosen : default_of(device);
}

void Pool::make_current(hipMemPool_t pool) {
  pools_of(Pools::get(pool, hipErrorInvalidValue)->device()).current = pool;
}

void Pool::trim_all(Device& device, bool empty) {
  for (const auto& pool : pools_with_spares(device)) pool->trim(empty ? 0 : pool->threshold.load());
}

std::size_t Pool::spare_bytes(const Device& device) {
  std::size_t bytes = 0;
  for (const auto& pool : pools_with_spares(device)) {
    const std::lock_guard lock(pool->mutex_);
    for (const auto& entry : pool->spare_) bytes += entry.first;
  }
  return bytes;
}

Pool::~Pool() {
  guard([&] {
    for (const auto& entry : spare_) {
      if (entry.second.unused_after) entry.second.unused_after->wait();
    }
    trim(0);
  });
}

bool Pool::may_serve(const Block& block, Stream& stream) const {
  return block.freed.stream == stream.id() || (reuse_following_events && stream.follows(block.freed)) ||
         (reuse_opportunistic && block.unused());
}

/// One that is at most an eighth too large, if there is any.
Pool::Spares::node_type Pool::take_spare(std::size_t bytes, Stream& stream, bool short_of_memory) {
  if (memory_is_checked()) return {};
  const std::lock_guard lock(mutex_);
  for (auto spare = spare_.lower_bound(bytes); spare != spare_.end() && spare->first - bytes <= bytes / 8; ++spare) {
    if (!may_serve(spare->second, stream)) {
      if (!short_of_memory || !reuse_with_new_dependencies) continue;
      if (spare->second.unused_after) stream.follow(*spare->second.unused_after);
    }
    --spare_blocks;
    return spare_.extract(spare);
  }
  return {};
}

Pool::Spares::node_type Pool::take_new(std::size_t bytes) {
  if (const std::size_t most = properties_.maxSize) {
    trim(most - bytes);
    require(usage.reserved.current <= most - bytes, hipErrorOutOfMemory);
  }
  Spares fresh{{bytes, {}}};
  fresh.begin()->second.start = device_.backend().allocate(device::Space::device, bytes);
  usage.reserved.add(bytes);
  return fresh.extract(fresh.begin());
}

Pool::Spares::node_type Pool::take(std::size_t bytes, Stream& stream) {
  // NVIDIA's small allocations lie in managed memory, which cannot be exported.
  if (exportable()) bytes = std::max(bytes, 8192UL);
  Spares::node_type taken = take_spare(bytes, stream, false);
  if (taken) return taken;
  const std::size_t most = properties_.maxSize;
  require(most == 0 || (bytes <= most && usage.used.current <= most - bytes), hipErrorOutOfMemory);
  bool short_of_memory = false;
  const auto attempt = [&] {
    if (std::exchange(short_of_memory, true)) taken = take_spare(bytes, stream, true);
    if (!taken) taken = take_new(bytes);
  };
  with_room(device_, bytes, std::cref(attempt));
  return taken;
}

void* Pool::allocate(std::size_t bytes, Stream& stream) {
  Spares::node_type taken = take(bytes, stream);
  const auto put_back = [&] {
    const std::lock_guard lock(mutex_);
    spare_.insert(std::move(taken));
    ++spare_blocks;
  };
  or_undo([&] { lend(taken.mapped().start, taken.key(), bytes); }, put_back);
  return taken.mapped().start;
}

void Pool::lend(void* start, std::size_t size, std::size_t bytes) {
  Allocation allocation{Allocation::Kind::device, &device_, static_cast<std::byte*>(start), bytes};
  allocation.exportable_bytes = exportable() ? size : 0;
  allocation.release = [pool = shared_from_this(), start, size] {
    pool->keep(size, {start, {}, nullptr});
    guard([&] { pool->trim(pool->threshold); });  // the block is back, so the call must not fail
  };
  allocation.release_after = [pool = shared_from_this(), start, size](Stream& last_user) {
    std::shared_ptr<device::Marker> marker = last_user.mark(false);
    pool->keep(size, {start, last_user.count_free(), std::move(marker)});
  };
  track(std::move(allocation));
  usage.used.add(size);
}

void Pool::keep(std::size_t bytes, Block block) {
  const std::lock_guard lock(mutex_);
  spare_.emplace(bytes, std::move(block));
  usage.used.subtract(bytes);
  ++spare_blocks;
}

void Pool::trim(std::size_t keep_bytes) {
  Spares unused;
  std::unique_lock lock(mutex_);
  for (auto spare = spare_.begin(); spare != spare_.end() && usage.reserved.current > keep_bytes;) {
    if (!spare->second.unused()) {
      ++spare;
      continue;
    }
    usage.reserved.subtract(spare->first);
    unused.insert(spare_.extract(spare++));
    --spare_blocks;
  }
  lock.unlock();
  for (const auto& entry : unused) {
    guard([&] { device_.backend().release(device::Space::device, entry.second.start, entry.first); });
  }
}

void Pool::share_with(Device& user) {
  if (&user == &device_) return;
  const hipError_t status = guard([&] { user.reach(device_, true); });
  require(status == hipSuccess || status == hipErrorPeerAccessAlreadyEnabled, status);
  shared_with_ |= std::uint64_t{1} << user.ordinal();
}

bool Pool::is_shared_with(const Device& user) const { return &user == &device_ || shared_with_ >> user.ordinal() & 1; }

Device& device_at(const hipMemLocation& location) {
  require(location.type == hipMemLocationTypeDevice && location.id >= 0 && location.id < std::ssize(devices()));
  return device_at(location.id);
}

}  // namespace rukh::runtime
