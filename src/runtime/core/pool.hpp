// Memory pools: allocation in stream order.
//
// Memory is allocated during the call, and a free only notes the point in its stream after which the block is unused.
// The block can then serve the same stream at once, another that waits for a later event of that stream, and any other
// when that point has been reached. When memory is short, a stream is made to wait for that point. Unused blocks above
// the pool's threshold go back to the device when the program next waits.
#pragma once

#include <hip/api/pool.h>

#include <atomic>
#include <map>
#include <mutex>

#include "runtime/core/stream.hpp"

namespace rukh::runtime {

/// A number of bytes, and the most that it has been.
struct Gauge {
  void add(std::uint64_t bytes);
  void subtract(std::uint64_t bytes) { current -= bytes; }

  std::atomic<std::uint64_t> current = 0;
  std::atomic<std::uint64_t> highest = 0;
};

struct Usage {
  Gauge used;
  Gauge reserved;
};

class Pool : public std::enable_shared_from_this<Pool> {
 public:
  static hipMemPool_t create(Device& device, const hipMemPoolProps& properties);
  static hipMemPool_t create(Device& device, hipMemAllocationHandleType handle_types);
  static hipMemPool_t default_of(Device& device);

  /// The pool of hipMallocAsync.
  static hipMemPool_t current_of(Device& device);
  static void make_current(hipMemPool_t pool);

  /// Brings the device's pools down to their thresholds, or empties them, as far as their blocks are unused.
  static void trim_all(Device& device, bool empty = false);

  /// What the device's pools hold beyond what is in use.
  static std::size_t spare_bytes(const Device& device);

  Pool(Device& device, const hipMemPoolProps& properties) : device_(device), properties_(properties) {}
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;
  ~Pool();

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const hipMemPoolProps& properties() const { return properties_; }
  [[nodiscard]] bool exportable() const { return properties_.handleTypes != hipMemHandleTypeNone; }

  void* allocate(std::size_t bytes, Stream& stream);
  void trim(std::size_t keep_bytes);

  /// Lets another device's kernels use the pool's memory. Its own device's always may.
  void share_with(Device& user);
  [[nodiscard]] bool is_shared_with(const Device& user) const;

  Usage usage;
  std::atomic<std::uint64_t> threshold = 0;
  std::atomic<bool> reuse_opportunistic = true;
  std::atomic<bool> reuse_following_events = true;
  std::atomic<bool> reuse_with_new_dependencies = true;

 private:
  struct Block {
    void* start;
    FreePoint freed;
    std::shared_ptr<device::Marker> unused_after;  ///< null if it is unused already

    [[nodiscard]] bool unused() const { return !unused_after || unused_after->reached(); }
  };

  using Spares = std::multimap<std::size_t, Block>;  ///< by size

  bool may_serve(const Block& block, Stream& stream) const;
  Spares::node_type take_spare(std::size_t bytes, Stream& stream, bool short_of_memory);
  Spares::node_type take_new(std::size_t bytes);
  Spares::node_type take(std::size_t bytes, Stream& stream);
  /// Gives the program `bytes` of a block of `size`.
  void lend(void* start, std::size_t size, std::size_t bytes);
  void keep(std::size_t bytes, Block block);

  Device& device_;
  const hipMemPoolProps properties_;
  std::mutex mutex_;
  Spares spare_;
  std::atomic<std::uint64_t> shared_with_ = 0;  ///< a bit for each other device that has been given access
};

using Pools = Handles<hipMemPool_t, Pool>;

/// hipErrorInvalidValue unless it names a device.
Device& device_at(const hipMemLocation& location);

}  // namespace rukh::runtime
