; RUN: rukh-opt -rukh=track-values %s | FileCheck %s

; CHECK-LABEL: @decision(
; CHECK: @__rukh_hook({{.*}}, ptr %p, ptr %p, ptr %[[CARGO:.*]])
; CHECK-NOT: load i32, ptr %p
; CHECK: %[[ORIGIN:.*]] = load i32, ptr %[[CARGO]]
; CHECK: or i32 %{{.*}}, 1
; CHECK: !rukh.guard
; CHECK: @__rukh_hook({{.*}}, i32 0)
; CHECK: br i1 %small
; CHECK: yes:
; CHECK-NOT: store i32 1, ptr %p
; CHECK: @__rukh_hook({{.*}}, ptr %p, ptr %p, ptr %[[CARGO]])
define void @decision(ptr %p) "rukh-kernel" {
  %value = load i32, ptr %p
  %low = and i32 %value, 255
  %small = icmp ult i32 %low, 7
  br i1 %small, label %yes, label %no
yes:
  store i32 1, ptr %p
  br label %no
no:
  ret void
}

; A kernel's arguments are always written.
; CHECK-LABEL: @argument(
; CHECK-NOT: call {{.*}} @__rukh_hook
define void @argument(i1 %c) "rukh-kernel" {
  br i1 %c, label %yes, label %no
yes:
  ret void
no:
  ret void
}
