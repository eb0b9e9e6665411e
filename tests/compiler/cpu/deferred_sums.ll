; RUN: rukh-opt -rukh=describe-interface,mark-deferred-sums %s | FileCheck %s
declare void @__rukh_barrier()
declare void @__rukh_poll()

; CHECK-LABEL: @last_thing_done(
; CHECK: atomicrmw {{.*}} !rukh.deferred !{{[0-9]+$}}
define void @last_thing_done(ptr %in, ptr %bins) #0 {
  %key = load i64, ptr %in
  %bin = getelementptr i32, ptr %bins, i64 %key
  %old = atomicrmw add ptr %bin, i32 1 syncscope("agent") monotonic
  ret void
}

; CHECK-LABEL: @load_follows(
; CHECK: atomicrmw {{.*}} !rukh.deferred_if_apart
define void @load_follows(ptr %in, ptr %sum) #0 {
  %old = atomicrmw add ptr %sum, i32 1 syncscope("agent") monotonic
  %value = load i32, ptr %in
  ret void
}

; CHECK-LABEL: @other_field_follows(
; CHECK: atomicrmw {{.*}} !rukh.deferred !{{[0-9]+$}}
define void @other_field_follows(ptr %sum) #0 {
  %old = atomicrmw fadd ptr %sum, float 1.0 syncscope("agent") monotonic
  %next = getelementptr i8, ptr %sum, i64 4
  store i32 0, ptr %next
  ret void
}

; From here on, nothing is deferred.
; CHECK-LABEL: @result_is_used(
; CHECK-NOT: !rukh.deferred
define void @result_is_used(ptr %count, ptr noalias %out) #0 {
  %old = atomicrmw add ptr %count, i32 1 syncscope("agent") monotonic
  store i32 %old, ptr %out
  ret void
}

define void @for_the_host(ptr %count) #0 {
  %old = atomicrmw add ptr %count, i32 1 monotonic
  ret void
}

define void @read_before(ptr %count) #0 {
  %seen = load i32, ptr %count
  %old = atomicrmw add ptr %count, i32 %seen syncscope("agent") monotonic
  ret void
}

define void @ticket_follows(ptr noalias %sum, ptr noalias %tickets, ptr noalias %out) #0 {
  %old = atomicrmw fadd ptr %sum, float 1.0 syncscope("agent") monotonic
  %ticket = atomicrmw add ptr %tickets, i32 1 syncscope("agent") monotonic
  store i32 %ticket, ptr %out
  ret void
}

define void @fence_follows(ptr %sum) #0 {
  %old = atomicrmw add ptr %sum, i32 1 syncscope("agent") monotonic
  fence syncscope("agent") seq_cst
  ret void
}

define void @unknown_pointer_follows(ptr %table, ptr %sum) #0 {
  %pointer = load ptr, ptr %table
  %old = atomicrmw add ptr %sum, i32 1 syncscope("agent") monotonic
  %value = load i32, ptr %pointer
  ret void
}

define void @kernel_waits(ptr %sum) #0 {
  call void @__rukh_poll()
  %old = atomicrmw add ptr %sum, i32 1 syncscope("agent") monotonic
  ret void
}

attributes #0 = { "rukh-kernel" }
