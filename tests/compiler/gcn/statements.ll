; What statements cost, which the tests that run them cannot see.
; RUN: rukh-opt -rukh=translate-assembly,place-named-registers,widen-shared-addresses %s | FileCheck %s

target datalayout = "e-p3:32:32-p5:32:32-A5"

@tile = internal addrspace(3) global [64 x i32] undef

; CHECK-LABEL: @empty(
; CHECK-NEXT: fence syncscope("singlethread")
; CHECK-NEXT: ret i32 %v
define i32 @empty(i32 %v) {
  %r = call i32 asm sideeffect "", "=v,0"(i32 %v)
  ret i32 %r
}

; CHECK-LABEL: @arithmetic_orders_no_memory(
; CHECK-NEXT: fmul float %a, %b
; CHECK-NEXT: ret float
define float @arithmetic_orders_no_memory(float %a, float %b) {
  %r = call float asm sideeffect "v_mul_f32 $0, $1, $2", "=v,v,v"(float %a, float %b)
  ret float %r
}

; CHECK-LABEL: @mask_within_a_statement(
; CHECK-NOT: ballot
; CHECK: select i1
; CHECK-NOT: ballot
; CHECK: ret i32
define i32 @mask_within_a_statement(i32 %a, i32 %b) {
  %r = call i32 asm "v_cmp_lt_i32 vcc_lo, $1, $2\0Av_cndmask_b32 $0, $1, $2, vcc_lo", "=v,v,v,~{vcc}"(i32 %a, i32 %b)
  ret i32 %r
}

; CHECK-LABEL: @carry_that_nothing_reads(
; CHECK-NOT: ballot
; CHECK: ret i64
define i64 @carry_that_nothing_reads(i32 %a, i64 %c) {
  %carry = alloca i32, addrspace(5)
  %both = call {i64, i32} asm "v_mad_u64_u32 $0, $1, $2, $2, $3", "=v,=s,v,v"(i32 %a, i64 %c)
  %mask = extractvalue {i64, i32} %both, 1
  store i32 %mask, ptr addrspace(5) %carry
  %r = extractvalue {i64, i32} %both, 0
  ret i64 %r
}

; CHECK-LABEL: @pointer_stays_whole(
; CHECK-NOT: inttoptr
; CHECK: getelementptr i8, ptr %p, i32 8
define void @pointer_stays_whole(ptr %p, i32 %v) {
  call void asm sideeffect "global_store_dword $0, $1, off offset:8", "v,v"(ptr %p, i32 %v)
  ret void
}

; CHECK-LABEL: @one_shared_variable(
; CHECK-NOT: inttoptr
; CHECK: getelementptr i8, ptr addrspacecast (ptr addrspace(3) @tile to ptr)
define amdgpu_kernel void @one_shared_variable(i32 %i) {
  %p = getelementptr i32, ptr addrspace(3) @tile, i32 %i
  %address = ptrtoint ptr addrspace(3) %p to i32
  call void asm sideeffect "ds_write_b32 $0, $1", "v,v"(i32 %address, i32 %i)
  ret void
}
