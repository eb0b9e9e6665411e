/* ROCm's name for this header. */
#include <hip/api/vector_types.h>
