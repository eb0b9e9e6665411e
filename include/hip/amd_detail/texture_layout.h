/* What a texture object and a surface object point to, in device memory. The runtime writes these and kernels read
   them, so programs that users have stored depend on them: a structure may grow at its end, and nothing may move. */
#ifndef HIP_AMD_DETAIL_TEXTURE_LAYOUT_H
#define HIP_AMD_DETAIL_TEXTURE_LAYOUT_H

#include <hip/api/texture_types.h>

/* A box of texels. */
struct __hip_image {
  char* data;
  size_t row_bytes;
  size_t slice_bytes;
  int size[3]; /* each at least 1; layers and faces lie along the last */
  int texel_bytes;
};

struct __hip_surface {
  __hip_image image;
};

struct __hip_texture {
  /* From a channel's bits to its value. */
  enum Conversion { kAsStored, kNormalise, kFromHalf };
  enum { kMostLevels = 15 };

  int channels;
  int channel_bytes;
  hipChannelFormatKind kind;
  Conversion conversion;
  const float* from_srgb; /* if not null, the 256 values of each channel but the fourth */

  int normalised_coordinates;
  hipTextureAddressMode address_mode[3];
  hipTextureFilterMode filter;
  hipTextureFilterMode level_filter;
  float level_bias;
  float least_level; /* both are levels that exist */
  float greatest_level;
  unsigned border[4];
  int reserved;

  __hip_image levels[kMostLevels];
};

static_assert(sizeof(__hip_image) == 40 && sizeof(__hip_texture) == 680, "these layouts are permanent");

#endif
