; RUN: rukh-opt -rukh=translate-atomics %s | FileCheck %s
@cell = internal addrspace(3) global i32 undef

; CHECK-LABEL: @every_scope_goes_with_the_system(
; CHECK: load ptr addrspace(1), ptr addrspace(1) @"$rukh_host_pages"
; CHECK: call i64 @__rukh_update_on_host(i64 2, i64 4, ptr %p, i64 4294967295
; CHECK: atom.relaxed.sys.add.u32
; CHECK: call i64 @__rukh_update_on_host(i64 1, i64 2, ptr %p, i64 2, i64 1)
; CHECK: cmpxchg ptr %p, i16 1, i16 2 syncscope("device")
define void @every_scope_goes_with_the_system(ptr %p) "rukh-kernel" {
  atomicrmw sub ptr %p, i32 1 monotonic
  cmpxchg ptr %p, i16 1, i16 2 syncscope("agent") monotonic monotonic
  ret void
}

; CHECK-LABEL: @other_kernels_are_left_alone(
; CHECK-NOT: rukh
; CHECK: ret void
define void @other_kernels_are_left_alone(ptr %p) "rukh-kernel" {
  atomicrmw add ptr %p, i32 1 syncscope("agent") monotonic
  atomicrmw add ptr addrspace(3) @cell, i32 1 monotonic
  ret void
}
