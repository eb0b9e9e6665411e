// The memory that kernels may touch, and what the checker knows of each part of it.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

#include "runtime/check/findings.hpp"

namespace rukh::check {

enum class Space { device, pinned, managed, registered, variable, heap, shared, local };

/// An allocation or a variable. Its planes are null where nothing is tracked.
struct Object {
  static constexpr std::size_t kCellsPerWord = 3;

  std::byte* start = nullptr;
  std::size_t open_bytes = 0;  ///< `bytes` until it is freed, and then 0
  std::size_t bytes = 0;
  std::byte* shadow = nullptr;                        ///< a bit for each bit; see unwritten.hpp
  image::Origin* origins = nullptr;                   ///< one for each word of four bytes
  std::array<std::uint64_t*, kCellsPerWord> cells{};  ///< likewise; see races.hpp
  Space space = Space::local;
  bool holds_origins = false;
  bool borders_host = false;  ///< the host's ordinary memory may lie right beside it
  const Place* created = nullptr;
  const Place* freed_at = nullptr;

  [[nodiscard]] std::size_t offset_of(const void* address) const {
    return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start);
  }
  [[nodiscard]] bool admits(const void* address, std::size_t count) {
    const std::size_t open = std::atomic_ref(open_bytes).load(std::memory_order_relaxed);
    return offset_of(address) < open && count <= open - offset_of(address);
  }
  [[nodiscard]] bool on_host() const {
    return space == Space::pinned || space == Space::managed || space == Space::registered;
  }
  [[nodiscard]] std::size_t words() const { return (bytes + 3) / 4; }

  /// How far the address lies outside it.
  [[nodiscard]] std::size_t distance(const void* address) const;

  /// Such as "the __shared__ variable 'tile'".
  [[nodiscard]] std::string name() const;

  /// Says where it was allocated or declared, and where it was freed.
  void add_history(std::vector<Note>& notes) const;
};

/// An object with the planes that the settings call for.
class Region : public Object {
 public:
  Region(void* start, std::size_t bytes, Space space, const Place& created);

  /// A copy without planes, to keep once it is freed.
  Region(const Region& region, const Place& freed_at);

  bool may_leak = false;

 private:
  std::shared_ptr<void> planes_;
};

using RegionRef = std::shared_ptr<Region>;

/// The regions that outlive launches. The latest of those that were freed stay known.
namespace regions {

void add(RegionRef region);

/// The one that the address is in, or else the nearest.
RegionRef nearest(const void* address);
RegionRef starting_at(const void* start);

/// With no place, it is forgotten: its addresses are the program's to use again.
void retire(const RegionRef& region, const Place* freed);

void for_each_live(const std::function<void(Region&)>& visit);

}  // namespace regions
}  // namespace rukh::check
