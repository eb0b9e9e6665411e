// The meanings of branches, waits, barriers and hints, and the reasons why whole families have none.

#include "compiler/gcn/meanings.hpp"

namespace rukh::compiler::gcn {
namespace {

void branch(Operation& o) {
  if (o.operand(0).kind != Operand::Kind::other) throw Refusal{"a branch must name a label"};
  Value* condition = o.builder.getTrue();
  if (o.name != "s_branch") {
    const Register tested = o.name.contains("scc") ? kScc : o.name.contains("vcc") ? kVcc : kExec;
    Value* value = o.wave.read(tested, tested == kScc ? o.word : o.wave.mask_type());
    condition = o.name.ends_with("1") || o.name.ends_with("nz") ? o.builder.CreateIsNotNull(value)
                                                                : o.builder.CreateIsNull(value);
  }
  o.wave.jump(o.operand(0).text, condition);
}

/// Every access is complete when its instruction ends, so it does not matter how many a wait allows to be pending.
void wait_for_memory(Operation& o) {
  o.ignore_modifiers();
  o.call("s.waitcnt", o.builder.getVoidTy(), o.builder.getInt32(0));
}

/// Programs empty a cache, or write it back, to make a fence.
void maintain_cache(Operation& o) {
  o.ignore_modifiers();
  o.builder.CreateFence(AtomicOrdering::AcquireRelease);
}

void ask_for_time(Operation& o) {
  if (!StringRef(o.operand(1).text).contains("GET_REALTIME"))
    throw Refusal{"it speaks to a part of AMD's hardware that Rukh lacks"};
  o.write(0, o.wave.reinterpret(o.call("s.memrealtime", o.builder.getInt64Ty()), o.words_of(0)));
}

void do_nothing(Operation& o) { o.ignore_modifiers(); }

Meaning::Emit plain_call(StringRef intrinsic) {
  return [=](Operation& o) {
    FunctionType* type = type_of_builtin(o.builder.getContext(), intrinsic);
    SmallVector<Value*> arguments;
    if (type->getNumParams() != 0) arguments.push_back(o.read(0, type->getParamType(0)));
    Value* result = o.call(intrinsic, type->getReturnType(), arguments);
    if (!result->getType()->isVoidTy()) o.write(0, result);
  };
}

Meaning::Emit refuse(StringRef reason) {
  return [=](Operation&) { throw Refusal{reason.str()}; };
}

}  // namespace

ArrayRef<Meaning> control_meanings() {
  static const Meaning kMeanings[] = {
      {"s_branch|s_cbranch_(scc[01]|vccn?z|execn?z)", branch},
      {"s_waitcnt(_(vm|vs|lgkm)cnt)?|s_wait_((load|store|ds|km)cnt.*|idle)", wait_for_memory},
      {"buffer_(wbinvl1.*|gl[01]_inv|wbl2|inv|invl2)|global_(inv|wb|wbinv)|s_gl1_inv|s_dcache_(inv|wb).*",
       maintain_cache},
      {"[sv]_nop|ds_nop|s_wait(cnt)?_.*|s_delay_alu|s_clause|s_setprio|s_wakeup|s_icache_inv|s_(in|de)cperflevel|"
       "v_pipeflush|v_clrexcp|s_atc_probe.*|s_ttracedata.*|s_inst_prefetch|s_set_inst_prefetch_distance|s_(buffer_)?"
       "prefetch_.*",
       do_nothing},
      {"s_barrier", plain_call("s.barrier")},
      {"s_barrier_signal", plain_call("s.barrier.signal")},
      {"s_barrier_wait", plain_call("s.barrier.wait")},
      {"s_sleep(_var)?", plain_call("s.sleep")},
      {"s_memtime", plain_call("s.memtime")},
      {"s_memrealtime", plain_call("s.memrealtime")},
      {"s_sendmsg_rtn_b..", ask_for_time},
      {"s_endpgm", plain_call("endpgm")},
      {"s_trap", [](Operation& o) { o.builder.CreateIntrinsic(Intrinsic::trap, {}); }},

      {"s_[gs]etreg_.*|s_(round|denorm)_mode|s_setvskip|s_set_gpr_idx_.*|s_sethalt|s_setkill",
       refuse("it uses a mode or a status register of AMD's hardware")},
      {"s_sendmsg.*|ds_(gws|ordered)_.*", refuse("it speaks to a part of AMD's hardware that Rukh lacks")},
      {"[sv]_(mov|swap)rel.*", refuse("it chooses a physical register at run time")},
      {"s_(get|set|swap)pc_b64|s_call_b64|s_rfe_b64", refuse("it uses the address of machine code")},
      {"(s_)?scratch_.*", refuse("it uses the layout of AMD's private memory")},
      {"(image|tbuffer|v_interp|l?ds_(param|direct|bvh))_.*|exp(ort)?|buffer_.*_format_.*",
       refuse("it needs AMD's graphics hardware")},
  };
  return kMeanings;
}

}  // namespace rukh::compiler::gcn
