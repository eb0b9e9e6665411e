// The rest of the stand-in for libcuda.so.1: every other function succeeds and does nothing.
#include "runtime/device/nvidia/driver.hpp"

#define RUKH_SUCCEED(name, suffix, ...) \
  extern "C" [[gnu::weak, gnu::visibility("default")]] int name##suffix() { return 0; }
RUKH_CUDA_FUNCTIONS(RUKH_SUCCEED)
