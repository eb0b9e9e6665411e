// The names of status codes, and the calling thread's last one. Every call stores its status, success included.
#pragma once

#include <hip/api/base.h>

__RUKH_BEGIN_API

hipError_t hipGetLastError(void);
hipError_t hipExtGetLastError(void);
hipError_t hipPeekAtLastError(void);
const char* hipGetErrorName(hipError_t error);
const char* hipGetErrorString(hipError_t error);
hipError_t hipDrvGetErrorName(hipError_t error, const char** name);
hipError_t hipDrvGetErrorString(hipError_t error, const char** text);

__RUKH_END_API
