// The options and inputs of linking at run time.
#pragma once

#include <hip/api/jit_types.h>
