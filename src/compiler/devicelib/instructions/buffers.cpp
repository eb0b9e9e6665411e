// Accesses through a buffer's descriptor, and loads that go straight to shared memory.
//
// lower/buffers.cpp takes each descriptor apart, and calls the entry for the size of the access. A word that is out of
// range reads as zero, and is not written. The usual access is one comparison and a plain load or store.

#include "compiler/devicelib/accesses.hpp"
#include "compiler/devicelib/waves.hpp"

using namespace rukh::accesses;
using rukh::waves::read_first;

RUKH_REPLACEABLE bool __rukh_can_access(const char*, u32) { return true; }

#define RUKH_DEFINE_ACCESSES(bytes, T)                                                   \
  RUKH_REPLACEABLE T __rukh_load_##bytes(const char* address, bool is_volatile) {        \
    return load<T, 1>(address, is_volatile);                                             \
  }                                                                                      \
  RUKH_REPLACEABLE void __rukh_store_##bytes(char* address, T value, bool is_volatile) { \
    store<T, 1>(address, value, is_volatile);                                            \
  }
RUKH_FOR_ACCESS_SIZES(RUKH_DEFINE_ACCESSES)

namespace {

template <int Bytes>
struct Sized;

#define RUKH_NAME_ACCESSES(bytes, T)                    \
  template <>                                           \
  struct Sized<bytes> {                                 \
    using Type = T;                                     \
    static constexpr auto load = __rukh_load_##bytes;   \
    static constexpr auto store = __rukh_store_##bytes; \
  };
RUKH_FOR_ACCESS_SIZES(RUKH_NAME_ACCESSES)

template <int Bytes>
using Data = typename Sized<Bytes>::Type;

bool is_gfx9() { return __rukh_gpu_version() < 0x1000; }
bool is_from_gfx11() { return __rukh_gpu_version() >= 0x1100; }

/// Whether the instruction's cache policy says so, or asks for what other compute units see.
bool is_volatile(u32 policy) { return (policy & (__rukh_gpu_version() >= 0x1200 ? 0x80000018 : 0x80000011)) != 0; }

/// A descriptor, with the operands that choose a record of it.
struct Buffer {
  char* base;
  u32 shape;  ///< the 16 bits above the base
  u32 records;
  u32 flags;
  u32 indexed;  ///< 1 for the `struct` forms
  u32 index;
  u32 start;  ///< the scalar offset

  bool adds_lane() const { return (flags >> 23 & 1) != 0; }
  u32 format() const { return is_gfx9() ? flags >> 15 & 15 : flags >> 12 & (is_from_gfx11() ? 63 : 127); }
  u32 stride() const { return (shape & 0x3fff) | (is_gfx9() && adds_lane() ? format() << 14 : 0); }
  u32 swizzle() const { return adds_lane() || (indexed != 0 && !is_gfx9()) ? shape >> (is_from_gfx11() ? 14 : 15) : 0; }
  bool is_linear() const { return swizzle() == 0; }

  [[gnu::always_inline]] Buffer with_lane() const {
    Buffer own = *this;
    if (adds_lane() && !(indexed != 0 && is_from_gfx11())) own.index += __rukh_lane();
    return own;
  }

  /// The offset at which the range ends.
  [[gnu::always_inline]] u32 end() const {
    constexpr u32 kNever = ~0U;
    const u32 raw = __builtin_elementwise_sub_sat(records, start);
    const u32 by_index = index < records ? kNever : 0;
    if (is_gfx9() && adds_lane() && indexed == 0) return kNever;
    if (format() == 0 && !(is_gfx9() && adds_lane())) return 0;  // nothing is bound
    if (is_gfx9()) return indexed != 0 && stride() != 0 ? by_index : raw;
    switch (flags >> 28 & 3) {
      case 0: return stride() == 0 && !is_from_gfx11() ? records : by_index & stride();
      case 1: return by_index;
      case 2: return records != 0 ? kNever : 0;
      default: return is_linear() || stride() == 0 ? raw : index < raw ? stride() : 0;
    }
  }

  [[gnu::always_inline]] bool holds(u32 offset, u32 bytes) const {
    return offset < __builtin_elementwise_sub_sat(end(), bytes - 1);
  }

  char* linear_address(u32 offset) const { return base + start + u64{index} * stride() + offset; }

  /// A swizzled buffer interleaves the elements of a group of records.
  char* address(u32 offset) const {
    if (is_linear()) return linear_address(offset);
    const u32 element = swizzle() == 3 ? 16 : 4, group = 8U << (flags >> 21 & 3);
    const u32 member = index & (group - 1), within = offset & (element - 1);
    return base + start + u64{index - member} * stride() + u64{offset - within} * group + (member * element + within);
  }

  /// Whether the lanes' addresses differ only by their own operands.
  bool is_simple() const { return is_linear() && !adds_lane(); }

  /// Whether one instruction of the device can make the access.
  [[gnu::always_inline]] bool is_plain(u32 offset, u32 bytes) const {
    return is_simple() && holds(offset, bytes) && __rukh_can_access(linear_address(offset), bytes);
  }

  /// If not, whether some words may be in range.
  [[gnu::always_inline]] bool may_hold_part(u32 offset, u32 bytes) const {
    return !is_simple() || holds(offset, bytes < 4 ? bytes : 4);
  }
};

/// The buffer of all memory from an address on.
Buffer unbounded(const char* base) {
  constexpr u32 kRawBytes = 0x30020000;
  return {const_cast<char*>(base), 0, ~0U, kRawBytes, 0, 0, 0};
}

template <int Bytes>
[[gnu::cold, gnu::noinline]] Data<Bytes> load_words(Buffer buffer, u32 offset) {
  if constexpr (Bytes <= 4) {
    return buffer.holds(offset, Bytes) ? load<Data<Bytes>, 1>(buffer.address(offset)) : 0;
  } else {
    Data<Bytes> value = 0;
#pragma nounroll
    for (u32 i = 0; i < Bytes / 4 && buffer.holds(offset, 4 * i + 4); ++i)
      value[i] = load<u32, 1>(buffer.address(offset + 4 * i));
    return value;
  }
}

template <int Bytes>
[[gnu::cold, gnu::noinline]] void store_words(Buffer buffer, u32 offset, Data<Bytes> value) {
  if constexpr (Bytes <= 4) {
    if (buffer.holds(offset, Bytes)) store<Data<Bytes>, 1>(buffer.address(offset), value);
  } else {
#pragma nounroll
    for (u32 i = 0; i < Bytes / 4 && buffer.holds(offset, 4 * i + 4); ++i)
      store<u32, 1>(buffer.address(offset + 4 * i), value[i]);
  }
}

template <int Bytes>
[[gnu::always_inline]] Data<Bytes> load_from(Buffer buffer, u32 offset, u32 policy) {
  if (buffer.is_plain(offset, Bytes)) return Sized<Bytes>::load(buffer.linear_address(offset), is_volatile(policy));
  return buffer.may_hold_part(offset, Bytes) ? load_words<Bytes>(buffer.with_lane(), offset) : 0;
}

template <int Bytes>
[[gnu::always_inline]] void store_to(Buffer buffer, u32 offset, u32 policy, Data<Bytes> value) {
  if (buffer.is_plain(offset, Bytes)) {
    Sized<Bytes>::store(buffer.linear_address(offset), value, is_volatile(policy));
  } else if (buffer.may_hold_part(offset, Bytes)) {
    store_words<Bytes>(buffer.with_lane(), offset, value);
  }
}

/// Each lane has a place of one word or of four, and the places start at the first lane's pointer.
template <int Bytes>
[[gnu::always_inline]] void put_in_shared(char* shared, Data<Bytes> value) {
  const auto own = static_cast<u32>(reinterpret_cast<u64>(shared));
  char* place = shared + static_cast<int>(read_first(own) - own + __rukh_lane() * (Bytes <= 4 ? 4 : 16));
  store_to<Bytes <= 4 ? 4 : Bytes>(unbounded(place), 0, 0, value);
}

[[gnu::always_inline]] void load_to_shared(Buffer buffer, u32 offset, u32 policy, char* shared, u32 bytes) {
  switch (bytes) {
    case 1: return put_in_shared<1>(shared, load_from<1>(buffer, offset, policy));
    case 2: return put_in_shared<2>(shared, load_from<2>(buffer, offset, policy));
    case 4: return put_in_shared<4>(shared, load_from<4>(buffer, offset, policy));
    case 12: return put_in_shared<12>(shared, load_from<12>(buffer, offset, policy));
    default: return put_in_shared<16>(shared, load_from<16>(buffer, offset, policy));
  }
}

}  // namespace

// Each entry starts with the members of a Buffer, the offset and the cache policy.
#define RUKH_BUFFER_ENTRY(name, result, function, ...)                                               \
  [[gnu::always_inline]] RUKH_INTRINSIC(                                                             \
      "buffer." name, result, function,                                                              \
      (char* base, u32 shape, u32 records, u32 flags, u32 indexed, u32 index, u32 start, u32 offset, \
       [[maybe_unused]] u32 policy __VA_OPT__(, ) __VA_ARGS__))
#define RUKH_BUFFER \
  Buffer { base, shape, records, flags, indexed, index, start }

// A value of less than a word travels as a word.
#define RUKH_DEFINE_ENTRIES(bytes, T)                                             \
  RUKH_BUFFER_ENTRY("load." #bytes, decltype(+T()), load_##bytes) {               \
    return load_from<bytes>(RUKH_BUFFER, offset, policy);                         \
  }                                                                               \
  RUKH_BUFFER_ENTRY("store." #bytes, void, store_##bytes, decltype(+T()) value) { \
    store_to<bytes>(RUKH_BUFFER, offset, policy, value);                          \
  }
RUKH_FOR_ACCESS_SIZES(RUKH_DEFINE_ENTRIES)

// For atomic operations.
RUKH_BUFFER_ENTRY("holds", u32, holds, u32 bytes) { return RUKH_BUFFER.with_lane().holds(offset, bytes); }
RUKH_BUFFER_ENTRY("address", char*, address) { return RUKH_BUFFER.with_lane().address(offset); }

/// The instruction's own offset counts on both sides.
RUKH_BUFFER_ENTRY("load.lds", void, load_lds, char* shared, u32 bytes, u32 both) {
  load_to_shared(RUKH_BUFFER, offset + both, policy, shared + both, bytes);
}

[[gnu::always_inline]] RUKH_INTRINSIC("amdgcn.global.load.lds", void, global_load_lds,
                                      (const char* from, char* shared, u32 bytes, int offset, u32 policy)) {
  load_to_shared(unbounded(from + offset), 0, policy, shared + offset, bytes);
}
[[gnu::always_inline]] RUKH_INTRINSIC("amdgcn.load.to.lds", void, load_to_lds,
                                      (const char* from, char* shared, u32 bytes, int offset, u32 policy)) {
  load_to_shared(unbounded(from + offset), 0, policy, shared + offset, bytes);
}
