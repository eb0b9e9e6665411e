// Giving up what queued work still uses, without making the caller wait for that work.
#pragma once

#include <functional>

#include "runtime/device/device.hpp"

namespace rukh::runtime {

/// Calls and destroys `finish` once the markers are reached: at once, or in a later call of `finish_deferred`. That may
/// free up to `bytes` of device memory.
void defer(device::Markers markers, std::function<void()> finish, std::size_t bytes = 0);

/// For the calls in which the program waits, and for those that are short of memory.
void finish_deferred();

std::size_t deferred_bytes();

}  // namespace rukh::runtime
