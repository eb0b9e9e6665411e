; RUN: rukh-opt -rukh=pack-printf-arguments %s | FileCheck %s
declare i32 @printf(ptr, ...)

; CHECK-LABEL: @three_arguments(
; CHECK-NEXT: [[BUFFER:%.*]] = alloca { i64, double, ptr }
; CHECK: sext i32 %n to i64
; CHECK: call i32 @__rukh_print(ptr %format, ptr [[BUFFER]], i32 3)
define void @three_arguments(ptr %format, i32 %n, double %x) {
  call i32 (ptr, ...) @printf(ptr %format, i32 %n, double %x, ptr %format)
  ret void
}
