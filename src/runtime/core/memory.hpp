// Every range of addresses that the runtime knows, and the rules for making and freeing them.
#pragma once

#include <hip/driver_types.h>

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/core/runtime.hpp"

namespace rukh::runtime {

class Stream;

struct Allocation {
  enum class Kind {
    device,
    pinned,
    managed,
    registered,  ///< the program's own memory
    internal,    ///< device memory that belongs to an array, a variable or a reservation
    imported,    ///< another process's device memory
  };

  Kind kind;
  Device* device;
  std::byte* start;
  std::size_t bytes;
  unsigned flags = 0;  ///< as the program gave them

  /// Gives the memory back. If there is none, the program cannot free this allocation.
  std::function<void()> release = nullptr;

  /// For memory that can be given back in stream order, with no wait.
  std::function<void(Stream&)> release_after = nullptr;

  std::weak_ptr<void> graph_memory{};  ///< if a graph's node owns it
  std::uint32_t id = 0;
  bool readable = true;
  bool writable = true;
  std::size_t exportable_bytes = 0;  ///< the size of its block, if it is from a pool that other processes may share
  int opens = 1;                     ///< of an IPC handle, less its closes
  bool synchronous = false;          ///< HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS

  [[nodiscard]] bool on_host() const {
    return kind == Kind::pinned || kind == Kind::managed || kind == Kind::registered;
  }
  [[nodiscard]] std::size_t bytes_from(const void* pointer) const {
    return start + bytes - static_cast<const std::byte*>(pointer);
  }
};

using AllocationRef = std::shared_ptr<Allocation>;

/// The allocation that holds the address, or null.
AllocationRef find_allocation(const void* pointer);

/// The allocation that holds all of the range; hipErrorInvalidValue if there is none.
AllocationRef require_range(const void* pointer, std::size_t bytes);

std::vector<AllocationRef> all_allocations();

/// Whether the address was in one of the last allocations to be freed.
bool recently_freed(const void* pointer);

/// Makes a range known, and forgets one. Neither waits nor touches the memory.
void track(Allocation allocation);
void untrack(const void* start);

/// Calls `attempt`, which needs `bytes` of the device's memory. While that fails for want of memory, pools and graphs
/// give up their spare blocks, and it waits for the frees that streams have yet to reach, if those would be enough.
void with_room(Device& device, std::size_t bytes, const std::function<void()>& attempt);

void* allocate_untracked(Device& device, device::Space space, std::size_t bytes);

/// Null for 0 bytes.
void* allocate(Device& device, device::Space space, std::size_t bytes, unsigned flags = 0);

/// On the current device, with rows that start at multiples of kPitchAlignment.
hipPitchedPtr allocate_pitched(hipExtent extent);

/// Frees an allocation of any family, once the work that might use it is complete.
void free_allocation(void* pointer);

/// Frees after the stream's work. That takes a wait unless the memory is a pool's or a graph's.
void free_in_order(void* pointer, Stream& stream);

/// The device is idle.
void free_all(Device& device);

void register_host_memory(void* pointer, std::size_t bytes, unsigned flags);
void unregister_host_memory(void* pointer);

// Copies between the host and device memory that no kernel is using, in no stream of the program's.
void write_at_once(Device& device, void* dst, const void* src, std::size_t bytes);
void read_at_once(Device& device, void* dst, const void* src, std::size_t bytes);

/// a * b and a + b, which throw `overflow` if they do.
std::size_t multiply(std::size_t a, std::size_t b, hipError_t overflow = hipErrorInvalidValue);
std::size_t add(std::size_t a, std::size_t b, hipError_t overflow = hipErrorInvalidValue);

inline constexpr std::size_t kPitchAlignment = 256;

}  // namespace rukh::runtime
