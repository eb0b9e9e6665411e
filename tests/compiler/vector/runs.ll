; RUN: rukh-opt -rukh=prepare-to-vectorise,merge-runs %s | FileCheck %s
declare i32 @__rukh_thread_x()

; CHECK-LABEL: @row(
; CHECK: load <4 x float>
; CHECK: load float
define float @row(ptr %matrix, i32 %n) {
entry:
  %row = call i32 @__rukh_thread_x()
  %first = mul nsw i32 %row, %n
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %k.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %index = add nsw i32 %first, %k
  %wide = sext i32 %index to i64
  %address = getelementptr inbounds float, ptr %matrix, i64 %wide
  %value = load float, ptr %address
  %sum.next = fadd float %sum, %value
  %k.next = add nuw nsw i32 %k, 1
  %done = icmp eq i32 %k.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret float %sum.next
}

; CHECK-LABEL: @bytes_around_a_store(
; CHECK: load <1 x i16>
; CHECK: store i8
; CHECK-NEXT: load i8
define i8 @bytes_around_a_store(ptr %records, ptr %out) {
  %thread = call i32 @__rukh_thread_x()
  %first = getelementptr [100 x i8], ptr %records, i32 %thread
  %second = getelementptr i8, ptr %first, i64 1
  %third = getelementptr i8, ptr %first, i64 2
  %b = load i8, ptr %second
  %a = load i8, ptr %first
  %sum = add i8 %a, %b
  store i8 %sum, ptr %out
  %c = load i8, ptr %third
  ret i8 %c
}
