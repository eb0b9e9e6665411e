// The OpenCL twins of the kernels in kernels.hip, which describes them.

kernel void empty(void) {}

kernel void fill(global int* data, int value, int n) {
  const int i = get_global_id(0);
  if (i < n) data[i] = value;
}

kernel void triad(global float* restrict a, global const float* restrict b, global const float* restrict c, float scale,
                  int n) {
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) a[i] = b[i] + scale * c[i];
}

kernel void stencil2d(global float* restrict out, global const float* restrict in, int n) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  out[i] = 0.2f * (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]);
}

kernel void matmul(global float* restrict c, global const float* restrict a, global const float* restrict b, int n) {
  local float a_tile[16][16], b_tile[16][16];
  const int tx = get_local_id(0), ty = get_local_id(1), column = get_group_id(0) * 16 + tx,
            row = get_group_id(1) * 16 + ty;
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    a_tile[ty][tx] = a[row * n + start + tx];
    b_tile[ty][tx] = b[(start + ty) * n + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += a_tile[ty][k] * b_tile[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + column] = sum;
}

kernel void reduce(global float* restrict sums, global const float* restrict in, int n) {
  local float partial[256];
  const int t = get_local_id(0), i = get_global_id(0);
  partial[t] = i < n ? in[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int span = get_local_size(0) / 2; span > 0; span /= 2) {
    if (t < span) partial[t] += partial[t + span];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) sums[get_group_id(0)] = partial[0];
}

kernel void scan(global int* restrict out, global const int* restrict in) {
  local int sums[256];
  const int t = get_local_id(0), i = get_global_id(0);
  sums[t] = in[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int span = 1; span < 256; span *= 2) {
    const int before = t >= span ? sums[t - span] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    sums[t] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[i] = sums[t];
}

kernel void transpose(global float* restrict out, global const float* restrict in, int n) {
  local float tile[32][33];
  const int tx = get_local_id(0), ty = get_local_id(1), left = get_group_id(0) * 32, top = get_group_id(1) * 32;
  for (int j = 0; j < 32; j += 8) tile[ty + j][tx] = in[(top + ty + j) * n + left + tx];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = 0; j < 32; j += 8) out[(left + ty + j) * n + top + tx] = tile[tx][ty + j];
}

kernel void histogram(global int* restrict bins, global const unsigned char* restrict bytes, int n) {
  local int counts[256];
  counts[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_add(&counts[bytes[i]], 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
}

kernel void nbody(global float4* restrict accelerations, global const float4* restrict bodies, int n) {
  local float4 tile[256];
  const int i = get_global_id(0);
  const float4 self = bodies[i];
  float ax = 0, ay = 0, az = 0;
  for (int start = 0; start < n; start += 256) {
    tile[get_local_id(0)] = bodies[start + get_local_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < 256; ++j) {
      const float4 other = tile[j];
      const float dx = other.x - self.x, dy = other.y - self.y, dz = other.z - self.z;
      const float inverse = rsqrt(dx * dx + dy * dy + dz * dz + 0.01f), pull = other.w * inverse * inverse * inverse;
      ax += dx * pull;
      ay += dy * pull;
      az += dz * pull;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  accelerations[i] = (float4)(ax, ay, az, 0);
}

float normal_cdf(float x) {
  const float k = 1 / (1 + 0.2316419f * fabs(x));
  const float series =
      k * (0.31938153f + k * (-0.356563782f + k * (1.781477937f + k * (-1.821255978f + k * 1.330274429f))));
  const float tail = 0.39894228f * exp(-0.5f * x * x) * series;
  return x > 0 ? 1 - tail : tail;
}

kernel void black_scholes(global float* restrict values, global const float* restrict spots,
                          global const float* restrict strikes, global const float* restrict years, float rate,
                          float volatility, int n) {
  const int i = get_global_id(0);
  if (i >= n) return;
  const float spot = spots[i], strike = strikes[i], time = years[i], spread = volatility * sqrt(time);
  const float d1 = (log(spot / strike) + (rate + 0.5f * volatility * volatility) * time) / spread;
  const float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread), discounted = strike * exp(-rate * time);
  values[i] = spot * n1 - discounted * n2;
  values[n + i] = discounted * (1 - n2) - spot * (1 - n1);
}

kernel void mandelbrot(global int* restrict out, int width, float step, int limit) {
  const int x = get_global_id(0), y = get_global_id(1);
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

kernel void spmv(global float* restrict y, global const int* restrict starts, global const int* restrict columns,
                 global const float* restrict values, global const float* restrict x, int n) {
  const int row = get_global_id(0);
  if (row >= n) return;
  float sum = 0;
  for (int k = starts[row]; k < starts[row + 1]; ++k) sum += values[k] * x[columns[k]];
  y[row] = sum;
}

kernel void bfs(global const int* restrict depths, global int* restrict reached, global const int* restrict starts,
                global const int* restrict targets, int level, int n) {
  const int vertex = get_global_id(0);
  if (vertex >= n || depths[vertex] != level) return;
  for (int k = starts[vertex]; k < starts[vertex + 1]; ++k) {
    const int target = targets[k];
    if (depths[target] < 0) reached[target] = 1;
  }
}

kernel void settle(global int* restrict depths, global int* restrict reached, int depth, int n) {
  const int vertex = get_global_id(0);
  if (vertex >= n || reached[vertex] == 0) return;
  depths[vertex] = depth;
  reached[vertex] = 0;
}

kernel void bitonic(global int* restrict out, global const int* restrict in) {
  local int keys[512];
  const int t = get_local_id(0), base = get_group_id(0) * 512;
  keys[t] = in[base + t];
  keys[t + 256] = in[base + t + 256];
  for (int size = 2; size <= 512; size *= 2) {
    for (int span = size / 2; span > 0; span /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const int low = 2 * t - (t & (span - 1)), a = keys[low], b = keys[low + span];
      if ((a > b) == ((low & size) == 0)) {
        keys[low] = b;
        keys[low + span] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[base + t] = keys[t];
  out[base + t + 256] = keys[t + 256];
}

kernel void stencil3d(global float* restrict out, global const float* restrict in, int n, int planes) {
  const int x = get_global_id(0), y = get_global_id(1);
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

float uniform_float(unsigned counter) {
  unsigned x = counter * 0x2c1b3c6d;
  x = (x ^ x >> 15) * 0x297a2d39;
  return ((x ^ x >> 14) >> 8) * 0x1p-24f;
}

kernel void monte_carlo(global int* restrict hits, int samples) {
  const unsigned i = get_global_id(0);
  int count = 0;
  for (int k = 0; k < samples; ++k) {
    const unsigned counter = 2 * (i * samples + k);
    const float x = uniform_float(counter), y = uniform_float(counter + 1);
    if (x * x + y * y < 1) ++count;
  }
  hits[i] = count;
}

kernel void softmax(global float* restrict out, global const float* restrict in, int width) {
  const int lane = get_sub_group_local_id();
  for (int row = get_sub_group_id(); row < 32; row += get_num_sub_groups()) {
    const int start = (get_group_id(0) * 32 + row) * width;
    float most = -INFINITY, sum = 0;
    for (int j = lane; j < width; j += get_max_sub_group_size()) most = fmax(most, in[start + j]);
    most = sub_group_reduce_max(most);
    for (int j = lane; j < width; j += get_max_sub_group_size()) sum += exp(in[start + j] - most);
    sum = sub_group_reduce_add(sum);
    const float scale = 1 / sum;
    for (int j = lane; j < width; j += get_max_sub_group_size()) out[start + j] = exp(in[start + j] - most) * scale;
  }
}
