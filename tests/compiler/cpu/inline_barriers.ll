; RUN: rukh-opt -rukh=inline-barriers %s | FileCheck %s
declare void @__rukh_barrier()

; CHECK-LABEL: define void @kernel(
; CHECK-NEXT: call void @__rukh_barrier()
; CHECK-NEXT: call void @recursive()
; CHECK-NEXT: call void @plain()
define void @kernel() "rukh-kernel" {
  call void @waits()
  call void @recursive()
  call void @plain()
  ret void
}

define void @waits() noinline {
  call void @__rukh_barrier()
  ret void
}

define void @recursive() {
  call void @__rukh_barrier()
  call void @recursive()
  ret void
}

define void @plain() {
  ret void
}
