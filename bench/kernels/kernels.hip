// The benchmark's kernels, written for a GPU. Blocks have 256 threads. Each but `count`, which only graphs run, has a
// twin of the same name in kernels.cl.
#include <hip/hip_runtime.h>

#include <stdexcept>

#include "backend.hpp"

namespace rukh::bench {

__global__ void empty() {}

__global__ void count(int* launches) { atomicAdd(launches, 1); }

__global__ void fill(int* data, int value, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) data[i] = value;
}

__global__ void triad(float* __restrict__ a, const float* __restrict__ b, const float* __restrict__ c, float scale,
                      int n) {
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) a[i] = b[i] + scale * c[i];
}

__global__ void stencil2d(float* __restrict__ out, const float* __restrict__ in, int n) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

__global__ void matmul(float* __restrict__ c, const float* __restrict__ a, const float* __restrict__ b, int n) {
  __shared__ float a_tile[16][16], b_tile[16][16];
  const int tx = threadIdx.x, ty = threadIdx.y, column = blockIdx.x * 16 + tx, row = blockIdx.y * 16 + ty;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    __syncthreads();
    for (int k = 0; k < 16; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    __syncthreads();
  }
  c[row * n + column] = sum;
}

__global__ void reduce(float* __restrict__ sums, const float* __restrict__ in, int n) {
  __shared__ float partial[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  partial[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int span = blockDim.x / 2; span > 0; span /= 2) {
    if (t < span) partial[t] += partial[t + span];
    __syncthreads();
  }
  if (t == 0) sums[blockIdx.x] = partial[0];
}

// The inclusive prefix sums of each block, by Hillis and Steele's method.
__global__ void scan(int* __restrict__ out, const int* __restrict__ in) {
  __shared__ int sums[256];
  const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  sums[t] = in[i];
  __syncthreads();
  for (int span = 1; span < 256; span *= 2) {
    const int before = t >= span ? sums[t - span] : 0;
    __syncthreads();
    sums[t] += before;
    __syncthreads();
  }
  out[i] = sums[t];
}

// A block of 32 by 8 threads moves a tile of 32 by 32.
__global__ void transpose(float* __restrict__ out, const float* __restrict__ in, int n) {
  __shared__ float tile[32][33];
  const int tx = threadIdx.x, ty = threadIdx.y, left = blockIdx.x * 32, top = blockIdx.y * 32;
  for (int j = 0; j < 32; j += 8) tile[ty + j][tx] = in[(top + ty + j) * n + left + tx];
  __syncthreads();
  for (int j = 0; j < 32; j += 8) out[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}

__global__ void histogram(int* __restrict__ bins, const unsigned char* __restrict__ bytes, int n) {
  __shared__ int counts[256];
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    atomicAdd(&counts[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]);
}

// A body is its position and, in w, its mass.
__global__ void nbody(float4* __restrict__ accelerations, const float4* __restrict__ bodies, int n) {
  __shared__ float4 tile[256];
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const float4 self = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int start = 0; start < n; start += 256) {
    tile[threadIdx.x] = bodies[start + threadIdx.x];
    __syncthreads();
    for (int j = 0; j < 256; ++j) {
      const float4 other = tile[j];
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), pull = other.w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    __syncthreads();
  }
  accelerations[i] = make_float4(ax, ay, az, 0);
}

// The normal distribution function, by formula 26.2.17 of Abramowitz and Stegun.
__device__ float normal_cdf(float x) {
  const float k = 1 / (1 + 0.2316419f * fabsf(x));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * expf(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

// Writes the n calls, then the n puts.
__global__ void black_scholes(float* __restrict__ values, const float* __restrict__ spots,
                              const float* __restrict__ strikes, const float* __restrict__ years, float rate,
                              float volatility, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const float spot = spots[i], strike = strikes[i], time = years[i], spread = volatility * sqrtf(time);
  const float d1 = (logf(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
  const float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), discounted = strike * expf(-rate * time);
  values[i] = spot * n1 - discounted * n2;
  values[n + i] = discounted * (1 - n2) - spot * (1 - n1);
}

__global__ void mandelbrot(int* __restrict__ out, int width, float step, int limit) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  const float cr = x * step - 2, ci = y * step - 1;
  float zr = 0, zi = 0;
  int rounds = 0;
  while (rounds < limit && zr * zr + zi * zi <= 4) {
    const float next = zr * zr - zi * zi + cr;
    zi = 2 * zr * zi + ci;
    zr = next;
    ++rounds;
  }
  out[y * width + x] = rounds;
}

// A thread for each row of a matrix in compressed sparse row form.
__global__ void spmv(float* __restrict__ y, const int* __restrict__ starts, const int* __restrict__ columns,
                     const float* __restrict__ values, const float* __restrict__ x, int n) {
  const int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= n) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

// One level of a breadth-first search, in two steps. A vertex that has not been reached has depth -1.
__global__ void bfs(const int* __restrict__ depths, int* __restrict__ reached, const int* __restrict__ starts,
                    const int* __restrict__ targets, int level, int n) {
  const int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (vertex >= n || depths[vertex] != level) return;
  for (int k = starts[vertex]; k < starts[vertex + 1]; ++k) {
    const int target = targets[k];
    if (depths[target] < 0) reached[target] = 1;
  }
}

__global__ void settle(int* __restrict__ depths, int* __restrict__ reached, int depth, int n) {
  const int vertex = blockIdx.x * blockDim.x + threadIdx.x;
  if (vertex >= n || reached[vertex] == 0) return;
  depths[vertex] = depth;
  reached[vertex] = 0;
}

// Each block sorts 512 keys.
__global__ void bitonic(int* __restrict__ out, const int* __restrict__ in) {
  __shared__ int keys[512];
  const int t = threadIdx.x, base = blockIdx.x * 512;
  keys[t] = in[base + t];
  keys[t + 256] = in[base + t + 256];
  for (int size = 2; size <= 512; size *= 2) {
    for (int span = size / 2; span > 0; span /= 2) {
      __syncthreads();
      const int low = 2 * t - (t & (span - 1)), a = keys[low], b = keys[low + span];
      if ((a > b) == ((low & size) == 0)) {
        keys[low] = b;
        keys[low + span] = a;
      }
    }
  }
  __syncthreads();
  out[base + t] = keys[t];
  out[base + t + 256] = keys[t + 256];
}

// Seven points. Each thread marches along z, and keeps three planes' values in registers.
__global__ void stencil3d(float* __restrict__ out, const float* __restrict__ in, int n, int planes) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int plane = n * n;
  float below = in[y * n + x], here = in[plane + y * n + x];
  for (int z = 1; z < planes - 1; ++z) {
    const int i = z * plane + y * n + x;
    const float above = in[i + plane];
    out[i] = 0.4f * here + 0.1f * (below + above + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
    below = here;
    here = above;
  }
}

__device__ float uniform_float(unsigned counter) {
  unsigned x = counter * 0x2c1b3c6d;
  x = (x ^ x >> 15) * 0x297a2d39;
  return ((x ^ x >> 14) >> 8) * 0x1p-24f;
}

// Counts the random points of the unit square that fall in the unit circle.
__global__ void monte_carlo(int* __restrict__ hits, int samples) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  int count = 0;
  for (int k = 0; k < samples; ++k) {
    const unsigned counter = 2 * (i * samples + k);
    const float x = uniform_float(counter), y = uniform_float(counter + 1);
    if (x * x + y * y < 1) ++count;
  }
  hits[i] = count;
}

// A block takes 32 rows, and a wave one row at a time.
__global__ void softmax(float* __restrict__ out, const float* __restrict__ in, int width) {
  const int lane = threadIdx.x % warpSize;
  for (int row = threadIdx.x / warpSize; row < 32; row += blockDim.x / warpSize) {
    const int start = (blockIdx.x * 32 + row) * width;
    float most = -INFINITY, sum = 0;
    for (int j = lane; j < width; j += warpSize) most = fmaxf(most, in[start + j]);
    for (int span = warpSize / 2; span > 0; span /= 2) most = fmaxf(most, __shfl_xor(most, span));
    for (int j = lane; j < width; j += warpSize) sum += expf(in[start + j] - most);
    for (int span = warpSize / 2; span > 0; span /= 2) sum += __shfl_xor(sum, span);
    const float scale = 1 / sum;
    for (int j = lane; j < width; j += warpSize) out[start + j] = expf(in[start + j] - most) * scale;
  }
}

const void* hip_kernel(const std::string& name) {
#define KERNEL(kernel)                             \
  {                                                \
    #kernel, reinterpret_cast<const void*>(kernel) \
  }
  const std::pair<const char*, const void*> kernels[] = {
      KERNEL(empty),         KERNEL(fill),       KERNEL(triad),       KERNEL(stencil2d), KERNEL(matmul),
      KERNEL(reduce),        KERNEL(scan),       KERNEL(transpose),   KERNEL(histogram), KERNEL(nbody),
      KERNEL(black_scholes), KERNEL(mandelbrot), KERNEL(spmv),        KERNEL(bfs),       KERNEL(settle),
      KERNEL(bitonic),       KERNEL(stencil3d),  KERNEL(monte_carlo), KERNEL(softmax),   KERNEL(count)};
#undef KERNEL
  for (const auto& [known, function] : kernels) {
    if (name == known) return function;
  }
  throw std::runtime_error("no kernel " + name);
}

}  // namespace rukh::bench
