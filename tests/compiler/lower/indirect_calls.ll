; RUN: rukh-opt -rukh=make-calls-direct %s | FileCheck %s

; CHECK: @table = global [2 x ptr] [ptr inttoptr (i64 [[F:-[0-9]+]] to ptr), ptr inttoptr
@table = global [2 x ptr] [ptr @f, ptr @other_type]

define internal i32 @f(i32 %x) {
  ret i32 %x
}
define internal void @other_type() {
  ret void
}

; CHECK-LABEL: @caller(
; CHECK-NEXT: call i32 @rukh.dispatch(ptr %p, i32 1)
; CHECK-NEXT: call i32 @f(
define i32 @caller(ptr %p) {
  %a = call i32 %p(i32 1)
  %b = call i32 @f(i32 %a)
  ret i32 %b
}

; CHECK-LABEL: define internal i32 @rukh.dispatch(
; CHECK: switch i64 {{.*}}, label %unknown [
; CHECK-NEXT: i64 [[F]], label
; CHECK-NEXT: ]
; CHECK: call void @__rukh_bad_call()
