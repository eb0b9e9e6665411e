; RUN: rukh-opt -rukh=use-side-stack %s | FileCheck %s

; CHECK-LABEL: @kernel(
; CHECK-NEXT: %fixed = alloca i32
; CHECK-NEXT: call void @__rukh_side_stack_start()
define void @kernel() "rukh-kernel" {
  %fixed = alloca i32
  call void @releases_on_return(i64 3)
  ret void
}

; CHECK-LABEL: define void @releases_on_return(
; CHECK-NEXT: [[TOP:%.*]] = call ptr @__rukh_side_stack_save()
; CHECK-NEXT: call ptr @__rukh_side_stack_allocate(i64 %n, i64 4, i64 1024)
; CHECK-NEXT: call void @__rukh_side_stack_restore(ptr [[TOP]])
define void @releases_on_return(i64 %n) {
  %array = alloca i32, i64 %n, align 1024
  ret void
}
