// How the runtime fails: with a HIP status for the caller, and with a message where the status would not say enough.
#pragma once

#include <hip/api/base.h>

#include <cstdint>
#include <string>

namespace rukh {

/// Unwinds to the entry point, which returns `status`.
struct Error {
  hipError_t status;
};

[[noreturn, gnu::visibility("default")]] void fail(hipError_t status);

inline void require(bool condition, hipError_t status = hipErrorInvalidValue) {
  if (!condition) fail(status);
}

/// Writes one line to the standard error stream, after "rukh: ".
[[gnu::format(printf, 1, 2), gnu::visibility("default")]] void report(const char* format, ...);

/// A kernel's name as its source spells it.
std::string demangle(const char* name);

/// "(x, y, z)" for an index in a grid or a block.
std::string coordinates(std::uint64_t index, dim3 size);

/// Runs `step`. If that fails, `undo` takes back what came before it, and the failure goes on.
template <class Step, class Undo>
decltype(auto) or_undo(Step step, Undo undo) try {
  return step();
} catch (...) {
  undo();
  throw;
}

}  // namespace rukh
