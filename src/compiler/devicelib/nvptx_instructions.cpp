// NVIDIA's own versions of the replaceable functions that stand behind AMD's buffer and byte instructions.

#include "compiler/devicelib/accesses.hpp"

using namespace rukh::accesses;

u32 signed_by_signed(u32 a, u32 b, u32 start) asm("llvm.nvvm.idp4a.s.s");
u32 signed_by_unsigned(u32 a, u32 b, u32 start) asm("llvm.nvvm.idp4a.s.u");
u32 unsigned_by_unsigned(u32 a, u32 b, u32 start) asm("llvm.nvvm.idp4a.u.u");

#define RUKH_DEFINE_ACCESSES(bytes, T)                                  \
  T __rukh_load_##bytes(const char* address, bool is_volatile) {        \
    return load<T, alignment_of(bytes)>(address, is_volatile);          \
  }                                                                     \
  void __rukh_store_##bytes(char* address, T value, bool is_volatile) { \
    store<T, alignment_of(bytes)>(address, value, is_volatile);         \
  }

namespace {

constexpr u32 alignment_of(u32 bytes) { return bytes & -bytes; }

}  // namespace

extern "C" {

bool __rukh_can_access(const char* address, u32 bytes) {
  return (reinterpret_cast<u64>(address) & (alignment_of(bytes) - 1)) == 0;
}
RUKH_FOR_ACCESS_SIZES(RUKH_DEFINE_ACCESSES)

u32 __rukh_multiprocessor() { return __nvvm_read_ptx_sreg_smid(); }

u32 __rukh_dot_signed(u32 a, u32 b, u32 sum) { return signed_by_signed(a, b, sum); }
u32 __rukh_dot_mixed(u32 a, u32 b, u32 sum) { return signed_by_unsigned(a, b, sum); }
u32 __rukh_dot_unsigned(u32 a, u32 b, u32 sum) { return unsigned_by_unsigned(a, b, sum); }

/// NVIDIA's selectors have four bits each.
u32 __rukh_pick_bytes(u32 high, u32 low, u32 selectors) {
  return __nvvm_prmt(low, high, __nvvm_prmt(selectors | selectors >> 4, 0, 0x4420));
}
}
