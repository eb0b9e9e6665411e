; RUN: rukh-opt -rukh=adapt-printf-formats %s | FileCheck %s
declare i32 @printf(ptr, ...)

@lengths = constant [22 x i8] c"%zu %%%-*hhd %Lf %ld%\00"
; CHECK: [[ADAPTED:@[0-9]+]] = {{.*}}c"%llu %%%-*d %f %lld%\00"

; CHECK-LABEL: @every_argument_gets_the_width_that_is_read(
; CHECK: [[WIDTH:%.*]] = trunc i64 %a to i32
; CHECK: [[BYTE:%.*]] = trunc i32 %b to i8
; CHECK: [[INT:%.*]] = sext i8 [[BYTE]] to i32
; CHECK: [[LONG:%.*]] = sext i32 %b to i64
; CHECK: @printf(ptr [[ADAPTED]], i64 %a, i32 [[WIDTH]], i32 [[INT]], double %x, i64 [[LONG]])
define void @every_argument_gets_the_width_that_is_read(i64 %a, i32 %b, double %x) {
  call i32 (ptr, ...) @printf(ptr @lengths, i64 %a, i64 %a, i32 %b, double %x, i32 %b)
  ret void
}

; CHECK-LABEL: @a_computed_format_is_left_alone(
; CHECK-NEXT: @printf(ptr %format, i64 %a)
define void @a_computed_format_is_left_alone(ptr %format, i64 %a) {
  call i32 (ptr, ...) @printf(ptr %format, i64 %a)
  ret void
}
