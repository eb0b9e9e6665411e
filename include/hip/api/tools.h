// Hooks for profilers and debuggers.
#pragma once

#include <hip/api/base.h>

__RUKH_BEGIN_API

hipError_t hipProfilerStart(void);
hipError_t hipProfilerStop(void);
const char* hipApiName(uint32_t id);
size_t amd_dbgapi_get_build_id(void);
const char* amd_dbgapi_get_build_name(void);
const char* amd_dbgapi_get_git_hash(void);

__RUKH_END_API
