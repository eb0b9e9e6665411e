/* ROCm's name for the header with getROCmInstallPath. */
#include <rocm-core/rocm_core_functions.h>
