// HIP's host API, for C and C++ compilers that need not know HIP's language. Each topic has a file in hip/api/.
#pragma once
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

#include <hip/amd_detail/host_defines.h>
#include <hip/api/array.h>
#include <hip/api/context.h>
#include <hip/api/copy.h>
#include <hip/api/device.h>
#include <hip/api/error.h>
#include <hip/api/event.h>
#include <hip/api/graph.h>
#include <hip/api/interop.h>
#include <hip/api/ipc.h>
#include <hip/api/launch.h>
#include <hip/api/library.h>
#include <hip/api/memory.h>
#include <hip/api/module.h>
#include <hip/api/overloads.h>
#include <hip/api/per_thread.h>
#include <hip/api/pool.h>
#include <hip/api/stream.h>
#include <hip/api/texture.h>
#include <hip/api/tools.h>
#include <hip/api/virtual_memory.h>
#include <hip/channel_descriptor.h>
#include <hip/driver_types.h>
#include <hip/hip_common.h>
#include <hip/hip_version.h>
#include <hip/library_types.h>

#if HIP_VERSION_MAJOR >= 7
#include <hip/api/additions.h>
#include <hip/api/execution_context.h>
#endif

#include <string.h>
