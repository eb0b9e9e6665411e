#include "runtime/device/cpu/variables.hpp"

#include <cstring>
#include <span>

#include "runtime/device/error.hpp"

namespace rukh::device::cpu {
namespace {

std::uintptr_t number(const void* address) { return reinterpret_cast<std::uintptr_t>(address); }

}  // namespace

Variables::Variables(const image::Storage& storage, bool in_place) : storage_(storage) {
  if (storage.bytes == 0) return;
  auto* start = static_cast<std::byte*>(storage.start);
  if (!in_place) {
    copy_ = Pages(storage.bytes + storage.alignment + 2 * image::kStorageMarginBytes);
    require(copy_.data() != nullptr, hipErrorOutOfMemory);
    start =
        reinterpret_cast<std::byte*>(round_up(number(copy_.data()) + image::kStorageMarginBytes, storage.alignment));
    offset_ = static_cast<std::int64_t>(number(start) - number(storage.start));
  }
  if (storage.initial_bytes != 0) std::memcpy(start, storage.initial, storage.initial_bytes);
  for (const std::uint64_t place : std::span(storage.pointers, storage.pointer_count)) {
    std::uintptr_t pointer = 0;
    std::memcpy(&pointer, start + place, sizeof pointer);
    pointer += offset_;
    std::memcpy(start + place, &pointer, sizeof pointer);
  }
}

void* Variables::address(const image::Variable& variable) const {
  const bool per_device = number(variable.address) - number(storage_.start) < storage_.bytes;
  return reinterpret_cast<void*>(number(variable.address) + (per_device ? offset_ : 0));
}

}  // namespace rukh::device::cpu
