// Copies and fills, shared among the pool's threads when they are large. The caller holds a seat.
#pragma once

#include "runtime/device/work.hpp"

namespace rukh::device::cpu {

void transfer(const Copy& copy);
void transfer(const Fill& fill);

}  // namespace rukh::device::cpu
