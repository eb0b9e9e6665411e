// The objects that the threads of a block can reach, as one thread of the CPU finds them without a lock.
#pragma once

#include <deque>
#include <map>

#include "runtime/check/object.hpp"

namespace rukh::check {

class ObjectCache {
 public:
  /// Both come back unwritten. A local variable replaces those that it overlaps, which must have ended.
  Object& declare_shared(const Place& place, void* start, std::size_t bytes);
  Object& declare_local(std::uint32_t thread, const Place& place, void* start, std::size_t bytes);

  /// The live object that holds all of the range, or null. `site` tells apart accesses that tend to go the same way.
  Object* find(std::uint32_t thread, const void* site, const void* address, std::size_t bytes) {
    Recent& last = recent(site);
    return last.object && last.object->admits(address, bytes) ? last.object : search(thread, last, address, bytes);
  }

  /// The one that comes closest, live or not. It stays valid as long as this does.
  Object* nearest(std::uint32_t thread, const void* address);

  /// As `nearest`, if the address is in it or just past its end.
  Object* around(std::uint32_t thread, const void* address);

  /// A `thread` with no local variables.
  static constexpr std::uint32_t kNoThread = ~0U;

 private:
  struct Local : Object {
    std::vector<image::Origin> planes;
  };

  /// What a site found last. Threads tend to declare their variables in one order, so one index serves them all.
  struct Recent {
    Object* object;
    std::size_t local;
  };

  Recent& recent(const void* site) {
    return recent_[reinterpret_cast<std::uintptr_t>(site) / sizeof(image::SourceSite) % recent_.size()];
  }

  template <class Match>
  Local* find_local(std::uint32_t thread, Recent& last, Match matches);
  Object* search(std::uint32_t thread, Recent& last, const void* address, std::size_t bytes);

  std::array<Recent, 1024> recent_{};
  std::vector<std::vector<Local>> locals_;  ///< by thread
  std::deque<Region> shared_;
  std::map<const void*, RegionRef> regions_;  ///< those that have been needed
  std::vector<RegionRef> replaced_;
};

}  // namespace rukh::check
