; RUN: rukh-opt -rukh=expose-accesses %s | FileCheck %s

define internal i32 @_Z3getPi(ptr noundef nonnull %p) {
  %value = load i32, ptr %p
  ret i32 %value
}

; A scalar moves to a register, and starts unwritten. An array stays, and so does a scalar that is overrun.
; CHECK-LABEL: @kernel(
; CHECK-NOT: %scalar =
; CHECK: %array = alloca [2 x i32]
; CHECK: %overrun = alloca i32
; CHECK: store i32 {{.*}}, ptr %overrun
; CHECK-NEXT: %[[FIRST:.*]] = load i32, ptr @site{{.*}} !rukh.unwritten
; CHECK-NEXT: store i32 %[[FIRST]], ptr %array
; CHECK: store i64 0, ptr %overrun
define void @kernel() "rukh-kernel" {
  %scalar = alloca i32
  %array = alloca [2 x i32]
  %overrun = alloca i32
  %value = call i32 @_Z3getPi(ptr %scalar)
  store i32 %value, ptr %array
  store i64 0, ptr %overrun
  ret void
}
