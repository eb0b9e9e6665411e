/* Some programs name this inner header of ROCm's, for launches and for threadIdx and its kin. */
#include <hip/amd_detail/host_defines.h>
#include <hip/amd_detail/launch.h>
#if defined(__clang__) && defined(__HIP__)
#include <hip/amd_detail/coordinates.h>
#endif
