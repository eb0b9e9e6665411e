; RUN: rukh-opt -rukh=rejoin-after-recursion %s | FileCheck %s

; CHECK-LABEL: @descend(
; CHECK-NEXT: call void @descend()
; CHECK-NEXT: ret void
define void @descend() {
  call void @descend()
  ret void
}

; CHECK-LABEL: @lanes_wait_before_a_barrier(
; CHECK-NEXT: call void @descend()
; CHECK-NEXT: [[LANES:%[0-9]+]] = call i32 @llvm.nvvm.activemask()
; CHECK-NEXT: call void asm {{.*}}bar.warp.sync{{.*}}(i32 [[LANES]])
define void @lanes_wait_before_a_barrier() {
  call void @descend()
  call void @llvm.nvvm.barrier.cta.sync.aligned.all(i32 0)
  ret void
}

; CHECK-LABEL: @lanes_that_never_meet_go_on(
; CHECK-NEXT: call void @descend()
; CHECK-NEXT: ret void
define void @lanes_that_never_meet_go_on() {
  call void @descend()
  ret void
}
