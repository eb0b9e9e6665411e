; RUN: rukh-opt -rukh=flatten-address-spaces %s | FileCheck %s --implicit-check-not=addrspace
target datalayout = "e-p3:32:32-p5:32:32-i64:64-A5-G1"

; CHECK: @tile = internal global [4 x i32] undef #[[SHARED:[0-9]+]]
; CHECK: @vtable = constant [1 x ptr] [ptr @local]
@tile = internal addrspace(3) global [4 x i32] undef
@vtable = addrspace(1) constant [1 x ptr addrspace(1)] [ptr addrspace(1) addrspacecast (ptr @local to ptr addrspace(1))]

; CHECK-LABEL: @local(
; CHECK-NEXT: %a = alloca i32
; CHECK-NEXT: call void @llvm.lifetime.start.p0(ptr %a)
; CHECK-NEXT: store ptr @tile, ptr %a
define void @local() {
  %a = alloca i32, addrspace(5)
  call void @llvm.lifetime.start.p5(ptr addrspace(5) %a)
  %p = addrspacecast ptr addrspace(5) %a to ptr
  store ptr addrspacecast (ptr addrspace(3) @tile to ptr), ptr %p
  ret void
}

; CHECK-LABEL: define void @kernel(ptr noalias readonly byref(i64) %s, ptr %out)
; CHECK-SAME: #[[KERNEL:[0-9]+]]
define amdgpu_kernel void @kernel(ptr addrspace(4) byref(i64) %s, ptr addrspace(1) %out) "amdgpu-flat-work-group-size"="1,256" {
  ret void
}

; The new layout would put this member at 16.
; CHECK-LABEL: @moved_member(
; CHECK-NEXT: getelementptr i8, ptr %p, i64 8
define ptr @moved_member(ptr %p) {
  %q = getelementptr { i64, i128 }, ptr %p, i32 0, i32 1
  ret ptr %q
}

; CHECK-DAG: #[[SHARED]] = { "rukh-shared" }
; CHECK-DAG: #[[KERNEL]] = { "rukh-kernel" "rukh-max-threads"="256" }
