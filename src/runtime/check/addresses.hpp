// The findings about where an access goes.
#pragma once

#include "runtime/check/object.hpp"
#include "runtime/check/operation.hpp"

namespace rukh::check {

struct MemoryAccess {
  Actor actor;
  const Place& place;
  bool writes;
  std::size_t bytes;
};

/// The access is `offset` bytes from the start of the object that it was meant for.
void report_outside(const MemoryAccess& access, const Object& object, std::int64_t offset);

/// No live object admits the access. `nearest` is the one that comes closest to its address, and `rooted` the one that
/// the pointer from which it was computed is in. Either may be null.
/// Returns true if it is in the host's ordinary memory, where the access can still be made.
bool report_outside_objects(const MemoryAccess& access, const void* address, const Object* nearest,
                            const Object* rooted);

void report_misaligned(const MemoryAccess& access, const void* address, std::size_t alignment, const Object* object);

}  // namespace rukh::check
