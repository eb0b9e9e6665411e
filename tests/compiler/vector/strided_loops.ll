; RUN: rukh-opt -rukh=load-arguments,prepare-to-vectorise %s | FileCheck %s --implicit-check-not="call void"
declare i32 @__rukh_thread_x()
declare i32 @__rukh_grid_dim_x()

; CHECK-LABEL: @two_loops(
; CHECK: strided.latch:
; CHECK-NEXT: call void @__rukh_take_turns(i32 0)
; CHECK: strided:
; CHECK: call void @llvm.prefetch
; CHECK: plain:
define void @two_loops(ptr %p, i32 %n) "rukh-kernel" {
entry:
  %x = call i32 @__rukh_thread_x()
  %blocks = call i32 @__rukh_grid_dim_x()
  %step = shl i32 %blocks, 8
  br label %strided
strided:
  %i = phi i32 [ %x, %entry ], [ %i.next, %strided ]
  %wide = sext i32 %i to i64
  %address = getelementptr i32, ptr %p, i64 %wide
  store i32 0, ptr %address
  %i.next = add i32 %i, %step
  %more = icmp slt i32 %i.next, %n
  br i1 %more, label %strided, label %plain
plain:
  %j = phi i32 [ %x, %strided ], [ %j.next, %plain ]
  store i32 %j, ptr %p
  %j.next = add i32 %j, 1
  %again = icmp slt i32 %j.next, %n
  br i1 %again, label %plain, label %done
done:
  ret void
}
