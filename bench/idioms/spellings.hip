// The same few jobs as different people spell them: other types of index, early returns, volumes, columns, updates in
// place, and pointers that come in a struct or share an allocation.
#include "forms.hpp"

namespace rukh::bench {
namespace {

using In = const float*;
using Out = float*;
using Byte = unsigned char;

/// The rectangle as a volume, with a quarter of its width.
__host__ __device__ int3 volume_of(Sizes s) { return {s.width / 4, s.height / 4, 16}; }

const auto kVolumeStencil = [](In a, Out out, int x, int y, int z, int nx, int ny) {
  const int i = (z * ny + y) * nx + x;
  out[i] = a[i - 1] + a[i + 1] + a[i - nx] + a[i + nx] + a[i - nx * ny] + a[i + nx * ny] - 6 * a[i];
};

Idiom volume(const std::string& name, dim3 block) {
  return twins<float>(
      name, block,
      [=](Sizes s) {
        const int3 n = volume_of(s);
        return dim3(blocks_for(n.x, block.x), blocks_for(n.y, block.y), blocks_for(n.z, block.z));
      },
      [](In a, In, Out out, Sizes s) {
        const int nx = volume_of(s).x, ny = volume_of(s).y, nz = volume_of(s).z;
        const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
        const int z = blockIdx.z * blockDim.z + threadIdx.z;
        if (x < 1 || y < 1 || z < 1 || x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
        kVolumeStencil(a, out, x, y, z, nx, ny);
      },
      [](In a, In, Out out, Sizes s) {
        const int nx = volume_of(s).x, ny = volume_of(s).y, nz = volume_of(s).z;
        for (int z = 1; z < nz - 1; ++z) {
          for (int y = 1; y < ny - 1; ++y) {
            for (int x = 1; x < nx - 1; ++x) kVolumeStencil(a, out, x, y, z, nx, ny);
          }
        }
      });
}

const auto kSum = [](In a, In b, Out out, Sizes s) {
  for (int i = 0; i < s.count; ++i) out[i] = a[i] + b[i];
};

const auto kUpdate = [](In a, In, Out out, Sizes s) {
  for (int i = 0; i < s.count; ++i) out[i] += 2 * a[i];
};

dim3 in_line(Sizes s) { return blocks_for(s.count, kBlock); }
dim3 in_squares(Sizes s) { return {blocks_for(s.width, 16), blocks_for(s.height, 16)}; }

struct Fields {
  In a, b;
  Out out;
  std::size_t columns, rows;
};

__global__ void sum_fields(Fields f) {
  const std::size_t column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
  if (column >= f.columns || row >= f.rows) return;
  f.out[row * f.columns + column] = f.a[row * f.columns + column] + f.b[row * f.columns + column];
}

/// `aim` says where a launch's second input and its output lie.
template <class Loop>
Idiom with_fields(const std::string& name, Fields (*aim)(Arrays, Sizes), Loop, unsigned items_each = 1) {
  Idiom idiom = twins<float>(name, {}, in_squares, kSum, Loop{}, items_each);
  idiom.launch = [=](Arrays x, Sizes s) { sum_fields<<<in_squares(s), dim3(16, 16)>>>(aim(x, s)); };
  return idiom;
}

Fields fields(const void* a, const void* b, void* out, Sizes s) {
  return {static_cast<In>(a), static_cast<In>(b), static_cast<Out>(out), std::size_t(s.width), std::size_t(s.height)};
}

const Idioms kSpellings{
    volume("volume in blocks of 8 by 8 by 4", {8, 8, 4}),
    volume("volume in blocks of 4 by 8 by 8", {4, 8, 8}),
    with_fields(
        "pointers in a struct", [](Arrays x, Sizes s) { return fields(x.a, x.b, x.out, s); }, kSum),
    with_fields(
        "one array as input and output", [](Arrays x, Sizes s) { return fields(x.a, x.out, x.out, s); },
        [](In a, In, Out out, Sizes s) {
          for (int i = 0; i < s.count; ++i) out[i] += a[i];
        }),
    with_fields(
        "two arrays in one allocation",
        [](Arrays x, Sizes s) { return fields(x.a, static_cast<Out>(x.out) + s.count, x.out, s); },
        [](In a, In, Out out, Sizes s) {
          for (int i = 0; i < s.count; ++i) out[i] = a[i] + out[s.count + i];
        },
        2),
    twins<float>(
        "index of size_t", kBlock, in_line,
        [](In a, In b, Out out, Sizes s) {
          const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
          if (i >= std::size_t(s.count)) return;
          out[i] = a[i] + b[i];
        },
        kSum),
    twins<float>(
        "constant for the block's width", {16, 16}, in_squares,
        [](In a, In b, Out out, Sizes s) {
          const unsigned x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y, width = s.width;
          if (x < width && y < unsigned(s.height)) out[y * width + x] = a[y * width + x] + b[y * width + x];
        },
        kSum),
    twins<float>(
        "grid-stride update, long index", kBlock, [](Sizes) { return 64; },
        [](In a, In, Out out, Sizes s) {
          for (long i = blockIdx.x * blockDim.x + threadIdx.x; i < s.count; i += blockDim.x * gridDim.x)
            out[i] += 2 * a[i];
        },
        kUpdate),
    twins<float>(
        "a block for each row", 128, [](Sizes s) { return s.height; },
        [](In a, In, Out out, Sizes s) {
          a += blockIdx.x * s.width, out += blockIdx.x * s.width;
          for (int x = threadIdx.x; x < s.width; x += blockDim.x) out[x] += 2 * a[x];
        },
        kUpdate),
    twins<float>(
        "four items, a block apart", kBlock, [](Sizes s) { return blocks_for(s.count, 4 * kBlock); },
        [](In a, In b, Out out, Sizes s) {
          for (int k = 0, i = blockIdx.x * blockDim.x * 4 + threadIdx.x; k < 4; ++k, i += blockDim.x) {
            if (i < s.count) out[i] = a[i] + b[i];
          }
        },
        kSum),
    twins<float>(
        "four items, each tested", kBlock, [](Sizes s) { return blocks_for(s.count, 4 * kBlock); },
        [](In a, In b, Out out, Sizes s) {
          const int first = 4 * (blockIdx.x * blockDim.x + threadIdx.x);
          for (int k = 0; k < 4; ++k) {
            if (first + k < s.count) out[first + k] = a[first + k] + b[first + k];
          }
        },
        kSum),
    twins<float>(
        "rows along x in blocks of 8 by 8", {8, 8},
        [](Sizes s) { return dim3(blocks_for(s.height, 8), blocks_for(s.width, 8)); },
        [](In a, In, Out out, Sizes s) {
          const int row = blockIdx.x * blockDim.x + threadIdx.x, column = blockIdx.y * blockDim.y + threadIdx.y;
          if (row < s.height && column < s.width) out[row * s.width + column] += 2 * a[row * s.width + column];
        },
        kUpdate),
    twins<float>(
        "plain blocks of 1 by 256", {1, kBlock}, in_line,
        [](In a, In b, Out out, Sizes s) {
          const int i = blockIdx.x * blockDim.y + threadIdx.y;
          if (i < s.count) out[i] = a[i] + b[i];
        },
        kSum),
    twins<float>(
        "sixteen items each", 64, [](Sizes s) { return blocks_for(s.count / 16, 64); },
        [](In a, In b, Out out, Sizes s) {
          const int first = 16 * (blockIdx.x * blockDim.x + threadIdx.x);
          if (first + 16 > s.count) return;
          for (int k = 0; k < 16; ++k) out[first + k] = a[first + k] + b[first + k];
        },
        [](In a, In b, Out out, Sizes s) {
          for (int i = 0; i < s.count / 16 * 16; ++i) out[i] = a[i] + b[i];
        }),
    twins<float>(
        "thread's number in blocks of 10 by 10", {10, 10}, [](Sizes s) { return blocks_for(s.count, 100); },
        [](In a, In b, Out out, Sizes s) {
          const int i = blockIdx.x * blockDim.x * blockDim.y + threadIdx.y * blockDim.x + threadIdx.x;
          if (i < s.count) out[i] = a[i] + b[i];
        },
        kSum),
    twins<float>(
        "blocks of one thread", 1, [](Sizes s) { return s.count; },
        [](In a, In b, Out out, Sizes) { out[blockIdx.x] = a[blockIdx.x] + b[blockIdx.x]; }, kSum),
    plane<Byte>("image of bytes", {16, 16},
                [](const Byte* a, const Byte* b, Byte* out, int x, int y, Sizes s) {
                  out[y * s.width + x] = a[y * s.width + x] > b[y * s.width + x] ? 255 : 0;
                }),
    flat_beside(
        "three indices from divisions",
        [](In a, In b, Out out, int i, Sizes s) {
          const int rows = s.height / 4 + s.one, x = i % s.width, y = i / s.width % rows, z = i / s.width / rows;
          out[(z * rows + y) * s.width + x] = a[i] * b[z] + b[y];
        },
        [](In a, In b, Out out, Sizes s) {
          const int rows = s.height / 4 + s.one;
          for (int row = 0; row < s.height; ++row) {
            for (int i = row * s.width; i < (row + 1) * s.width; ++i) out[i] = a[i] * b[row / rows] + b[row % rows];
          }
        }),
    flat_beside(
        "interior from a division",
        [](In a, In, Out out, int i, Sizes s) {
          const int x = i % s.width, y = i / s.width;
          if (x > 0 && x < s.width - 1 && y > 0 && y < s.height - 1) out[i] = a[i - 1] + a[i + 1] + a[i - s.width];
        },
        [](In a, In, Out out, Sizes s) {
          for (int y = 1; y < s.height - 1; ++y) {
            for (int i = y * s.width + 1; i < (y + 1) * s.width - 1; ++i) out[i] = a[i - 1] + a[i + 1] + a[i - s.width];
          }
        }),
    plane("transpose", {16, 16},
          [](In a, In, Out out, int x, int y, Sizes s) { out[x * s.height + y] = a[y * s.width + x]; }),
    plane("periodic stencil", {32, 4},
          [](In a, In, Out out, int x, int y, Sizes s) {
            const int left = x == 0 ? s.width - 1 : x - 1, right = x == s.width - 1 ? 0 : x + 1;
            out[y * s.width + x] = a[y * s.width + left] + a[y * s.width + right] + a[(y + 1) % s.height * s.width + x];
          }),
};

}  // namespace
}  // namespace rukh::bench
