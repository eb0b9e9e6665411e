// The instructions that wait, order memory, or advise the hardware, and gfx12's barrier of two parts.

#include "compiler/devicelib/ordering.hpp"

using namespace rukh::ordering;

// A wave that has signalled counts as having arrived once it waits, which is never earlier than on AMD. So any wave may
// have been the first.
RUKH_INTRINSIC("amdgcn.s.barrier.signal", void, signal, (int)) { forget_memory(); }
RUKH_INTRINSIC("amdgcn.s.barrier.signal.isfirst", bool, signal_first, (int)) {
  forget_memory();
  return __rukh_thread_index() < __rukh_wave_size();
}
RUKH_INTRINSIC("amdgcn.s.barrier.wait", void, wait, (int)) { __rukh_barrier(); }

RUKH_INTRINSIC("amdgcn.s.sleep.var", void, sleep, (u32 units)) {
  __rukh_sleep(32 * (units & 127));
  forget_memory();
}

/// lower_builtins lets through only the message that asks for the time.
RUKH_INTRINSIC("amdgcn.s.sendmsg.rtn", u64, message, (u32)) { return time_of(__rukh_clock()); }

#define RUKH_WAIT(counter) \
  RUKH_INTRINSIC("amdgcn.s.wait." #counter, void, wait_for_##counter, (u32)) { finish_accesses(); }
RUKH_WAIT(bvhcnt)
RUKH_WAIT(dscnt)
RUKH_WAIT(expcnt)
RUKH_WAIT(kmcnt)
RUKH_WAIT(loadcnt)
RUKH_WAIT(samplecnt)
RUKH_WAIT(storecnt)

#define RUKH_CACHE_CONTROL(name, function) \
  RUKH_INTRINSIC("amdgcn." name, void, function, ()) { __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent"); }
RUKH_CACHE_CONTROL("buffer.wbinvl1", flush_vector_cache)
RUKH_CACHE_CONTROL("buffer.wbinvl1.vol", flush_volatile_vectors)
RUKH_CACHE_CONTROL("s.dcache.inv", drop_scalar_cache)
RUKH_CACHE_CONTROL("s.dcache.inv.vol", drop_volatile_scalars)
RUKH_CACHE_CONTROL("s.dcache.wb", write_scalar_cache)
RUKH_CACHE_CONTROL("s.dcache.wb.vol", write_volatile_scalars)

#define RUKH_HINT(name, function) \
  RUKH_INTRINSIC("amdgcn." name, void, function, (u32)) { forget_memory(); }
RUKH_HINT("iglp.opt", choose_schedule)
RUKH_HINT("s.nop", idle)
RUKH_HINT("s.incperflevel", raise_level)
RUKH_HINT("s.decperflevel", lower_level)
RUKH_HINT("s.ttracedata", trace)
RUKH_HINT("s.ttracedata.imm", trace_constant)

RUKH_INTRINSIC("amdgcn.s.prefetch.data", void, prefetch, (const void*, u32)) {}
