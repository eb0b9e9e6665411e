// Makes each case's input, and computes its result on the host.
#include "kernels/cases.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <utility>

namespace rukh::bench {
namespace {

using Floats = std::vector<float>;
using Ints = std::vector<int>;

unsigned scramble(unsigned counter) {
  unsigned x = counter * 0x2c1b3c6d;
  x = (x ^ x >> 15) * 0x297a2d39;
  return x ^ x >> 14;
}

float uniform_float(unsigned counter) { return float(scramble(counter) >> 8) * 0x1p-24f; }

template <class T>
std::vector<T> random_array(int n, unsigned seed, float low, float high) {
  std::vector<T> array(n);
  for (int i = 0; i < n; ++i) array[i] = T(low + (high - low) * uniform_float(i + (seed << 27)));
  return array;
}

/// Starts a case whose result is zero before the first launch.
template <class T>
KernelCase expecting(std::vector<T> expected, double tolerance = 0, double outliers = 0) {
  KernelCase result{{}, {}, tolerance, outliers};
  result.job.arrays.emplace_back(expected.size() * sizeof(T));
  result.expected = std::move(expected);
  return result;
}
constexpr Array kResult{0};

template <class T>
Array input(KernelCase& c, const std::vector<T>& data) {
  const auto bytes = std::as_bytes(std::span(data));
  c.job.arrays.emplace_back(bytes.begin(), bytes.end());
  return Array(c.job.arrays.size() - 1);
}

template <class... Arguments>
void launch(KernelCase& c, const char* kernel, int threads, Arguments... arguments) {
  c.job.launches.push_back({kernel, {unsigned(threads + 255) / 256, 1}, {256, 1}, {arguments...}});
}

/// Covers `width` by `height` with blocks that are `block_width` wide.
template <class... Arguments>
void launch_2d(KernelCase& c, const char* kernel, unsigned width, unsigned height, unsigned block_width,
               Arguments... arguments) {
  const unsigned block_height = 256 / block_width;
  c.job.launches.push_back(
      {kernel, {width / block_width, height / block_height}, {block_width, block_height}, {arguments...}});
}

/// The side of a square that has 1 / `shrink` of the area.
int side(int full, int shrink) { return int(full / std::sqrt(shrink)); }

KernelCase triad(int shrink) {
  const int n = (1 << 25) / shrink;
  const Floats b = random_array<float>(n, 1, 0, 1), c = random_array<float>(n, 2, 0, 1);
  Floats a(n);
  for (int i = 0; i < n; ++i) a[i] = b[i] + 3 * c[i];
  KernelCase result = expecting(std::move(a), 1e-6);
  launch(result, "triad", 1024 * 256, kResult, input(result, b), input(result, c), 3.0f, n);
  return result;
}

KernelCase stencil2d(int shrink) {
  const int n = side(4096, shrink);
  const Floats in = random_array<float>(n * n, 1, 0, 1);
  Floats out(in.size());
  for (int y = 1; y < n - 1; ++y) {
    for (int i = y * n + 1; i < (y + 1) * n - 1; ++i)
      out[i] = (in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 5;
  }
  KernelCase result = expecting(std::move(out), 1e-6);
  launch_2d(result, "stencil2d", n, n, 32, kResult, input(result, in), n);
  return result;
}

KernelCase matmul(int shrink) {
  const int n = int(1024 / std::cbrt(shrink)) / 16 * 16;
  const Floats a = random_array<float>(n * n, 1, -1, 1), b = random_array<float>(n * n, 2, -1, 1);
  Floats c(a.size());
  for (int i = 0; i < n; ++i) {
    for (int k = 0; k < n; ++k) {
      const float factor = a[i * n + k];
      for (int j = 0; j < n; ++j) c[i * n + j] += factor * b[k * n + j];
    }
  }
  KernelCase result = expecting(std::move(c), 1e-4);
  launch_2d(result, "matmul", n, n, 16, kResult, input(result, a), input(result, b), n);
  return result;
}

KernelCase reduce(int shrink) {
  const int n = (1 << 24) / shrink;
  const Floats in = random_array<float>(n, 1, 0, 1);
  Floats sums(n / 256);
  for (int i = 0; i < n; ++i) sums[i / 256] += in[i];
  KernelCase result = expecting(std::move(sums), 1e-5);
  launch(result, "reduce", n, kResult, input(result, in), n);
  return result;
}

KernelCase scan(int shrink) {
  const int n = (1 << 23) / shrink;
  const Ints in = random_array<int>(n, 1, 0, 1000);
  Ints out(n);
  for (int i = 0; i < n; i += 256) std::partial_sum(&in[i], &in[i] + 256, &out[i]);
  KernelCase result = expecting(std::move(out));
  launch(result, "scan", n, kResult, input(result, in));
  return result;
}

KernelCase transpose(int shrink) {
  const int n = side(4096, shrink);
  Floats out(size_t(n) * n);
  for (int i = 0; i < n * n; ++i) out[i] = uniform_float(i % n * n + i / n);
  KernelCase result = expecting(std::move(out));
  launch_2d(result, "transpose", n, n / 4, 32, kResult, input(result, random_array<float>(n * n, 0, 0, 1)), n);
  return result;
}

KernelCase histogram(int shrink) {
  const int n = (1 << 24) / shrink;
  const auto bytes = random_array<uint8_t>(n, 1, 0, 255.99f);
  Ints bins(256);
  for (const uint8_t byte : bytes) ++bins[byte];
  KernelCase result = expecting(std::move(bins));
  launch(result, "fill", 256, kResult, 0, 256);
  launch(result, "histogram", 512 * 256, kResult, input(result, bytes), n);
  return result;
}

KernelCase nbody(int shrink) {
  const int n = side(16384, shrink);
  const Floats bodies = random_array<float>(4 * n, 1, 0, 4);
  Floats accelerations(bodies.size());
  for (int i = 0; i < 4 * n; i += 4) {
    float ax = 0, ay = 0, az = 0;
#pragma clang loop vectorize(enable)
    for (int j = 0; j < 4 * n; j += 4) {
      const float dx = bodies[j] - bodies[i], dy = bodies[j + 1] - bodies[i + 1], dz = bodies[j + 2] - bodies[i + 2];
      const float square = dx * dx + dy * dy + dz * dz + 0.01f, pull = bodies[j + 3] / (square * std::sqrt(square));
      ax += dx * pull, ay += dy * pull, az += dz * pull;
    }
    accelerations[i] = ax, accelerations[i + 1] = ay, accelerations[i + 2] = az;
  }
  KernelCase result = expecting(std::move(accelerations), 1e-2);  // Sums of terms near 100 that cancel.
  launch(result, "nbody", n, kResult, input(result, bodies), n);
  return result;
}

KernelCase black_scholes(int shrink) {
  const int n = (1 << 22) / shrink;
  const float rate = 0.02f, volatility = 0.3f;
  const Floats spots = random_array<float>(n, 1, 5, 30), strikes = random_array<float>(n, 2, 1, 100),
               years = random_array<float>(n, 3, 0.25, 10);
  const auto cdf = [](float x) { return std::erfc(-x / std::sqrt(2.0f)) / 2; };
  Floats values(size_t{2} * n);
  for (int i = 0; i < n; ++i) {
    const float spread = volatility * std::sqrt(years[i]), discounted = strikes[i] * std::exp(-rate * years[i]);
    const float d1 = std::log(spots[i] / discounted) / spread + spread / 2;
    values[i] = spots[i] * cdf(d1) - discounted * cdf(d1 - spread);
    values[n + i] = values[i] - spots[i] + discounted;
  }
  KernelCase result = expecting(std::move(values), 1e-4);
  launch(result, "black_scholes", n, kResult, input(result, spots), input(result, strikes), input(result, years), rate,
         volatility, n);
  return result;
}

KernelCase mandelbrot(int shrink) {
  const int height = side(1024, shrink), width = height * 3 / 2, limit = 256;
  const float step = 2.0f / height;
  Ints out(size_t(width) * height);
  for (int i = 0; i < width * height; ++i) {
    const int x = i % width, y = i / width;
    const float cr = x * step - 2, ci = y * step - 1;
    int rounds = 0;
    for (float zr = 0, zi = 0; rounds < limit && zr * zr + zi * zi <= 4; ++rounds) {
      zi = 2 * std::exchange(zr, zr * zr - zi * zi + cr) * zi + ci;
    }
    out[i] = rounds;
  }
  KernelCase result = expecting(std::move(out), 0, 0.005);
  launch_2d(result, "mandelbrot", width, height, 16, kResult, width, step, limit);
  return result;
}

struct Graph {
  Ints starts{0}, targets;
};

/// Each vertex has from 1 to `most` edges, to vertices within `reach` after it.
Graph random_graph(int n, unsigned most, unsigned reach) {
  Graph graph;
  for (int vertex = 0; vertex < n; ++vertex) {
    for (unsigned k = 0; k <= scramble(~vertex) % most; ++k)
      graph.targets.push_back((vertex + scramble(graph.targets.size() + 1) % reach) % n);
    graph.starts.push_back(graph.targets.size());
  }
  return graph;
}

KernelCase spmv(int shrink) {
  const int n = (1 << 19) / shrink;
  const Graph graph = random_graph(n, 31, 4096);
  const Floats values = random_array<float>(graph.targets.size(), 1, -1, 1), x = random_array<float>(n, 2, -1, 1);
  Floats y(n);
  for (int row = 0; row < n; ++row) {
    for (int k = graph.starts[row]; k < graph.starts[row + 1]; ++k) y[row] += values[k] * x[graph.targets[k]];
  }
  KernelCase result = expecting(std::move(y), 1e-5);
  launch(result, "spmv", n, kResult, input(result, graph.starts), input(result, graph.targets), input(result, values),
         input(result, x), n);
  return result;
}

KernelCase bfs(int shrink) {
  const int n = (1 << 20) / shrink;
  const Graph graph = random_graph(n, 11, n);
  Ints depths(n, -1), queue{0};
  depths[0] = 0;
  for (size_t head = 0; head < queue.size(); ++head) {
    const int vertex = queue[head];
    for (int k = graph.starts[vertex]; k < graph.starts[vertex + 1]; ++k) {
      if (const int target = graph.targets[k]; depths[target] < 0) {
        depths[target] = depths[vertex] + 1;
        queue.push_back(target);
      }
    }
  }
  const int levels = depths[queue.back()] + 1;
  KernelCase result = expecting(std::move(depths));
  const Array starts = input(result, graph.starts), targets = input(result, graph.targets);
  launch(result, "fill", n, kResult, -1, n);
  launch(result, "fill", 1, kResult, 0, 1);
  const Array reached = input(result, Ints(n));
  for (int level = 0; level < levels; ++level) {
    launch(result, "bfs", n, kResult, reached, starts, targets, level, n);
    launch(result, "settle", n, kResult, reached, level + 1, n);
  }
  return result;
}

KernelCase bitonic(int shrink) {
  const int n = (1 << 20) / shrink;
  const Ints keys = random_array<int>(n, 1, -1e6, 1e6);
  Ints sorted = keys;
  for (int i = 0; i < n; i += 512) std::sort(&sorted[i], &sorted[i] + 512);
  KernelCase result = expecting(std::move(sorted));
  launch(result, "bitonic", n / 2, kResult, input(result, keys));
  return result;
}

KernelCase stencil3d(int shrink) {
  const int n = 512, planes = 64 / shrink, plane = n * n;
  const Floats in = random_array<float>(planes * plane, 1, 0, 1);
  Floats out(in.size());
  for (int i = plane; i < (planes - 1) * plane; ++i) {
    if (const int x = i % n, y = i / n % n; x == 0 || y == 0 || x == n - 1 || y == n - 1) continue;
    out[i] = (4 * in[i] + in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane]) / 10;
  }
  KernelCase result = expecting(std::move(out), 1e-6);
  launch_2d(result, "stencil3d", n, n, 32, kResult, input(result, in), n, planes);
  return result;
}

KernelCase monte_carlo(int shrink) {
  const int n = (1 << 18) / shrink, samples = 128;
  Ints hits(n);
  for (int i = 0; i < n * samples; ++i) {
    const float x = uniform_float(2 * i), y = uniform_float(2 * i + 1);
    hits[i / samples] += x * x + y * y < 1;
  }
  KernelCase result = expecting(std::move(hits), 0, 1e-4);
  launch(result, "monte_carlo", n, kResult, samples);
  return result;
}

KernelCase softmax(int shrink) {
  const int rows = 16384 / shrink, width = 256;
  const Floats in = random_array<float>(rows * width, 1, -8, 8);
  Floats out(in.size());
  for (int start = 0; start < rows * width; start += width) {
    float sum = 0;
    for (int j = start; j < start + width; ++j) sum += out[j] = std::exp(in[j]);
    for (int j = start; j < start + width; ++j) out[j] /= sum;
  }
  KernelCase result = expecting(std::move(out), 1e-6);
  launch(result, "softmax", rows / 32 * 256, kResult, input(result, in), width);
  return result;
}

#define CASE(name) {#name, name}
constexpr CaseMaker kCases[] = {CASE(triad),         CASE(stencil2d),  CASE(matmul),      CASE(reduce),
                                CASE(scan),          CASE(transpose),  CASE(histogram),   CASE(nbody),
                                CASE(black_scholes), CASE(mandelbrot), CASE(spmv),        CASE(bfs),
                                CASE(bitonic),       CASE(stencil3d),  CASE(monte_carlo), CASE(softmax)};
#undef CASE

}  // namespace

std::span<const CaseMaker> kernel_cases() { return kCases; }

}  // namespace rukh::bench
