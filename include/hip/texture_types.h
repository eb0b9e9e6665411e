/* ROCm's name for this header. */
#include <hip/api/texture_types.h>
