; RUN: rukh-opt -rukh=compute-wave-masks %s | FileCheck %s

declare void @work(i32) convergent
declare void @stop() noreturn

; CHECK-LABEL: @a_side_votes_and_the_join_inherits(
; CHECK: [[ALL:%[0-9]+]] = call i32 @llvm.nvvm.activemask()
; CHECK: [[SOME:%[0-9]+]] = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 %low)
; CHECK: call void @work(i32 [[SOME]])
; CHECK: call void @work(i32 [[ALL]])
define void @a_side_votes_and_the_join_inherits() "rukh-kernel" {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %low = icmp ult i32 %lane, 7
  br i1 %low, label %then, label %join
then:
  %some = call i32 @llvm.nvvm.activemask()
  call void @work(i32 %some)
  br label %join
join:
  %all = call i32 @llvm.nvvm.activemask()
  call void @work(i32 %all)
  ret void
}

; CHECK-LABEL: @uniform_branches_and_traps_cost_nothing(
; CHECK-NOT: vote
; CHECK: call void @llvm.nvvm.bar.warp.sync(i32 -1)
define void @uniform_branches_and_traps_cost_nothing(i32 %n) "rukh-kernel" {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %bad = icmp eq i32 %lane, %n
  br i1 %bad, label %trap, label %loop
trap:
  call void @stop()
  unreachable
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %all = call i32 @llvm.nvvm.activemask()
  call void @llvm.nvvm.bar.warp.sync(i32 %all)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @a_loop_carries_the_lanes_that_stay(
; CHECK: [[ALL:%[0-9]+]] = call i32 @llvm.nvvm.activemask()
; CHECK: [[LEFT:%[0-9]+]] = phi i32 {{.*}}[[ALL]]
; CHECK: call void @work(i32 [[LEFT]])
; CHECK: call i32 @llvm.nvvm.vote.ballot.sync(i32 [[LEFT]], i1 %more)
; CHECK: call void @work(i32 [[ALL]])
define void @a_loop_carries_the_lanes_that_stay() "rukh-kernel" {
entry:
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %left = call i32 @llvm.nvvm.activemask()
  call void @work(i32 %left)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %lane
  br i1 %more, label %loop, label %exit
exit:
  %all = call i32 @llvm.nvvm.activemask()
  call void @work(i32 %all)
  ret void
}

; CHECK-LABEL: @lanes_that_come_by_two_ways_meet_first(
; CHECK: [[WAY:%[0-9]+]] = phi i32
; CHECK: [[COMES:%[0-9]+]] = icmp eq i32 [[WAY]], 0
; CHECK: [[SOME:%[0-9]+]] = call i32 @llvm.nvvm.vote.ballot.sync(i32 -1, i1 [[COMES]])
; CHECK: call void @work(i32 [[SOME]])
define void @lanes_that_come_by_two_ways_meet_first(ptr %flag) "rukh-kernel" {
  %lane = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  %low = icmp ult i32 %lane, 7
  br i1 %low, label %then, label %second
second:
  %set = load volatile i1, ptr %flag
  br i1 %set, label %then, label %exit
then:
  %some = call i32 @llvm.nvvm.activemask()
  call void @work(i32 %some)
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @callee(i32 %0)
; CHECK-NEXT: call void @work(i32 %0)
define internal void @callee() {
  %mask = call i32 @llvm.nvvm.activemask()
  call void @work(i32 %mask)
  ret void
}

; CHECK-LABEL: @callers_pass_their_mask(
; CHECK-NEXT: [[ALL:%[0-9]+]] = call i32 @llvm.nvvm.activemask()
; CHECK-NEXT: call void @callee(i32 [[ALL]])
define void @callers_pass_their_mask() "rukh-kernel" {
  call void @callee()
  ret void
}

; CHECK-LABEL: @lanes_that_exit_need_no_vote(
; CHECK-NOT: vote
; CHECK: call void @llvm.nvvm.bar.warp.sync(i32 -1)
; CHECK-NOT: vote
; CHECK: ret void
define void @lanes_that_exit_need_no_vote(i32 %n) "rukh-kernel" {
start:
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  br label %head
head:
  %i = phi i32 [ %t, %start ], [ %next, %body ]
  %c = icmp ult i32 %i, %n
  br i1 %c, label %body, label %exit
body:
  %m = call i32 @llvm.nvvm.activemask()
  call void @llvm.nvvm.bar.warp.sync(i32 %m)
  %next = add i32 %i, 64
  br label %head
exit:
  ret void
}
