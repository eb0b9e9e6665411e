/* ROCm's name for this header. */
#include <hip/api/surface_types.h>
