; RUN: rukh-opt -rukh=prepare-to-vectorise %s | FileCheck %s

; CHECK-LABEL: @narrowed_index(
; CHECK: [[LOW:%.*]] = trunc i64 %i to i32
; CHECK-NEXT: [[SUM:%.*]] = add i32 [[LOW]], -1
; CHECK-NEXT: [[WIDE:%.*]] = sext i32 [[SUM]] to i64
; CHECK-NEXT: shl i64 [[WIDE]], 3
define i64 @narrowed_index(i64 %i) {
  %high = shl i64 %i, 32
  %before = add i64 %high, -4294967296
  %bytes = ashr exact i64 %before, 29
  ret i64 %bytes
}

; CHECK-LABEL: @lower_half_in_use(
; CHECK: ashr i64 %sum, 29
define i64 @lower_half_in_use(i64 %i) {
  %high = shl i64 %i, 32
  %sum = add i64 %high, 2147483648
  %bytes = ashr i64 %sum, 29
  ret i64 %bytes
}

; CHECK-LABEL: @remainder_by_a_power_of_two(
; CHECK: [[MASK:%.*]] = add i32 %step, -1
; CHECK-NEXT: and i32 %i, [[MASK]]
define i32 @remainder_by_a_power_of_two(i32 %i, i32 %level) {
  %step = shl i32 2, %level
  %rest = urem i32 %i, %step
  ret i32 %rest
}

; CHECK-LABEL: @marks_in_and_after_a_loop(
; CHECK-DAG: call void @__rukh_take_turns(i32 1)
; CHECK-DAG: call void @__rukh_take_turns(i32 2){{[[:space:]]+}}br label %loop
; CHECK-DAG: call void @__rukh_take_turns(i32 3){{[[:space:]]+}}ret void
declare void @__rukh_lock_step()
define void @marks_in_and_after_a_loop(i1 %again) {
  br label %loop
loop:
  call void @__rukh_lock_step()
  br i1 %again, label %loop, label %done
done:
  call void @__rukh_lock_step()
  ret void
}
