#include "runtime/check/inspection.hpp"

#include "runtime/check/addresses.hpp"
#include "runtime/check/object_cache.hpp"
#include "runtime/check/races.hpp"
#include "runtime/check/text.hpp"
#include "runtime/check/unwritten.hpp"
#include "runtime/device/cpu/machine.hpp"
#include "runtime/device/cpu/memory.hpp"

namespace rukh::check {
namespace {

using image::SourceSite;
using image::ValueHeader;
using std::size_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

/// The member function as a hook.
template <auto kMember>
constexpr auto kHook = []<class Self, class Result, class... Parameter>(Result (Self::*)(Parameter...)) {
  return +[](image::Checks* checks, Parameter... arguments) {
    return (static_cast<Self*>(checks)->*kMember)(arguments...);
  };
}(kMember);

/// Calls `body` with the usual sizes as constants, so that each of their accesses is one instruction.
template <class Body>
void with_size(size_t bytes, Body body) {
  switch (bytes) {
    case 1: return body(std::integral_constant<size_t, 1>());
    case 2: return body(std::integral_constant<size_t, 2>());
    case 4: return body(std::integral_constant<size_t, 4>());
    case 8: return body(std::integral_constant<size_t, 8>());
    default: return body(bytes);
  }
}

class Inspection : public image::Checks {
 public:
  Inspection(OperationRef operation, const image::Context& context)
      : Checks{.everything = settings().wants_more_than_addresses(),
               .call_shadows = {},
               .object_start = kHook<&Inspection::on_object_start>,
               .object_bytes = kHook<&Inspection::on_object_bytes>,
               .outside_object = kHook<&Inspection::on_outside_object>,
               .outside_variable = kHook<&Inspection::on_outside_variable>,
               .misaligned = kHook<&Inspection::on_misaligned>,
               .declare = kHook<&Inspection::on_declare>,
               .allocate = kHook<&Inspection::on_allocate>,
               .release = kHook<&Inspection::on_release>,
               .start_block = kHook<&Inspection::on_start_block>,
               .load = kHook<&Inspection::on_load>,
               .store = kHook<&Inspection::on_store>,
               .fill = kHook<&Inspection::on_fill>,
               .copy = kHook<&Inspection::on_copy>,
               .begin_update = kHook<&Inspection::on_begin_update>,
               .end_update = kHook<&Inspection::on_end_update>,
               .fence = kHook<&Inspection::on_fence>,
               .wave_synced = kHook<&Inspection::on_wave_synced>,
               .mask_used = kHook<&Inspection::on_mask_used>,
               .barrier_passed = kHook<&Inspection::on_barrier_passed>,
               .grid_barrier = kHook<&Inspection::on_grid_barrier>,
               .origin_of = kHook<&Inspection::on_origin_of>,
               .unwritten_used = kHook<&Inspection::on_unwritten_used>,
               .met_in_lock_step = kHook<&Inspection::on_met_in_lock_step>,
               .size = sizeof(Checks)},
        context_(context),
        block_(std::move(operation)) {}

 private:
  [[nodiscard]] Actor actor(u32 thread) const { return {&block_.operation(), context_.running_block, thread}; }

  MemoryAccess describe(u32 thread, SourceSite* site, size_t bytes) const {
    return {actor(thread), Place::of(*site), (site->flags & image::kWrites) != 0, bytes};
  }

  // Addresses.

  Object* locate(u32 thread, SourceSite* site, const void* root, const void* address, size_t bytes) {
    Object* object = objects_.find(thread, site, address, bytes);
    return object ? object : locate_outside_objects(thread, site, root, address, bytes);
  }

  /// Ordinary memory is reported but used, so that a suppression does not change what the program computes.
  [[gnu::cold]] Object* locate_outside_objects(u32 thread, SourceSite* site, const void* root, const void* address,
                                               size_t bytes) {
    const MemoryAccess access = describe(thread, site, bytes);
    if (!report_outside_objects(access, address, objects_.nearest(thread, address), objects_.around(thread, root)))
      return nullptr;
    auto* const start = static_cast<std::byte*>(const_cast<void*>(address));
    return &(ordinary_[access.writes] = {.start = start, .bytes = bytes, .space = Space::registered});
  }

  /// A kernel may free memory from malloc, so its bounds cannot be kept.
  Object* lasting_object(const void* root) {
    Object* object = objects_.find(ObjectCache::kNoThread, root, root, 1);
    return object && object->space != Space::heap ? object : nullptr;
  }

  u64 on_object_start(const void* root) {
    const Object* object = lasting_object(root);
    return object ? reinterpret_cast<u64>(object->start) : 0;
  }

  u64 on_object_bytes(const void* root) {
    const Object* object = lasting_object(root);
    return object ? object->bytes : 0;
  }

  u64 on_outside_object(u32 thread, SourceSite* site, const void* root, const void* address, u64 bytes) {
    return locate(thread, site, root, address, bytes) != nullptr;
  }

  void on_outside_variable(u32 thread, SourceSite* site, SourceSite* variable, std::int64_t offset, u64 bytes,
                           u64 variable_bytes) {
    const Space space = variable->flags & image::kShared   ? Space::shared
                        : variable->flags & image::kGlobal ? Space::variable
                                                           : Space::local;
    report_outside(describe(thread, site, bytes),
                   {.bytes = variable_bytes, .space = space, .created = &Place::of(*variable)}, offset);
  }

  void on_misaligned(u32 thread, SourceSite* site, u64 address) {
    const void* pointer = reinterpret_cast<const void*>(address);
    report_misaligned(describe(thread, site, site->bytes), pointer, site->alignment, objects_.around(thread, pointer));
  }

  void on_declare(u32 thread, SourceSite* site, void* start, u64 bytes) {
    site->flags& image::kShared ? objects_.declare_shared(Place::of(*site), start, bytes)
                                : objects_.declare_local(thread, Place::of(*site), start, bytes);
  }

  void* on_allocate(u32 /*thread*/, SourceSite* site, u64 bytes) {
    void* memory = bytes - 1 < device::cpu::machine().device_bytes ? device::cpu::allocate_pages(bytes) : nullptr;
    if (!memory) return nullptr;
    const auto region = std::make_shared<Region>(memory, bytes, Space::heap, Place::of(*site));
    region->may_leak = true;
    unwritten::begin(*region);
    regions::add(region);
    return memory;
  }

  void on_release(u32 thread, SourceSite* site, void* memory) {
    const RegionRef region = memory ? regions::starting_at(memory) : nullptr;
    if (region && region->space == Space::heap) {
      regions::retire(region, &Place::of(*site));
      device::cpu::release_pages(memory, region->bytes);
    } else if (memory) {
      const Object* object = objects_.around(thread, memory);
      const Place& place = Place::of(*site);
      record_finding({Kind::use_after_free, block_.operation().name, &place}, [&] {
        Finding finding{join("the pointer that is freed at ", place.line().text(),
                             " did not come from malloc, or is already freed"),
                        {{&place, "in " + actor(thread).text()}}};
        if (object) object->add_history(finding.notes);
        return finding;
      });
    }
  }

  // Values and races.

  [[nodiscard]] Cell::Mode mode(u32 thread, const SourceSite& site) const {
    const bool writes = (site.flags & image::kWrites) != 0;
    if (site.flags & image::kAtomic) return Cell::kAtomic;
    // A volatile store that follows a fence is how older programs raise a flag.
    if (site.flags & image::kVolatile)
      return writes && block_.has_just_fenced(thread) ? Cell::kAtomic : Cell::kVolatile;
    return site.flags & image::kPreparesAtomic ? Cell::kBesideAtomics : Cell::kPlain;
  }

  RaceCheck race_check(u32 thread, SourceSite* site, const unwritten::Part& part) {
    return race_check(thread, site, part, mode(thread, *site));
  }

  RaceCheck race_check(u32 thread, SourceSite* site, const unwritten::Part& part, Cell::Mode access_mode) {
    return {block_,      thread,      Place::of(*site), (site->flags & image::kWrites) != 0,
            access_mode, part.object, part.offset,      part.bytes};
  }

  void acquire(u32 thread, const void* address) {
    if (!hand_offs::in_use) return;
    const std::lock_guard lock(hand_offs::mutex());
    block_.acquire(thread, address);
  }

  void on_start_block(u32 /*thread*/, u32 wave_size) {
    block_.start(context_.running_block, wave_size);
    last_updates_.assign(block_.threads(), nullptr);
  }

  void on_load(u32 thread, SourceSite* site, const void* root, const void* address, ValueHeader* header) {
    with_size(site->bytes, [&](auto bytes) {
      auto* const value = reinterpret_cast<std::byte*>(header + 1);
      std::memset(value, 0, 2 * bytes);
      Object* object = locate(thread, site, root, address, bytes);
      if (!object) return;
      const unwritten::Part part{*object, object->offset_of(address), bytes};
      std::memcpy(value, address, bytes);
      if (unwritten::any(part)) [[unlikely]]
        header->origin = unwritten::load(part, value, value + bytes, Place::of(*site));
      if (!object->cells[0]) return;
      if (site->flags & (image::kAtomic | image::kVolatile)) acquire(thread, address);
      race_check(thread, site, part).read();
    });
  }

  void on_store(u32 thread, SourceSite* site, const void* root, void* address, const ValueHeader* header) {
    with_size(site->bytes, [&](auto bytes) {
      const auto* const value = reinterpret_cast<const std::byte*>(header + 1);
      Object* object = locate(thread, site, root, address, bytes);
      if (!object) return;
      const unwritten::Part part{*object, object->offset_of(address), bytes};
      const Cell::Mode access_mode = mode(thread, *site);
      RaceCheck access = race_check(thread, site, part, access_mode);
      // The thread that finds itself the last to count may reset the counter. If it was not, a later update tells.
      if (access_mode == Cell::kPlain && last_updates_[thread] == address) [[unlikely]] {
        race_check(thread, site, part, Cell::kBesideAtomics).check_write(value, bytes);
      } else {
        access.check_write(value, bytes);
      }
      const bool atomic = object->cells[0] && access_mode == Cell::kAtomic;
      if (atomic) access.record_write();  // whoever sees the new value must find the record
      if (atomic && block_.has_fenced(thread)) {
        hand_offs::in_use = true;
        const std::lock_guard lock(hand_offs::mutex());
        block_.release(thread, address);
      }
      std::memcpy(address, value, bytes);
      if (unwritten::any(value + bytes, bytes)) [[unlikely]] {
        unwritten::store(part, value + bytes, header->origin, actor(thread), Place::of(*site));
        unwritten::restore_pattern(part);
      } else {
        unwritten::clear(part);
      }
      if (!atomic) access.record_write();
    });
  }

  void write_range(u32 thread, SourceSite* site, const unwritten::Part& part, const std::byte* value, size_t period) {
    RaceCheck access = race_check(thread, site, part);
    access.check_write(value, period);
    std::byte* const to = part.object.start + part.offset;
    period == part.bytes ? std::memmove(to, value, period) : std::memset(to, std::to_integer<int>(*value), part.bytes);
    access.record_write();
  }

  void on_fill(u32 thread, SourceSite* site, const void* root, void* to, u32 value, u64 bytes) {
    Object* object = bytes != 0 ? locate(thread, site, root, to, bytes) : nullptr;
    if (!object) return;
    const unwritten::Part part{*object, object->offset_of(to), bytes};
    const auto byte = static_cast<std::byte>(value);
    write_range(thread, site, part, &byte, 1);
    unwritten::clear(part);
  }

  void on_copy(u32 thread, SourceSite* site, const void* root, void* to, SourceSite* from_site, const void* from_root,
               const void* from, u64 bytes) {
    if (bytes == 0) return;
    Object* source = from_site ? locate(thread, from_site, from_root, from, bytes) : nullptr;
    if (from_site && !source) return on_fill(thread, site, root, to, 0, bytes);
    Object* object = locate(thread, site, root, to, bytes);
    if (!object) return;
    const unwritten::Part part{*object, object->offset_of(to), bytes};
    if (source) {
      const unwritten::Part source_part{*source, source->offset_of(from), bytes};
      race_check(thread, from_site, source_part).read();
      unwritten::copy(&part, source_part, actor(thread), Place::of(*site));
    } else {
      unwritten::clear(part);
    }
    write_range(thread, site, part, static_cast<const std::byte*>(from), bytes);
  }

  void* on_begin_update(u32 thread, SourceSite* site, const void* root, void* address, ValueHeader* header,
                        u32 replaces) {
    const size_t bytes = site->bytes;
    std::byte* const shadow = reinterpret_cast<std::byte*>(header + 1) + bytes;
    update_ = {locate(thread, site, root, address, bytes), address, {}, {}};
    if (!update_.object) {
      std::memset(shadow, 0, bytes);
      return update_.scratch.data();
    }
    const unwritten::Part part{*update_.object, update_.object->offset_of(address), bytes};
    if (unwritten::any(part) || unwritten::any(shadow, bytes))
      header->origin = unwritten::update(part, shadow, header->origin, replaces != 0, actor(thread), Place::of(*site));
    // Whoever sees the new value must find the record.
    RaceCheck access = race_check(thread, site, part);
    access.check_write(nullptr, 1);
    access.record_write();
    last_updates_[thread] = site->flags & image::kResultUnused ? nullptr : address;
    if (part.object.cells[0] && block_.has_fenced(thread)) {
      hand_offs::in_use = true;
      update_.lock = std::unique_lock(hand_offs::mutex());
    }
    return address;
  }

  void on_end_update(u32 thread, u32 changed) {
    auto& [object, address, scratch, lock] = update_;
    if (!object || !object->cells[0]) return;
    if (lock) {
      // An update that changes nothing, as in a loop that waits, tells nobody anything.
      if (changed != 0) block_.release(thread, address);
      block_.acquire(thread, address);
      lock.unlock();
    } else {
      acquire(thread, address);
    }
  }

  u64 on_origin_of(SourceSite* variable) { return unwritten::origin_of_variable(Place::of(*variable)); }

  void on_unwritten_used(u32 thread, SourceSite* site, image::Origin origin, image::Decision decision) {
    unwritten::report_decision(origin, decision, actor(thread), Place::of(*site));
  }

  // Order.

  void on_fence(u32 thread, u32 beyond_block) { block_.fence(thread, beyond_block != 0); }
  void on_wave_synced(u32 thread, u64 lanes) { block_.meet(thread, lanes); }

  void on_mask_used(u32 thread, SourceSite* site, u64 named, u64 present) {
    const u32 lanes = std::min(block_.wave_size(), block_.threads() - thread / block_.wave_size() * block_.wave_size());
    const u64 absent = named & ~present & ~u64{0} >> (64 - lanes);
    if (absent == 0) return;
    const Place& place = Place::of(*site);
    record_finding({Kind::barrier, block_.operation().name, &place}, [&] {
      return Finding{join("the mask of the wave operation at ", place.line().text(), " names lane ",
                          std::countr_zero(absent), ", but that lane does not execute it"),
                     {{&place, join("in ", actor(thread).text(), "; the mask is 0x", std::hex, named,
                                    ", and the lanes that execute it are 0x", present)}}};
    });
  }

  // The lowest lane runs first after a meeting.
  void on_met_in_lock_step(u32 thread, SourceSite* barrier, u64 lanes) {
    if (thread % block_.wave_size() != static_cast<u32>(std::countr_zero(lanes))) return;
    block_.start_step();
    const std::optional<u32> skipper = barrier ? block_.gather_wave(thread, lanes) : std::nullopt;
    if (!skipper) return;
    const Place& place = Place::of(*barrier);
    record_finding({Kind::lock_step, block_.operation().name, &place}, [&] {
      return Finding{join("a thread reaches the barrier at ", place.line().text(),
                          " after skipping an earlier one, which is safe only because a wave runs in lock-step"),
                     {{&place, actor(*skipper).text() + " waits here"}}};
    });
  }

  void on_barrier_passed(u32 thread, SourceSite* site) {
    last_updates_[thread] = nullptr;
    if (block_.pass_barrier(thread)) barrier_ = {site, thread};
    if (barrier_.first == site) return;
    const Place& here = Place::of(*site);
    const Place& there = Place::of(*barrier_.first);
    record_finding({Kind::barrier, block_.operation().name, &here, &there}, [&] {
      return Finding{
          join("threads of one block wait at different barriers, at ", here.line().text(), " and ",
               there.line().text()),
          {{&here, actor(thread).text() + " waits here"}, {&there, actor(barrier_.second).text() + " waits here"}}};
    });
  }

  /// Successive barriers take turns between two chains, so that a block which is ahead tells nothing to one behind.
  void on_grid_barrier(u32 thread, u32 passed) {
    const void* chain = reinterpret_cast<const std::byte*>(&block_.operation()) + grid_barriers_ % 2;
    grid_barriers_ += passed;
    hand_offs::in_use = true;
    const std::lock_guard lock(hand_offs::mutex());
    passed != 0 ? block_.acquire(thread, chain) : block_.release(thread, chain);
  }

  static constexpr size_t kWidestUpdate = 16;

  const image::Context& context_;
  Block block_;
  ObjectCache objects_;
  std::array<Object, 2> ordinary_{};       ///< the latest that was read, and written
  std::pair<SourceSite*, u32> barrier_{};  ///< the last one, and the first thread to pass it
  u32 grid_barriers_ = 0;
  std::vector<const void*> last_updates_;  ///< by thread, since the last barrier

  /// No other thread of the block runs between its beginning and its end.
  struct {
    Object* object;
    void* address;
    alignas(kWidestUpdate) std::array<std::byte, kWidestUpdate> scratch;  ///< takes an update that is out of bounds
    std::unique_lock<std::mutex> lock;
  } update_{};
};

class LaunchInspector final : public device::Inspector {
 public:
  explicit LaunchInspector(OperationRef operation) : operation_(std::move(operation)) {}

  std::shared_ptr<image::Checks> join(const image::Context& context) override {
    return std::make_shared<Inspection>(operation_, context);
  }

 private:
  OperationRef operation_;
};

}  // namespace

std::shared_ptr<device::Inspector> make_inspector(OperationRef operation) {
  return std::make_shared<LaunchInspector>(std::move(operation));
}

}  // namespace rukh::check
