/* Some programs name this inner header of ROCm's, for __ldg. */
#if defined(__clang__) && defined(__HIP__)
#include <hip/amd_detail/device_libc.h>
#endif
