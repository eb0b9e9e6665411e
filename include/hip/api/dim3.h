/* The shape of a grid or of a block. */
#ifndef HIP_API_DIM3_H
#define HIP_API_DIM3_H

#include <hip/api/standard_types.h>

typedef struct dim3 {
  uint32_t x;
  uint32_t y;
  uint32_t z;
#ifdef __cplusplus
  constexpr dim3(uint32_t _x = 1, uint32_t _y = 1, uint32_t _z = 1) : x(_x), y(_y), z(_z) {}
#endif
} dim3;

#endif
