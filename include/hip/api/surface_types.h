// Surface objects and references.
#pragma once

#include <hip/api/memory_types.h>

typedef struct __hip_surface* hipSurfaceObject_t;
typedef struct surfaceReference {
  hipSurfaceObject_t surfaceObject;
} surfaceReference;

typedef enum hipSurfaceBoundaryMode {
  hipBoundaryModeZero = 0,
  hipBoundaryModeTrap = 1,
  hipBoundaryModeClamp = 2,
} hipSurfaceBoundaryMode;
