; RUN: rukh-opt -rukh=mark-exchanges-together %s | FileCheck %s --implicit-check-not="call void @__rukh_lock_step"

; CHECK-LABEL: @kept_in_order_anyway(
define void @kept_in_order_anyway(ptr %p, ptr %q) "rukh-kernel" {
  %next = getelementptr i32, ptr %p, i64 1
  %v = load i32, ptr %next
  %w = add i32 %v, 1
  store i32 %w, ptr %p
  %x = load i32, ptr %q
  ret void
}

; CHECK-LABEL: @one_base(
; CHECK: call void @__rukh_lock_step()
; CHECK-NEXT: %w = load
; CHECK-NEXT: call void @__rukh_lock_step()
; CHECK-NEXT: store i32 %v
define void @one_base(ptr %p, i32 %v) "rukh-kernel" {
  %next = getelementptr i32, ptr %p, i64 1
  store i32 0, ptr %p
  %w = load i32, ptr %next
  store i32 %v, ptr %p
  ret void
}

; CHECK-LABEL: @joins(
; CHECK: call void @__rukh_lock_step()
; CHECK-NEXT: %w = load
define void @joins(ptr %p, ptr %q) "rukh-kernel" {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp eq i32 %t, 0
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %p
  br label %join
join:
  %w = load i32, ptr %q
  ret void
}

; CHECK-LABEL: @one_mark_heals_a_join(
; CHECK: join:
; CHECK-NEXT: call void @__rukh_lock_step()
define void @one_mark_heals_a_join(ptr %p, ptr %q) "rukh-kernel" {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp eq i32 %t, 0
  br i1 %c, label %then, label %join
then:
  store i32 2, ptr %p
  br label %join
join:
  %w = load i32, ptr %q
  store i32 %w, ptr %q
  store i32 %t, ptr %q
  ret void
}

; CHECK-LABEL: @none_heals_a_way_that_may_wait(
; CHECK: call void @__rukh_lock_step()
; CHECK-NEXT: %done
; CHECK: join:
; CHECK-NEXT: call void @__rukh_lock_step()
; CHECK: call void @__rukh_lock_step()
; CHECK-NEXT: store i32 %w
define void @none_heals_a_way_that_may_wait(ptr %p, ptr %q) "rukh-kernel" {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp eq i32 %t, 0
  br i1 %c, label %wait, label %join
wait:
  %done = load volatile i1, ptr %p
  br i1 %done, label %join, label %again
again:
  br label %wait
join:
  %w = load i32, ptr %q
  store i32 %w, ptr %q
  ret void
}

; CHECK-LABEL: @what_all_lanes_did_together_is_done(
define void @what_all_lanes_did_together_is_done(ptr %p, ptr %q) "rukh-kernel" {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp eq i32 %t, 0
  store i32 %t, ptr %p
  br i1 %c, label %then, label %join
then:
  br label %join
join:
  %w = load i32, ptr %q
  ret void
}

; CHECK-LABEL: @mark_goes_before_the_loop(
; CHECK: call void @__rukh_lock_step()
; CHECK-NEXT: br label %loop
define void @mark_goes_before_the_loop(ptr %p, ptr %q) "rukh-kernel" {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp eq i32 %t, 0
  %first = load i32, ptr %p
  br label %loop
loop:
  %sum = phi i32 [ %first, %0 ], [ %next, %loop ]
  %step = load i32, ptr %q
  %next = add i32 %sum, %step
  store i32 %next, ptr %p
  %more = icmp ult i32 %next, %t
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @float_sums_pass_other_objects(
; CHECK: call void @__rukh_lock_step()
; CHECK-NEXT: %own = load
define void @float_sums_pass_other_objects(ptr noalias %p, ptr %q) "rukh-kernel" {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp eq i32 %t, 0
  atomicrmw fadd ptr %p, float 1.0 syncscope("agent") monotonic
  %other = load i32, ptr %q
  %own = load i32, ptr %p
  ret void
}
