// What a library that was built against one root offers to both_roots.cpp.
#pragma once

struct Plugin {
  int (*runtime_major)();
  bool (*keeps_last_error)();

  /// Two ints in the device's memory.
  void* (*allocate)();

  /// Sets both, with the memset node whose parameters differ between the roots.
  bool (*fill)(void* pair, unsigned value);

  bool (*holds)(void* pair, unsigned value);
};
