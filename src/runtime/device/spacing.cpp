#include "runtime/device/spacing.hpp"

#include <cstring>
#include <utility>

#include "abi/spacing.hpp"

namespace rukh::device {
namespace {

/// More than a process can address.
constexpr std::size_t kAnyBytes = (std::size_t{1} << 47) - 1;

std::uint64_t value_in(const Launch& launch, std::uint32_t number) {
  const std::uint32_t place = number >> 4;
  const std::uint32_t bytes = number & 15;
  if (bytes == 0) {
    return std::array{
        launch.block.x, launch.block.y, launch.block.z, launch.grid.x, launch.grid.y, launch.grid.z}[place - 1];
  }
  const auto read = [&](auto value) -> std::uint64_t {
    std::memcpy(&value, &launch.arguments[place], sizeof value);
    return value;
  };
  return bytes == 4 ? read(std::int32_t{}) : read(std::int64_t{});
}

}  // namespace

void AllocationMap::add(const void* start, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  bytes_[reinterpret_cast<std::uintptr_t>(start)] = bytes;
}

void AllocationMap::remove(const void* start) {
  const std::lock_guard lock(mutex_);
  bytes_.erase(reinterpret_cast<std::uintptr_t>(start));
}

AllocationMap::Extent AllocationMap::around(std::uintptr_t address) const {
  auto entry = bytes_.upper_bound(address);
  if (entry == bytes_.begin()) return {0, kAnyBytes};
  const auto [start, bytes] = *--entry;
  return address - start < bytes ? Extent{start, bytes} : Extent{0, kAnyBytes};
}

bool AllocationMap::is_apart(const image::Spacing& spacing, const Launch& launch) const {
  if (spacing.size != sizeof spacing || spacing.walk_count > image::kMostWalks) return false;
  std::array<image::Course, image::kMostWalks> courses;
  std::array<std::uintptr_t, image::kMostWalks> allocations;
  std::size_t count = 0;
  {
    const std::lock_guard lock(mutex_);
    const image::Term* terms = spacing.terms();
    for (const image::Walk& walk : spacing.walks()) {
      const std::span own(std::exchange(terms, terms + walk.term_count), walk.term_count);
      const std::uintptr_t pointer = value_in(launch, image::argument_number(walk.pointer, sizeof pointer));
      if (pointer == 0) continue;  // an array that this launch does without
      const Extent extent = around(pointer);
      if (extent.start == 0 && spacing.names_variables != 0) return false;
      image::Sums sums = image::add_up(own, [&](std::uint32_t number) { return value_in(launch, number); });
      sums[image::kOffset] = static_cast<std::int64_t>(pointer + sums[image::kOffset]);
      courses[count] = {&walk, sums, extent.bytes};
      allocations[count++] = extent.start;
    }
  }
  for (std::size_t later = 0; later < count; ++later) {
    for (std::size_t earlier = 0; earlier <= later; ++earlier) {
      const bool known = allocations[earlier] != 0 && allocations[later] != 0;
      if ((!known || allocations[earlier] == allocations[later]) &&
          image::needs_room(*courses[earlier].walk, *courses[later].walk) &&
          image::may_collide(courses[earlier], courses[later], {launch.block.x, launch.block.y, launch.block.z}))
        return false;
    }
  }
  return true;
}

}  // namespace rukh::device
