#include <hip/hip_runtime.h>

#ifdef __HIP_DEVICE_COMPILE__
#include "device_only.h"
#endif

static __global__ void square(int* value) { *value *= *value; }

extern "C" int square_on_device(int value) {
  int* memory = nullptr;
  if (hipMallocManaged(&memory, sizeof(int)) != hipSuccess) return -1;
  *memory = value;
  square<<<1, 1>>>(memory);
  return hipDeviceSynchronize() == hipSuccess ? *memory : -1;
}
