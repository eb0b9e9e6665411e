/* ROCm's name for this header. */
#include <hip/api/channels.h>
