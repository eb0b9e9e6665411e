// Which bits of memory nothing has written, and where they came from.
//
// Kernels carry a shadow beside each value, and only ask here when they load or store. Code that is not checked (the
// host's, a library's, another kernel) may write device memory too. So fresh memory is filled with a pattern, and
// counts as unwritten only while it holds that. Copies carry the pattern along. A kernel that loads it gets zero, so
// that a wrong program still ends.
#pragma once

#include <cstring>

#include "runtime/check/object.hpp"
#include "runtime/check/operation.hpp"

namespace rukh::check::unwritten {

using image::Origin;

/// A range of an object.
struct Part {
  Object& object;
  std::size_t offset;
  std::size_t bytes;

  [[nodiscard]] std::byte* start() const { return object.start + offset; }
  [[nodiscard]] std::byte* shadow() const { return object.shadow + offset; }
};

inline bool any(const std::byte* shadow, std::size_t bytes) {
  std::byte bits{};
  for (std::size_t i = 0; i < bytes; ++i) bits |= shadow[i];
  return bits != std::byte{};
}

inline bool any(const Part& part) { return part.object.shadow && any(part.shadow(), part.bytes); }

inline void clear(const Part& part) {
  if (any(part)) std::memset(part.shadow(), 0, part.bytes);
}

/// Makes all of it unwritten, and destroys its content.
void begin(Object& object);

/// After a load of `value` from a part whose shadow is not zero. Gives the shadow, and zeros in place of the pattern.
Origin load(const Part& part, std::byte* value, std::byte* shadow, const Place& place);

/// After a store. `shadow` is not zero.
void store(const Part& part, const std::byte* shadow, Origin origin, const Actor& actor, const Place& place);

/// Puts the pattern back in the bytes of a part that are a mere copy of unwritten ones.
void restore_pattern(const Part& part);

/// Before an atomic update. Exchanges the operand's shadow for the old value's, and returns the latter's origin.
Origin update(const Part& part, std::byte* shadow, Origin origin, bool replaces, const Actor& actor,
              const Place& place);

/// Before a copy. `to` is null for the host's ordinary memory.
void copy(const Part* to, const Part& from, const Actor& actor, const Place& place);

/// What is unwritten is computed with, and the result takes its place.
void compute_in_place(const Part& part, const Actor& actor, const Place& place);

/// A kernel that is not checked may write anything.
void assume_all_written();

Origin origin_of_variable(const Place& declaration);
void report_decision(Origin origin, image::Decision decision, const Actor& actor, const Place& place);

}  // namespace rukh::check::unwritten
