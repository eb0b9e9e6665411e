# The device back ends, which are linked into the core's library.
add_library(rukh_device STATIC
  error.cpp
  pages.cpp
  print.cpp
  thread.cpp
  cpu/affinity.cpp
  cpu/cgroup.cpp
  cpu/device.cpp
  cpu/fault.cpp
  cpu/grid.cpp
  cpu/kernel_heap.cpp
  cpu/machine.cpp
  cpu/mapper.cpp
  cpu/memory.cpp
  cpu/pool.cpp
  cpu/shared_memory.cpp
  cpu/stack.cpp
  cpu/timeline.cpp
  cpu/transfer.cpp
  cpu/variables.cpp
  nvidia/callbacks.cpp
  nvidia/channel.cpp
  nvidia/code.cpp
  nvidia/device.cpp
  nvidia/driver.cpp
  nvidia/driver_context.cpp
  nvidia/gpu.cpp
  nvidia/heap.cpp
  nvidia/host_pages.cpp
  nvidia/mapper.cpp
  nvidia/memory.cpp
  nvidia/module.cpp
  nvidia/queue.cpp
  nvidia/scratch.cpp
  nvidia/words.cpp)
target_link_libraries(rukh_device PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
