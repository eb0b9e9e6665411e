#include "runtime/check/addresses.hpp"

#include "runtime/check/text.hpp"
#include "runtime/device/cpu/memory.hpp"
#include "runtime/device/pages.hpp"

namespace rukh::check {
namespace {

template <class Describe>
void report(Kind kind, const MemoryAccess& access, const Object* object, const Describe& describe) {
  record_finding({kind, access.actor.operation->name, &access.place}, [&] {
    Finding finding{join("a ", access.writes ? "write" : "read", " of ", counted(access.bytes, "byte"), " at ",
                         access.place.line().text(), ' ', describe()),
                    {{&access.place, "by " + access.actor.text()}}};
    if (object) object->add_history(finding.notes);
    return finding;
  });
}

/// How far from an object an address is still taken to be meant for it.
std::size_t reach_of(const Object& object) {
  if (object.borders_host) return 0;
  return object.space <= Space::managed || object.space == Space::heap ? device::cpu::guard_bytes(object.bytes)
                                                                       : image::kRedZoneBytes;
}

}  // namespace

void report_outside(const MemoryAccess& access, const Object& object, std::int64_t offset) {
  report(Kind::out_of_bounds, access, &object, [&] {
    return join("is at offset ", offset, " of ", object.name(), ", which has ", counted(object.bytes, "byte"));
  });
}

bool report_outside_objects(const MemoryAccess& access, const void* address, const Object* nearest,
                            const Object* rooted) {
  const Object* meant = nearest && nearest->distance(address) <= reach_of(*nearest) ? nearest : nullptr;
  if (rooted && !(meant && meant->distance(address) == 0)) meant = rooted;
  if (meant && meant->freed_at) {
    report(Kind::use_after_free, access, meant, [&] { return join("is in ", meant->name(), " that has been freed"); });
  } else if (meant) {
    report_outside(access, *meant, static_cast<std::int64_t>(meant->offset_of(address)));
  } else if (device::is_mapped(address, access.bytes)) {
    report(Kind::host_pointer, access, nullptr, [&] {
      return join("is in ordinary host memory, at ", address,
                  ", which a GPU cannot reach unless it is pinned, registered or managed");
    });
    return true;
  } else {
    report(Kind::out_of_bounds, access, nullptr,
           [&] { return join("is at address ", address, ", outside every allocation"); });
  }
  return false;
}

void report_misaligned(const MemoryAccess& access, const void* address, std::size_t alignment, const Object* object) {
  report(Kind::misaligned, access, object, [&] {
    return join(
        "must be aligned to ", alignment, " bytes, but is at ",
        object ? join("offset ", object->offset_of(address), " of ", object->name()) : join("address ", address));
  });
}

}  // namespace rukh::check
