// Kernels that only move elements: transposes, gemm's packing, and the streaming copy.
#pragma once

#include "libs/dense/cpu/simd/vector.hpp"

HWY_BEFORE_NAMESPACE();
namespace rukh::linalg::cpu::HWY_NAMESPACE {

/// Calls `visit(first, access)` for vectors that cover `size` elements. The last may overlap the one before it.
template <class T, class Visit>
HWY_INLINE void cover(Index size, Visit visit) {
  if (size < kLanes<T>) return visit(0, Access<T, true>{size});
  for (Index i = 0; i < size; i += kLanes<T>) visit(std::min(i, size - kLanes<T>), Access<T, false>{kLanes<T>});
}

/// Evenly spaced runs of elements, indexed as an array of their addresses would be.
template <class T>
struct Runs {
  T* first;
  Index stride;

  HWY_INLINE T* operator[](Index i) const { return first + i * stride; }
  HWY_INLINE Runs operator+(Index i) const {
    T* start = (*this)[i];
    make_opaque(start);  // or each address costs a multiplication
    return {start, stride};
  }
};

/// to[j][i] := from[i][j] for i < rows and j < cols.
template <class T, class From, class To>
HWY_INLINE void transpose(Index rows, Index cols, From from, To to) {
  constexpr Index kHalf = kLanes<T> / 2;
  cover<T>(rows, [&](Index i, auto out) RUKH_INLINE_LAMBDA {
    const From from_i = from + i;
    cover<T>(cols, [&]<bool kPartial>(Index j, Access<T, kPartial> in) RUKH_INLINE_LAMBDA {
      const auto row = [&](Index r) RUKH_INLINE_LAMBDA { return from_i[std::min(r, out.size - 1)] + j; };
      Vec<T> square[kLanes<T>];
      if constexpr (kPartial || HWY_TARGET == HWY_SSE4) {
        RUKH_UNROLL for (Index r = 0; r < kLanes<T>; ++r) square[r] = in.get(row(r));
        transpose_square<T>(square);
      } else {  // loads by halves make the first exchange
        const hn::Half<Tag<T>> half;
        RUKH_UNROLL for (Index r = 0; r < kLanes<T>; ++r) {
          const Index low = r % kHalf, part = r - low;
          square[r] = hn::Combine(Tag<T>(), hn::LoadU(half, reals(row(low + kHalf) + part)),
                                  hn::LoadU(half, reals(row(low) + part)));
          asm("" : "+v"(square[r].raw));
        }
        transpose_square<T, kHalf / 2>(square);
      }
      const To to_j = to + j;
      RUKH_UNROLL for (Index r = 0; r < kLanes<T>; ++r) {
        if (r < in.size) out.put(square[r], to_j[r] + i);
      }
    });
  });
}

/// to := from, where `to` is column-major and `from` has either order.
template <class T>
HWY_NOINLINE void copy_matrix(const T* from, Index row_stride, Index col_stride, T* to, Index ld, Index rows,
                              Index cols) {
  if (row_stride != 1) return transpose<T>(rows, cols, Runs<const T>{from, row_stride}, Runs<T>{to, ld});
  for (Index j = 0; j < cols; ++j, from += col_stride, to += ld)
    cover<T>(rows, [&](Index i, auto access) RUKH_INLINE_LAMBDA { access.put(access.get(from + i), to + i); });
}

/// Packs panels of kWidth rows, each of them column-major and dense.
template <class T, Index kWidth>
Panels<T> pack(Matrix<const T> a, T* packed) {
  const Index k = a.cols, whole = a.rows / kWidth * kWidth;
  if (a.row_stride == 1) {
    // A few columns at a time, so that reads run along memory and writes fill whole cache lines.
    constexpr Index kColumns = 8;
    for (Index first = 0; first < k; first += kColumns) {
      const Index cols = std::min(kColumns, k - first);
      for (Index i = 0; i < whole; i += kWidth) {
        const T* from = &a(i, first);
        T* to = packed + i * k + first * kWidth;
        for (Index j = 0; j < cols; ++j, from += a.col_stride, to += kWidth) {
          RUKH_UNROLL for (Index line = 0; line < kWidth; line += kCacheLine / sizeof(T)) {
            __builtin_prefetch(from + kColumns * a.col_stride + line, 0, 2);
          }
          std::memcpy(to, from, kWidth * sizeof(T));
        }
      }
    }
  } else {
    for (Index i = 0; i < whole; i += kWidth) {
      const T* from = &a(i, 0);
      T* to = packed + i * k;
      const auto row = [=](Index r) RUKH_INLINE_LAMBDA { return from + r * a.row_stride; };
      // In stretches of one cache line, each of which first asks for the same line of the next panel.
      constexpr Index kLine = kCacheLine / sizeof(T);
      if (k < kLine) copy_matrix(from, a.row_stride, 1, to, kWidth, kWidth, k);
      for (Index next = 0; k >= kLine && next < k; next += kLine) {
        const Index first = std::min(next, k - kLine);
        RUKH_UNROLL for (Index r = 0; r < kWidth; ++r) __builtin_prefetch(row(kWidth + r) + first, 0, 2);
        transpose<T>(kWidth, kLine, Runs<const T>{from + first, a.row_stride}, Runs<T>{to + first * kWidth, kWidth});
      }
    }
  }
  if (whole < a.rows)
    copy_matrix(&a(whole, 0), a.row_stride, a.col_stride, packed + whole * k, kWidth, a.rows - whole, k);
  return {packed, k, 1, kWidth, a.conjugate, true};
}

template <class T>
void stream(const T* from, T* to, Index size) {
  const hn::ScalableTag<std::uint8_t> d;
  const auto* in = reinterpret_cast<const std::uint8_t*>(from);
  auto* out = reinterpret_cast<std::uint8_t*>(to);
  const Index bytes = size * sizeof(T);
  Index done = std::min<Index>(bytes, -reinterpret_cast<std::uintptr_t>(out) % kCacheLine);
  std::memcpy(out, in, done);
  for (; done + kCacheLine <= bytes; done += kCacheLine) {
    __builtin_prefetch(in + done + 2048, 0, 2);
    RUKH_UNROLL for (Index i = 0; i < kCacheLine; i += HWY_MAX_BYTES) {
      hn::Stream(hn::LoadU(d, in + done + i), d, out + done + i);
    }
  }
  std::memcpy(out + done, in + done, bytes - done);
  _mm_sfence();
}

}  // namespace rukh::linalg::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
