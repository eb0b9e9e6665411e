// The loads and stores behind AMD's buffer instructions. Those take any address, as the CPU's do and NVIDIA's do not.
#pragma once

#include "compiler/devicelib/words.hpp"

using u8 = unsigned char;
using u16 = unsigned short;

// clang-format off
/// Applies a macro to each size in bytes, with its type.
#define RUKH_FOR_ACCESS_SIZES(apply) \
  apply(1, u8)                       \
  apply(2, u16)                      \
  apply(4, u32)                      \
  apply(8, rukh::words::Words<2>)    \
  apply(12, rukh::words::Words<3>)   \
  apply(16, rukh::words::Words<4>)
// clang-format on

extern "C" {

/// Whether the device's own load and store of that size take the address.
[[gnu::const]] bool __rukh_can_access(const char* address, u32 bytes);

#define RUKH_DECLARE_ACCESSES(bytes, T)                         \
  T __rukh_load_##bytes(const char* address, bool is_volatile); \
  void __rukh_store_##bytes(char* address, T value, bool is_volatile);
RUKH_FOR_ACCESS_SIZES(RUKH_DECLARE_ACCESSES)
}

namespace rukh::accesses {

/// Clang would access a vector of three words as one of four.
template <class T>
inline constexpr bool kIsTriple = __is_same(T, words::Words<3>);

template <class T, int Alignment>
[[gnu::always_inline]] T load(const char* address, bool is_volatile = false) {
  if constexpr (kIsTriple<T>) {
    return words::from_fields<3>(32, [&](u64 i) { return load<u32, Alignment>(address + 4 * i, is_volatile); });
  } else {
    using Aligned [[gnu::aligned(Alignment), gnu::may_alias]] = T;
    if (is_volatile) return *reinterpret_cast<const volatile Aligned*>(address);
    return *reinterpret_cast<const Aligned*>(address);
  }
}

template <class T, int Alignment>
[[gnu::always_inline]] void store(char* address, T value, bool is_volatile = false) {
  using Aligned [[gnu::aligned(Alignment), gnu::may_alias]] = T;
  if constexpr (kIsTriple<T>) {
    for (long i = 0; i < 3; ++i) store<u32, Alignment>(address + 4 * i, value[i], is_volatile);
  } else if (is_volatile) {
    *reinterpret_cast<volatile Aligned*>(address) = value;
  } else {
    *reinterpret_cast<Aligned*>(address) = value;
  }
}

}  // namespace rukh::accesses
