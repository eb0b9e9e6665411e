; RUN: rukh-opt -rukh=number-meetings %s | FileCheck %s
declare i64 @__rukh_ballot(i1)

; The exit comes first in the text, and must still be numbered after the body and the back edge.
; CHECK-LABEL: define void @loop(
; CHECK: exit:
; CHECK-NEXT: @__rukh_meet(i32 2, i32 1,
; CHECK: body.latch:
; CHECK-NEXT: @__rukh_meet(i32 1, i32 0,
; CHECK: body:
; CHECK-NEXT: @__rukh_meet(i32 0, i32 1,
define void @loop(i1 %again) {
entry:
  br label %body
exit:
  call i64 @__rukh_ballot(i1 true)
  ret void
body:
  call i64 @__rukh_ballot(i1 true)
  br i1 %again, label %body, label %exit
}

; CHECK-LABEL: define void @caller(
; CHECK-NEXT: call void @plain()
; CHECK-NEXT: call void @__rukh_enter(i32 0)
; CHECK-NEXT: call void @loop(
; CHECK-NEXT: call void @__rukh_leave()
define void @caller() {
  call void @plain()
  call void @loop(i1 false)
  ret void
}

define void @plain() {
  ret void
}
