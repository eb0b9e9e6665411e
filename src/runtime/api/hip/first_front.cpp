// Tells the core which version of ROCm the process has.
#include "runtime/core/runtime.hpp"

// Of fronts that are loaded together, the dynamic linker binds this to the one whose functions it prefers too.
extern "C" {
[[gnu::visibility("default")]] constinit const rukh::Rocm* __rukh_front = &rukh::front;
}

namespace {

[[gnu::constructor]] void offer_version() {
  if (!rukh::runtime::first_front) rukh::runtime::first_front = __rukh_front;
}

}  // namespace
