; RUN: rukh-opt -rukh=widen-odd-integers %s | FileCheck %s

; CHECK-LABEL: define i128 @recursive(i128 %0, i32 noundef %1)
; CHECK-NEXT: [[X:%.*]] = trunc i128 %0 to i100
; CHECK-NEXT: [[PASSED:%.*]] = zext i100 [[X]] to i128
; CHECK-NEXT: [[RESULT:%.*]] = call i128 @recursive(i128 [[PASSED]], i32 noundef %1)
; CHECK-NEXT: trunc i128 [[RESULT]] to i100
; CHECK: ret i128
define range(i100 0, 9) i100 @recursive(i100 range(i100 0, 9) %x, i32 noundef %n) {
  %result = call i100 @recursive(i100 %x, i32 %n)
  ret i100 %result
}

; CHECK-LABEL: define i40 @left_alone(i128 %x, i40 %y)
define i40 @left_alone(i128 %x, i40 %y) {
  ret i40 %y
}
