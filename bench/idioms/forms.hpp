// The usual ways to write an idiom. A body is the work of one thread, written once: it runs as a kernel behind the
// usual bounds test, and inside a plain loop. Only the loop is told that the arrays do not overlap, as few kernels say
// so.
#pragma once

#include <hip/hip_runtime.h>

#include <algorithm>

#include "idiom.hpp"

namespace rukh::bench {

/// The numbers 0 to 15, in no order.
template <class Number>
void fill_with(void* array, std::size_t bytes, unsigned seed) {
  for (unsigned i = 0; i < bytes / sizeof(Number); ++i)
    static_cast<Number*>(array)[i] = static_cast<Number>((i + seed) * 0x9e3779b1U >> 28);
}

/// The types of a body's arrays, which are its first three parameters.
template <class Body, class In, class Out, class... Rest>
__host__ __device__ std::pair<In, Out> items_of(void (Body::*)(const In*, const In*, Out*, Rest...) const);
template <class Body>
using InOf = decltype(items_of(&Body::operator()))::first_type;
template <class Body>
using OutOf = decltype(items_of(&Body::operator()))::second_type;

/// A body that takes its own position: (a, b, out, sizes).
template <class Body>
__global__ void as_kernel(const InOf<Body>* a, const InOf<Body>* b, OutOf<Body>* out, Sizes s) {
  Body{}(a, b, out, s);
}

template <class Body>
[[gnu::noinline]] void as_loop(const InOf<Body>* __restrict a, const InOf<Body>* __restrict b,
                               OutOf<Body>* __restrict out, Sizes s) {
  Body{}(a, b, out, s);
}

/// A kernel and a loop of their own. `grid` gives the number of blocks for the sizes.
template <class Number, class Kernel, class Loop>
Idiom twins(const std::string& name, dim3 block, const std::function<dim3(Sizes)>& grid, Kernel, Loop,
            unsigned items_each = 1) {
  using In = InOf<Kernel>;
  using Out = OutOf<Kernel>;
  return {name, items_each * std::max(sizeof(In), sizeof(Out)), fill_with<Number>,
          [=](Arrays x, Sizes s) {
            as_kernel<Kernel><<<grid(s), block>>>(static_cast<const In*>(x.a), static_cast<const In*>(x.b),
                                                  static_cast<Out*>(x.out), s);
          },
          [](Arrays x, Sizes s) {
            as_loop<Loop>(static_cast<const InOf<Loop>*>(x.a), static_cast<const InOf<Loop>*>(x.b),
                          static_cast<OutOf<Loop>*>(x.out), s);
          }};
}

inline constexpr unsigned kBlock = 256;

inline unsigned blocks_for(int count, unsigned block) { return (count + block - 1) / block; }

/// A thread for each of `count` indices: (a, b, out, i, sizes), beside a loop of its own: (a, b, out, sizes).
template <class Number = float, class Body, class Loop>
Idiom flat_beside(const std::string& name, Body, Loop loop, unsigned items_each = 1) {
  const auto kernel = [](const InOf<Body>* a, const InOf<Body>* b, OutOf<Body>* out, Sizes s) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < s.count) Body{}(a, b, out, i, s);
  };
  return twins<Number>(name, kBlock, [](Sizes s) { return blocks_for(s.count, kBlock); }, kernel, loop, items_each);
}

/// The same, beside a loop over the same body.
template <class Number = float, class Body>
Idiom flat(const std::string& name, Body body, unsigned items_each = 1) {
  const auto loop = [](const InOf<Body>* a, const InOf<Body>* b, OutOf<Body>* out, Sizes s) {
    for (int i = 0; i < s.count; ++i) Body{}(a, b, out, i, s);
  };
  return flat_beside<Number>(name, body, loop, items_each);
}

/// A thread for each point of a rectangle: (a, b, out, x, y, sizes).
template <class Number = float, class Body>
Idiom plane(const std::string& name, dim3 block, Body, unsigned items_each = 1) {
  const auto kernel = [](const InOf<Body>* a, const InOf<Body>* b, OutOf<Body>* out, Sizes s) {
    const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < s.width && y < s.height) Body{}(a, b, out, x, y, s);
  };
  const auto loop = [](const InOf<Body>* a, const InOf<Body>* b, OutOf<Body>* out, Sizes s) {
    for (int y = 0; y < s.height; ++y) {
      for (int x = 0; x < s.width; ++x) Body{}(a, b, out, x, y, s);
    }
  };
  const auto grid = [=](Sizes s) { return dim3(blocks_for(s.width, block.x), blocks_for(s.height, block.y)); };
  return twins<Number>(name, block, grid, kernel, loop, items_each);
}

}  // namespace rukh::bench
