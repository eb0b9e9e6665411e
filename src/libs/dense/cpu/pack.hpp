// Vectors of real or complex elements, for loops that `at_chosen_level` compiles for each instruction set.
#pragma once

#include <bit>

#include "libs/base/parallel.hpp"
#include "libs/base/step.hpp"
#include "libs/dense/cpu/level.hpp"
#include "libs/dense/cpu/scratch.hpp"

#define RUKH_INLINED __attribute__((always_inline))

namespace rukh::linalg::cpu {

/// Complex elements keep their parts side by side, as memory has them.
template <class T, int kBytes>
struct Pack {
  using R = Real<T>;
  static constexpr int kParts = kBytes / sizeof(R), kSize = kBytes / sizeof(T);
  using Parts = R __attribute__((ext_vector_type(kParts)));

  Parts parts{};

  /// The first `count` elements at `from`, and zeros.
  [[gnu::always_inline]] static Pack load(const T* from, Index count = kSize) {
    if (count < kSize) return load_where(from, elements().parts < static_cast<R>(count));
    Pack pack;
    __builtin_memcpy(&pack.parts, from, kBytes);
    return pack;
  }
  /// Zeros, and the elements at `from` that come after the first `count`. Those are not read.
  [[gnu::always_inline]] static Pack load_after(const T* from, Index count) {
    return load_where(from, elements().parts >= static_cast<R>(static_cast<int>(count)));
  }
  /// `count` is not zero.
  [[gnu::always_inline]] void store(T* to, Index count = kSize) const {
    if (count >= kSize) {
      __builtin_memcpy(static_cast<void*>(to), &parts, kBytes);
    } else if constexpr (kBytes == 64) {
      __builtin_masked_store(__builtin_convertvector(elements().parts < static_cast<R>(count), Mask), parts,
                             reinterpret_cast<R*>(to));
    } else if constexpr (kSize == 2) {
      __builtin_memcpy(static_cast<void*>(to), &parts, sizeof(T));
    } else if constexpr (kSize > 2) {  // AVX2 has a masked store too, but AMD's takes dozens of cycles
      using Half = Pack<T, kBytes / 2>;
      Half{parts.lo}.store(to, count);
      if (count > Half::kSize) Half{parts.hi}.store(to + Half::kSize, count - Half::kSize);
    }
  }

  /// Adds factor x.
  [[gnu::always_inline]] void add(T factor, const Pack& x) {
    parts += real(factor) * x.parts;
    if constexpr (kIsComplex<T>) parts += (factor.im * signs().parts) * x.swapped().parts;
  }
  [[gnu::always_inline]] Pack times(T factor) const {
    Pack result{real(factor) * parts};
    if constexpr (kIsComplex<T>) result.parts += (factor.im * signs().parts) * swapped().parts;
    return result;
  }
  [[gnu::always_inline]] Pack times_i() const { return {signs().parts * swapped().parts}; }
  [[gnu::always_inline]] Pack swapped() const {
    Pack result;
#pragma unroll
    for (int k = 0; k < kParts; ++k) result.parts[k] = parts[k ^ 1];
    return result;
  }
  [[gnu::always_inline]] Pack conjugated() const { return kIsComplex<T> ? Pack{-signs().parts * parts} : *this; }
  [[gnu::always_inline]] Pack reversed() const {
    Pack result;
#pragma unroll
    for (int k = 0; k < kParts; ++k) result.parts[k] = parts[(kParts - 1 - k) ^ int{kIsComplex<T>}];
    return result;
  }
  /// The elements that come after the first `count`, which are those of `before`.
  [[gnu::always_inline]] Pack after(Index count, const Pack& before = {}) const {
    return {elements().parts >= static_cast<R>(static_cast<int>(count)) ? parts : before.parts};
  }
  /// Zeros, and a 1 as element k if there is one.
  [[gnu::always_inline]] static Pack unit(Index k) {
    const Parts places = of([](int part) { return part; }).parts;
    return {places == static_cast<R>(static_cast<int>(k) * (kIsComplex<T> ? 2 : 1)) ? Parts(1) : Parts(0)};
  }
  /// The number of each part's element.
  [[gnu::always_inline]] static Pack elements() {
    return of([](int k) { return kIsComplex<T> ? k / 2 : k; });
  }

  [[gnu::always_inline]] R sum_of_parts() const {
    if constexpr (kParts == 2)
      return parts[0] + parts[1];
    else
      return Pack<R, kBytes / 2>{parts.lo + parts.hi}.sum_of_parts();
  }

 private:
  using Mask = bool __attribute__((ext_vector_type(kParts)));

  template <class F>
  [[gnu::always_inline]] static Pack of(F part) {
    Pack result;
#pragma unroll
    for (int k = 0; k < kParts; ++k) result.parts[k] = part(k);
    return result;
  }
  [[gnu::always_inline]] static Pack signs() {
    return of([](int k) { return k % 2 ? 1 : -1; });
  }
  [[gnu::always_inline]] static Pack load_where(const T* from, const auto& wanted) {
    return {__builtin_masked_load(__builtin_convertvector(wanted, Mask), reinterpret_cast<const R*>(from), Parts{})};
  }
};

template <class R>
using Quad = Pack<R, 4 * sizeof(R)>;

/// The sum of the parts of each of four vectors, which takes far fewer shuffles than four sums.
template <class T, int kBytes>
[[gnu::always_inline]] inline Quad<Real<T>> sums_of_parts(const Pack<T, kBytes>* four) {
  constexpr int kParts = Pack<T, kBytes>::kParts;
  const auto &a = four[0].parts, &b = four[1].parts, &c = four[2].parts, &d = four[3].parts;
  if constexpr (kParts > 4) {
    const Pack<Real<T>, kBytes / 2> halves[] = {{a.lo + a.hi}, {b.lo + b.hi}, {c.lo + c.hi}, {d.lo + d.hi}};
    return sums_of_parts(halves);
  } else if constexpr (kParts == 4) {
    const auto ab = __builtin_shufflevector(a, b, 0, 4, 2, 6) + __builtin_shufflevector(a, b, 1, 5, 3, 7);
    const auto cd = __builtin_shufflevector(c, d, 0, 4, 2, 6) + __builtin_shufflevector(c, d, 1, 5, 3, 7);
    return {__builtin_shufflevector(ab, cd, 0, 1, 6, 7) + __builtin_shufflevector(ab, cd, 2, 3, 4, 5)};
  } else {
    return {{a[0] + a[1], b[0] + b[1], c[0] + c[1], d[0] + d[1]}};
  }
}

/// The greatest abs1 in some vectors, with its place as the key. Of equals it is the first, or the last if `from_end`.
/// Sizes are not negative, so their bits have their order.
template <class P>
class LargestOf {
 public:
  using R = P::R;
  using Integers = decltype(P().parts < P().parts);
  using Integer = std::remove_cvref_t<decltype(Integers()[0])>;

  [[gnu::always_inline]] explicit LargestOf(bool from_end) : tie_(from_end) {}

  /// Its first element has this place.
  [[gnu::always_inline]] void add(const P& x, Index place) {
    P sizes{__builtin_elementwise_abs(x.parts)};
    if constexpr (P::kParts > P::kSize) sizes.parts += sizes.swapped().parts;
    const Integers infinite = std::bit_cast<Integer>(std::numeric_limits<R>::infinity());
    const Integers bits = __builtin_elementwise_min(__builtin_bit_cast(Integers, sizes.parts), infinite);
    const Integers wins = bits + tie_ > most_;
    most_ = wins ? bits : most_;
    where_ = wins ? __builtin_convertvector(P::elements().parts, Integers) + static_cast<Integer>(place) : where_;
  }
  [[gnu::always_inline]] Largest<R> get() const {
    const Integer size = __builtin_reduce_max(most_), none = std::numeric_limits<int>::max();
    const Integer key = __builtin_reduce_min(most_ == size ? where_ ^ -tie_ : Integers(none)) ^ -tie_;
    return {std::bit_cast<R>(size), size > 0 ? static_cast<int>(key) : 0};
  }

 private:
  Integers most_ = 0, where_ = 0;
  Integer tie_;
};

/// An odd number of cache lines keeps columns out of each other's way.
template <class T>
constexpr Index leading_dimension(Index rows) {
  constexpr Index kLine = kCacheLine / sizeof(T);
  return (ceil_div(rows, kLine) | 1) * kLine;
}

/// Zeros, whose columns begin with a vector and may be used up to a multiple of so many vectors.
template <class T>
Matrix<T> take_padded(Scratch& scratch, Index rows, Index cols, Index vectors = 1) {
  const Index grain = vectors * vector_bytes(chosen_level()) / sizeof(T);
  const Index ld = leading_dimension<T>((rows + grain - 1) & -grain);
  T* const data = scratch.take<T>(ld * cols);
  __builtin_memset(static_cast<void*>(data), 0, ld * cols * sizeof(T));
  return {data, rows, cols, 1, ld};
}

/// Calls rows(i, count) for vectors that cover m elements. The short one comes first, so that the whole ones keep their
/// places while a factorisation moves down its columns.
template <class P, class Rows>
[[gnu::always_inline]] inline void cover(Index m, const Rows& rows) {
  const Index head = static_cast<std::size_t>(m) % P::kSize;
  if (head > 0) rows(0, head);
#pragma nounroll
  for (Index i = head; i < m; i += P::kSize) rows(i, P::kSize);
}

/// Returns work(a vector of zeros), compiled for the chosen level and with the width of its vectors.
template <class T, class Work>
[[gnu::always_inline]] inline auto with_vectors(const Work& work) {
  return at_chosen_level([work](auto level) RUKH_INLINED { return work(Pack<T, vector_bytes(level.value)>()); });
}

}  // namespace rukh::linalg::cpu
