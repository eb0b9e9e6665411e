; RUN: rukh-opt -rukh=mark-polls %s | FileCheck %s --implicit-check-not="call void @__rukh_poll"

; CHECK-LABEL: @spin(
; CHECK: and i32 %{{.*}}, 63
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

; CHECK-LABEL: @plain_load_with_a_time_limit(
; CHECK: and i32 %{{.*}}, 1023
; CHECK: call void @__rukh_poll()
define void @plain_load_with_a_time_limit(ptr %p, ptr %tries, i32 %limit) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %tries
  %next = add i32 %i, 1
  %seen = load i32, ptr %p
  %set = icmp ne i32 %seen, 0
  %late = icmp sgt i32 %next, %limit
  %ends = or i1 %set, %late
  br i1 %ends, label %done, label %loop
done:
  ret void
}

; CHECK-LABEL: @counts_to_a_bound_in_memory(
define void @counts_to_a_bound_in_memory(ptr %bound, ptr %out) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  store i32 %i, ptr %out
  %next = add i32 %i, 1
  %n = load i32, ptr %bound
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @walks_a_string(
define void @walks_a_string(ptr %text) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %text, %entry ], [ %next, %loop ]
  %letter = load i8, ptr %at
  %next = getelementptr i8, ptr %at, i64 1
  %ends = icmp eq i8 %letter, 0
  br i1 %ends, label %done, label %loop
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
