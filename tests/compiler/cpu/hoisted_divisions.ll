; RUN: rukh-opt -rukh=hoist-divisions %s | FileCheck %s

; CHECK-LABEL: @skipped_in_some_rounds(
; CHECK: [[SAFE:%.*]] = select i1 {{.*}}, i32 1, i32
; CHECK-NEXT: %row = udiv i32 {{.*}}, [[SAFE]]
; CHECK-NEXT: %next_row = add i32 %row, 1
; CHECK: loop:
; CHECK: %column = urem i32 %i, %width
define void @skipped_in_some_rounds(ptr %out, i32 %start, i32 %width, i1 %wanted) {
  br label %loop
loop:
  %i = phi i32 [0, %0], [%next, %latch]
  br i1 %wanted, label %work, label %latch
work:
  %row = udiv i32 %start, %width
  %next_row = add i32 %row, 1
  %column = urem i32 %i, %width
  %sum = add i32 %next_row, %column
  store i32 %sum, ptr %out
  br label %latch
latch:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}
