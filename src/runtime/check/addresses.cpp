#include "runtime/check/addresses.hpp"

#include "runtime/check/text.hpp"
#include "runtime/device/cpu/memory.hpp"
#include "runtime/device/pages.hpp"

namespace rukh::check {
namespace {

template <class Describe>
void report(Kind kind, const Attempt& attempt, const Object* object, const Describe& describe) {
  find({kind, attempt.actor.operation->name, &attempt.place}, [&] {
    Finding finding{join("a ", attempt.writes ? "write" : "read", " of ", counted(attempt.bytes, "byte"), " at ",
                         attempt.place.line().text(), ' ', describe()),
                    {{&attempt.place, "by " + attempt.actor.text()}}};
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

void report_outside(const Attempt& attempt, const Object& object, std::int64_t offset) {
  report(Kind::out_of_bounds, attempt, &object, [&] {
    return join("is at offset ", offset, " of ", object.name(), ", which has ", counted(object.bytes, "byte"));
  });
}

bool report_stray(const Attempt& attempt, const void* address, const Object* nearest, const Object* rooted) {
  const Object* meant = nearest && nearest->distance(address) <= reach_of(*nearest) ? nearest : nullptr;
  if (rooted && !(meant && meant->distance(address) == 0)) meant = rooted;
  if (meant && meant->died) {
    report(Kind::use_after_free, attempt, meant, [&] { return join("is in ", meant->name(), " that has been freed"); });
  } else if (meant) {
    report_outside(attempt, *meant, static_cast<std::int64_t>(meant->offset_of(address)));
  } else if (device::cpu::is_mapped(address, attempt.bytes)) {
    report(Kind::host_pointer, attempt, nullptr, [&] {
      return join("is in the host's memory, at ", address, ", which is neither pinned, registered nor managed");
    });
    return true;
  } else {
    report(Kind::out_of_bounds, attempt, nullptr,
           [&] { return join("is at address ", address, ", in no allocation"); });
  }
  return false;
}

void report_misaligned(const Attempt& attempt, const void* address, std::size_t alignment, const Object* object) {
  report(Kind::misaligned, attempt, object, [&] {
    return join(
        "needs an alignment of ", alignment, ", and is at ",
        object ? join("offset ", object->offset_of(address), " of ", object->name()) : join("address ", address));
  });
}

}  // namespace rukh::check
