/* ROCm's name for this header. */
#include <hip/api/platform.h>
