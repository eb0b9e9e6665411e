; RUN: rukh-opt -rukh=bring-warps-to-barriers %s | FileCheck %s

target triple = "nvptx64-nvidia-cuda"

; CHECK-LABEL: @uniform(
; CHECK-NOT: vote
; CHECK: ret void
define ptx_kernel void @uniform(i1 %c) #0 {
  br i1 %c, label %wait, label %join
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %join
join:
  ret void
}

; CHECK-LABEL: @callee(i1 %0)
; CHECK: call i1 @llvm.nvvm.vote.any.sync(i32 -1,
define internal void @callee() {
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; CHECK-LABEL: @skipped(
; CHECK-DAG: call void @callee(i1 %[[ACTIVE:[0-9]+]])
; CHECK-DAG: call i1 @llvm.nvvm.vote.any.sync(i32 -1, i1 %[[ACTIVE]])
define ptx_kernel void @skipped(ptr %out) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp ult i32 %t, 7
  br i1 %c, label %wait, label %join
wait:
  call void @callee()
  br label %join
join:
  store i32 1, ptr %out
  ret void
}

; CHECK-LABEL: @lanes_that_exit_are_not_brought(
; CHECK-NOT: vote
; CHECK: ret void
define ptx_kernel void @lanes_that_exit_are_not_brought() #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp ult i32 %t, 7
  br i1 %c, label %wait, label %exit
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %exit
exit:
  ret void
}

; CHECK-LABEL: @a_load_after_a_barrier_is_uniform(
; CHECK-NOT: vote
; CHECK: ret void
define ptx_kernel void @a_load_after_a_barrier_is_uniform(ptr %flag) #0 {
  br label %round
round:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  %again = load i1, ptr %flag
  br i1 %again, label %round, label %done
done:
  store i32 1, ptr %flag
  ret void
}

; CHECK-LABEL: @a_load_after_a_join_is_not(
; CHECK: vote
define ptx_kernel void @a_load_after_a_join_is_not(ptr %flag) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp ult i32 %t, 7
  br label %round
round:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %again = load i1, ptr %flag
  br i1 %again, label %round, label %done
done:
  store i32 1, ptr %flag
  ret void
}

; CHECK-LABEL: @skipped_behind_an_assertion(
; CHECK: vote
define ptx_kernel void @skipped_behind_an_assertion(ptr %out, i1 %fails) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp ult i32 %t, 7
  br i1 %c, label %check, label %join
check:
  br i1 %fails, label %stop, label %wait
stop:
  call void @llvm.trap()
  unreachable
wait:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  br label %join
join:
  store i32 1, ptr %out
  ret void
}

; CHECK-LABEL: @an_assertion_in_a_branch_skips_nothing(
; CHECK-NOT: vote
; CHECK: ret void
define ptx_kernel void @an_assertion_in_a_branch_skips_nothing(i1 %fails) #0 {
  %t = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %c = icmp ult i32 %t, 7
  br i1 %c, label %check, label %join
check:
  br i1 %fails, label %stop, label %join
stop:
  call void @llvm.trap()
  unreachable
join:
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

attributes #0 = { "rukh-kernel" }
