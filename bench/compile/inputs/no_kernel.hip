// What every file costs: the headers.
#include <hip/hip_runtime.h>
