#include "runtime/check/object.hpp"

#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "runtime/check/text.hpp"
#include "runtime/device/cpu/memory.hpp"
#include "runtime/device/pages.hpp"
#include "support/immortal.hpp"

namespace rukh::check {
namespace {

/// Only the pages that are written cost memory.
std::shared_ptr<void> zeros(std::size_t bytes) {
  constexpr std::size_t kWorthMapping = 1 << 20;
  constexpr std::size_t kWorthHugePages = 32 << 20;
  if (bytes < kWorthMapping) return {std::calloc(1, bytes), std::free};
  const auto pages = std::make_shared<device::Pages>(bytes);
  if (bytes >= kWorthHugePages) madvise(pages->data(), pages->size(), MADV_HUGEPAGE);
  return {pages, pages->data()};
}

struct Regions {
  std::shared_mutex mutex;
  std::map<const void*, RegionRef> by_start;
  std::deque<RegionRef> freed;

  void erase(const Region& region) {
    const auto found = by_start.find(region.start);
    if (found != by_start.end() && found->second.get() == &region) by_start.erase(found);
  }
};

Regions& all() { return immortal<Regions>(); }

}  // namespace

std::size_t Object::distance(const void* address) const {
  const std::size_t offset = offset_of(address);
  return offset < bytes ? 0 : address < start ? -offset : offset - bytes + 1;
}

std::string Object::name() const {
  constexpr const char* kNames[] = {"device memory",   "pinned memory",      "managed memory",      "registered memory",
                                    "device variable", "memory from malloc", "__shared__ variable", "local variable"};
  const char* kind = kNames[static_cast<int>(space)];
  if (!created->variable().empty()) return join("the ", kind, " '", created->variable(), '\'');
  return join(space == Space::variable || space >= Space::shared ? "a " : "", kind);
}

void Object::add_history(std::vector<Note>& notes) const {
  const bool declared = space == Space::variable || space >= Space::shared;
  const char* verb = declared ? "declared" : space == Space::registered ? "registered" : "allocated";
  const std::string size = bytes != 0 ? " of " + counted(bytes, "byte") : "";
  if (!created->line().file.empty()) notes.push_back({created, join(name(), size, " was ", verb, " here")});
  if (freed_at && !freed_at->line().file.empty()) notes.push_back({freed_at, "it was freed here"});
}

Region::Region(void* start, std::size_t bytes, Space space, const Place& created)
    : Object{.start = static_cast<std::byte*>(start),
             .open_bytes = bytes,
             .bytes = bytes,
             .space = space,
             .created = &created} {
  const bool races = settings().wants_races() && space != Space::local;
  const bool values = settings().wants(Kind::uninitialised) && !on_host();
  if (!races && !values) return;
  const std::size_t cell_bytes = races ? words() * sizeof(std::uint64_t) : 0;
  planes_ = zeros(kCellsPerWord * cell_bytes + (values ? 2 * words() * sizeof(image::Origin) : 0));
  auto* next = static_cast<std::byte*>(planes_.get());
  if (!next) return;
  for (std::uint64_t*& plane : cells) {
    if (races) plane = reinterpret_cast<std::uint64_t*>(std::exchange(next, next + cell_bytes));
  }
  if (!values) return;
  origins = reinterpret_cast<image::Origin*>(next);
  shadow = next + words() * sizeof(image::Origin);
}

Region::Region(const Region& region, const Place& freed_at)
    : Object{.start = region.start,
             .bytes = region.bytes,
             .space = region.space,
             .borders_host = region.borders_host,
             .created = region.created,
             .freed_at = &freed_at} {}

namespace regions {

void add(RegionRef region) {
  auto& by_start = all().by_start;
  const std::lock_guard lock(all().mutex);
  auto at = by_start.lower_bound(region->start);
  if (at != by_start.begin() && std::prev(at)->second->distance(region->start) == 0) --at;
  while (at != by_start.end() && at->first < region->start + region->bytes) {
    at = at->second->freed_at ? by_start.erase(at) : std::next(at);
  }
  const void* start = region->start;
  by_start[start] = std::move(region);
}

RegionRef nearest(const void* address) {
  const auto& by_start = all().by_start;
  const std::shared_lock lock(all().mutex);
  const auto after = by_start.upper_bound(address);
  if (after == by_start.begin()) return by_start.empty() ? nullptr : after->second;
  const RegionRef& before = std::prev(after)->second;
  return after == by_start.end() || before->distance(address) <= after->second->distance(address) ? before
                                                                                                  : after->second;
}

RegionRef starting_at(const void* start) {
  const RegionRef region = nearest(start);
  return region && region->start == start && !region->freed_at ? region : nullptr;
}

void retire(const RegionRef& region, const Place* freed) {
  const std::lock_guard lock(all().mutex);
  std::atomic_ref(region->open_bytes).store(0);
  all().erase(*region);
  if (!freed) return;
  std::deque<RegionRef>& latest = all().freed;
  all().by_start.try_emplace(region->start, latest.emplace_back(std::make_shared<Region>(*region, *freed)));
  if (latest.size() <= device::cpu::kQuarantinedAllocations) return;
  all().erase(*latest.front());
  latest.pop_front();
}

void for_each_live(const std::function<void(Region&)>& visit) {
  const std::shared_lock lock(all().mutex);
  for (const auto& [start, region] : all().by_start) {
    if (!region->freed_at) visit(*region);
  }
}

}  // namespace regions
}  // namespace rukh::check
