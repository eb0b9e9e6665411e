/* ROCm's name for this header. */
#include <hip/api/memory_types.h>
