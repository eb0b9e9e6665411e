; RUN: rukh-opt -rukh=use-ptx-arithmetic,translate-atomics,hide-dynamic-allocations %s | FileCheck %s

; CHECK-LABEL: @barrier_implies_block_fences(
; CHECK-NEXT: call void @llvm.nvvm.barrier
; CHECK-NEXT: fence syncscope("device") acquire
define void @barrier_implies_block_fences() {
  fence syncscope("workgroup") release
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  fence syncscope("agent") acquire
  ret void
}

; CHECK-LABEL: @ordered_update(
; CHECK-NEXT: fence syncscope("device") release
; CHECK-NEXT: atomicrmw add ptr %p, i32 1 syncscope("device") monotonic
; CHECK-NEXT: fence syncscope("device") acquire
define void @ordered_update(ptr %p) "rukh-kernel" {
  atomicrmw add ptr %p, i32 1 syncscope("agent") acq_rel
  ret void
}

; CHECK-LABEL: @system_updates(
; CHECK: call i32 asm sideeffect "atom.relaxed.sys.add.u32 {{.*}}(ptr %p, i32 -1)
; CHECK: call i64 asm sideeffect "atom.relaxed.sys.max.u64
; CHECK: cmpxchg ptr %p, i32 {{%[a-z0-9]+}}, i32 {{%[a-z0-9]+}} monotonic
define void @system_updates(ptr %p) "rukh-kernel" {
  atomicrmw sub ptr %p, i32 1 monotonic
  atomicrmw umax ptr %p, i64 1 monotonic
  atomicrmw nand ptr %p, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @small_addends_take_a_loop(
; CHECK-NEXT: atomicrmw fadd ptr %p, float 1.0
; CHECK: fcmp olt float
; CHECK: load atomic i32, ptr %p
; CHECK: cmpxchg ptr %p
; CHECK: atomicrmw fadd ptr %p, float %x
define void @small_addends_take_a_loop(ptr %p, float %x) "rukh-kernel" {
  atomicrmw fadd ptr %p, float 1.0 syncscope("agent") monotonic
  atomicrmw fadd ptr %p, float %x syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: @address_may_be_private(
; CHECK-NEXT: [[PRIVATE:%[0-9]+]] = call i1 @llvm.nvvm.isspacep.local(ptr %p)
; CHECK-NEXT: br i1 [[PRIVATE]]
; CHECK: store i32
; CHECK: atomicrmw or
define i32 @address_may_be_private(ptr %p) {
  %old = atomicrmw or ptr %p, i32 1 syncscope("agent") monotonic
  ret i32 %old
}

; CHECK-LABEL: @only_rough_quotients_are_approximated(
; CHECK-NEXT: %exact = fdiv float
; CHECK-NEXT: @llvm.nvvm.rcp.approx.ftz.f(float %y)
; CHECK-NEXT: fmul afn float %exact
define float @only_rough_quotients_are_approximated(float %x, float %y) {
  %exact = fdiv float %x, %y
  %rough = fdiv afn float %exact, %y
  ret float %rough
}

; CHECK-LABEL: @conversions(
; CHECK-NEXT: @llvm.nvvm.f2i.rz
; CHECK-NEXT: @llvm.nvvm.d2i.rz
; CHECK-NEXT: fcmp ord double %d, %d
define void @conversions(float %f, double %d) {
  call i32 @llvm.fptosi.sat.i32.f32(float %f)
  call i32 @llvm.fptosi.sat.i32.f64(double %d)
  ret void
}

; CHECK-LABEL: @dynamic_allocation_is_hidden(
; CHECK-NEXT: %fixed = alloca
; CHECK-NEXT: %dynamic = alloca
; CHECK-NEXT: [[LOCAL:%[0-9]+]] = addrspacecast ptr %dynamic to ptr addrspace(5)
; CHECK-NEXT: [[HIDDEN:%[0-9]+]] = call ptr addrspace(5) asm {{.*}}@never ld.volatile{{.*}}(ptr addrspace(5) [[LOCAL]])
; CHECK-NEXT: [[GENERIC:%[0-9]+]] = addrspacecast ptr addrspace(5) [[HIDDEN]] to ptr
; CHECK-NEXT: store ptr %fixed, ptr [[GENERIC]]
define void @dynamic_allocation_is_hidden(i32 %n) "rukh-kernel" {
  %fixed = alloca [4 x i32]
  %dynamic = alloca ptr, i32 %n
  store ptr %fixed, ptr %dynamic
  ret void
}
