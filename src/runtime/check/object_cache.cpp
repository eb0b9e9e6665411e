#include "runtime/check/object_cache.hpp"

#include <algorithm>

#include "runtime/check/unwritten.hpp"

namespace rukh::check {

Object& ObjectCache::declare_shared(const Place& place, void* start, std::size_t bytes) {
  const auto known = std::ranges::find(shared_, start, &Object::start);
  Object& object = known != shared_.end() ? *known : shared_.emplace_back(start, bytes, Space::shared, place);
  unwritten::begin(object);
  return object;
}

template <class Match>
ObjectCache::Local* ObjectCache::find_local(std::uint32_t thread, Recent& last, Match matches) {
  if (thread >= locals_.size()) return nullptr;
  std::vector<Local>& locals = locals_[thread];
  if (last.local < locals.size() && matches(locals[last.local])) return &locals[last.local];
  const auto local = std::ranges::find_if(locals, matches);
  if (local == locals.end()) return nullptr;
  last.local = local - locals.begin();
  return &*local;
}

Object& ObjectCache::declare_local(std::uint32_t thread, const Place& place, void* start, std::size_t bytes) {
  if (locals_.size() <= thread) locals_.resize(thread + 1);
  std::vector<Local>& locals = locals_[thread];
  auto* const first = static_cast<std::byte*>(start);
  Local* local =
      find_local(thread, recent(&place), [&](const Local& old) { return old.start == first && old.bytes == bytes; });
  if (!local) {
    std::erase_if(locals, [&](const Local& old) {
      return old.start < first + bytes + image::kRedZoneBytes && first < old.start + old.bytes + image::kRedZoneBytes;
    });
    local = &locals.emplace_back(Object{.start = first, .open_bytes = bytes, .bytes = bytes});
    if (settings().wants(Kind::uninitialised)) {
      local->planes.resize(2 * local->words());
      local->origins = local->planes.data();
      local->shadow = reinterpret_cast<std::byte*>(local->origins + local->words());
    }
  }
  local->created = &place;
  unwritten::begin(*local);
  return *local;
}

Object* ObjectCache::search(std::uint32_t thread, Recent& last, const void* address, std::size_t bytes) {
  if (Local* local = find_local(thread, last, [&](Local& own) { return own.admits(address, bytes); })) return local;
  for (Region& variable : shared_) {
    if (variable.admits(address, bytes)) return last.object = &variable;
  }
  const auto after = regions_.upper_bound(address);
  Object* object = after != regions_.begin() ? std::prev(after)->second.get() : nullptr;
  if (!object || !object->admits(address, bytes)) object = nearest(kNoThread, address);
  return object && object->admits(address, bytes) ? last.object = object : nullptr;
}

Object* ObjectCache::nearest(std::uint32_t thread, const void* address) {
  Object* best = nullptr;
  if (RegionRef region = regions::nearest(address)) {
    best = region.get();
    RegionRef& kept = regions_[region->start];
    if (kept != region && kept) replaced_.push_back(std::move(kept));
    kept = std::move(region);
  }
  const auto consider = [&](Object& object) {
    if (!best || object.distance(address) < best->distance(address)) best = &object;
  };
  std::ranges::for_each(shared_, consider);
  if (thread < locals_.size()) std::ranges::for_each(locals_[thread], consider);
  return best;
}

Object* ObjectCache::around(std::uint32_t thread, const void* address) {
  Object* object = find(thread, nullptr, address, 1);
  if (!object) object = nearest(thread, address);
  return object && object->offset_of(address) <= object->bytes ? object : nullptr;
}

}  // namespace rukh::check
