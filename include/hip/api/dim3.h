/* The shape of a grid or of a block. */
#ifndef HIP_API_DIM3_H
#define HIP_API_DIM3_H

#include <hip/api/standard_types.h>

typedef struct dim3 {
  unsigned x;
  unsigned y;
  unsigned z;
#ifdef __cplusplus
  constexpr dim3(unsigned _x = 1, unsigned _y = 1, unsigned _z = 1) : x(_x), y(_y), z(_z) {}
#endif
} dim3;

#endif
