; RUN: rukh-opt -rukh=mark-lock-step,mark-polls,drop-needless-markers %s \
; RUN:   | FileCheck %s --implicit-check-not="call void @__rukh_poll" --implicit-check-not="call void @__rukh_lock_step"
declare void @__rukh_barrier()

; CHECK-LABEL: @volatile_access(
; CHECK: call void @__rukh_lock_step()
; CHECK-NEXT: store volatile i32 0, ptr %p
define void @volatile_access(ptr %p) {
  %own = alloca i32
  store volatile i32 0, ptr %own
  store volatile i32 0, ptr %p
  fence syncscope("workgroup") release
  call void @__rukh_barrier()
  ret void
}

; CHECK-LABEL: @spin(
; CHECK: call void @__rukh_poll()
define void @spin(ptr %p) {
entry:
  br label %loop
loop:
  %seen = load atomic i32, ptr %p monotonic, align 4
  %set = icmp ne i32 %seen, 0
  br i1 %set, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @lock_free_retry(
define void @lock_free_retry(ptr %p) {
entry:
  br label %loop
loop:
  %expected = phi i32 [ 0, %entry ], [ %found, %loop ]
  %doubled = shl i32 %expected, 1
  %pair = cmpxchg ptr %p, i32 %expected, i32 %doubled monotonic monotonic
  %found = extractvalue { i32, i1 } %pair, 0
  %stored = extractvalue { i32, i1 } %pair, 1
  br i1 %stored, label %done, label %loop
done:
  ret void
}
