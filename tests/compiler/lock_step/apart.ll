; RUN: rukh-opt -rukh=describe-interface,copy-apart-kernels,mark-exchanges %s | FileCheck %s

declare i32 @__rukh_thread_x() memory(none)

; CHECK-LABEL: define void @two_arrays(
; CHECK: lock_step
define void @two_arrays(ptr %in, ptr %out, ptr %table) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %entry = getelementptr i32, ptr %table, i32 %x
  %i = load i32, ptr %entry
  %from = getelementptr i32, ptr %in, i32 %i
  %v = load i32, ptr %from
  %to = getelementptr i32, ptr %out, i32 %x
  store i32 %v, ptr %to
  ret void
}

define void @own_cell_in_each_round(ptr %cells, i32 %step, i32 %end) "rukh-kernel" {
start:
  %x = call i32 @__rukh_thread_x()
  br label %loop
loop:
  %i = phi i32 [%x, %start], [%next, %loop]
  %cell = getelementptr i32, ptr %cells, i32 %i
  %v = load i32, ptr %cell
  %w = add i32 %v, 1
  store i32 %w, ptr %cell
  %next = add i32 %i, %step
  %more = icmp slt i32 %next, %end
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @neighbours_cell(ptr %cells) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %mine = getelementptr i32, ptr %cells, i32 %x
  %other = getelementptr i32, ptr %mine, i32 1
  %v = load i32, ptr %other
  store i32 %v, ptr %mine
  ret void
}

define void @pointer_from_memory(ptr %arrays, ptr %out) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %in = load ptr, ptr %arrays
  %from = getelementptr i32, ptr %in, i32 %x
  %v = load i32, ptr %from
  %to = getelementptr i32, ptr %out, i32 %x
  store i32 %v, ptr %to
  ret void
}

; CHECK-LABEL: define internal void @two_arrays.apart(
; CHECK-NOT: lock_step
; CHECK-LABEL: define internal void @own_cell_in_each_round.apart(
; CHECK-NOT: call void @__rukh_lock_step
; CHECK-NOT: define
