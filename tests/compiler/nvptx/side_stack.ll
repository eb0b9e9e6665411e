; RUN: rukh-opt -rukh=use-ptx-side-stack,hide-dynamic-allocations %s | FileCheck %s

; CHECK: @"$rukh_side_stack_bytes" = addrspace(1) externally_initialized global i64

; CHECK-LABEL: define void @recurses(i32 %0, ptr %1, ptr %2)
; CHECK-NEXT: %fixed = alloca i32
; CHECK-NOT: alloca
; CHECK: call void @llvm.trap()
; CHECK: call void @recurses(i32 1, ptr %{{[0-9]+}}, ptr %2)
; CHECK-NEXT: call void @recurses(i32 2, ptr %1, ptr %2)
define void @recurses(i32 %n) {
  %scope = call ptr @llvm.stacksave()
  %array = alloca ptr, i32 %n
  %fixed = alloca i32
  store ptr %fixed, ptr %array
  call void @recurses(i32 1)
  call void @llvm.stackrestore(ptr %scope)
  call void @recurses(i32 2)
  ret void
}

; CHECK-LABEL: define void @allocates_nothing()
; CHECK-NEXT: ret void
define void @allocates_nothing() {
  %scope = call ptr @llvm.stacksave()
  call void @llvm.stackrestore(ptr %scope)
  ret void
}

; CHECK-LABEL: define void @kernel()
; CHECK-NEXT: [[BYTES:%[0-9]+]] = load i64, ptr addrspace(1) @"$rukh_side_stack_bytes"
; CHECK-NEXT: alloca i8, i64 [[BYTES]]
; CHECK: call void @recurses(i32 3, ptr
define void @kernel() "rukh-kernel" {
  call void @recurses(i32 3)
  ret void
}
