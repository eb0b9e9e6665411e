// The limits of the process's control groups, of either version. Each is infinite if there is none.
#pragma once

namespace rukh::device::cpu {

double cgroup_cores();
double cgroup_memory_bytes();

}  // namespace rukh::device::cpu
