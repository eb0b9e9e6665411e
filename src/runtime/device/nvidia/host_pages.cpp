// The driver gives the GPU's own memory whole pages of this size, so no page holds both kinds.
#include "runtime/device/nvidia/host_pages.hpp"

#include <map>
#include <vector>

#include "runtime/device/error.hpp"

namespace rukh::device::nvidia {
namespace {

using Address = std::uintptr_t;

struct HostPages {
  std::mutex mutex;
  std::map<Address, Address> ranges;  ///< the start and end of each
  std::map<Gpu*, void*> tables;

  [[nodiscard]] bool holds(Address page) const {
    const auto after = ranges.lower_bound((page + 1) << image::kHostPageBits);
    return after != ranges.begin() && std::prev(after)->second > page << image::kHostPageBits;
  }

  /// Writes the bytes that cover a range.
  void publish(Address start, Address end, Gpu& gpu, void* table) const {
    const Address first = start >> image::kHostPageBits >> 3;
    std::vector<std::uint8_t> bytes(((end - 1) >> image::kHostPageBits >> 3) + 1 - first);
    if (first + bytes.size() > image::kHostPagesBytes) return;  // no GPU reaches so far
    for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) bytes[bit / 8] |= holds(8 * first + bit) << bit % 8;
    gpu.enter();
    store_at_once(static_cast<std::byte*>(table) + first, bytes.data(), bytes.size());
  }

  void publish(Address start, Address end) const {
    for (const auto& [gpu, table] : tables) publish(start, end, *gpu, table);
  }
};

HostPages& all() {
  static auto& pages = *new HostPages;
  return pages;
}

}  // namespace

void add_host_pages(const void* start, std::size_t bytes) {
  const std::lock_guard lock(all().mutex);
  const auto address = reinterpret_cast<Address>(start);
  all().ranges[address] = address + bytes;
  or_undo([&] { all().publish(address, address + bytes); }, [&] { all().ranges.erase(address); });
}

void remove_host_pages(const void* start) try {
  const std::lock_guard lock(all().mutex);
  if (const auto range = all().ranges.extract(reinterpret_cast<Address>(start)))
    all().publish(range.key(), range.mapped());
} catch (const Error& error) {
  if (error.status != hipErrorDeinitialized) throw;
}

void* host_pages_on(Gpu& gpu) {
  gpu.enter();
  const std::lock_guard lock(all().mutex);
  if (const auto known = all().tables.find(&gpu); known != all().tables.end()) return known->second;
  void* table = nullptr;
  check(cuMemAlloc(&table, image::kHostPagesBytes));
  check(cuMemsetD8Async(table, 0, image::kHostPagesBytes, nullptr));
  check(cuStreamSynchronize(nullptr));
  for (const auto& [start, end] : all().ranges) all().publish(start, end, gpu, table);
  return all().tables[&gpu] = table;
}

}  // namespace rukh::device::nvidia
