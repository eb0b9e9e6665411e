; RUN: rukh-opt -rukh=load-arguments,vectorise,simplify-vector-code,keep-only-bodies -width=8 %s | FileCheck %s
declare i32 @__rukh_thread_x()

; CHECK-LABEL: @sum_that_cannot_wrap.rows8(
; CHECK-NOT: br
; CHECK: store <8 x i32>
; CHECK-NEXT: ret void
define void @sum_that_cannot_wrap(ptr %p, i32 %n) #0 {
  %x = call i32 @__rukh_thread_x()
  %i = add nsw i32 %x, %n
  %wide = sext i32 %i to i64
  %address = getelementptr i32, ptr %p, i64 %wide
  store i32 1, ptr %address
  ret void
}

; CHECK-LABEL: @sum_that_is_no_index.rows8(
; CHECK: sext <8 x i32>
define void @sum_that_is_no_index(ptr %p, i32 %n) #0 {
  %x = call i32 @__rukh_thread_x()
  %i = add nsw i32 %x, %n
  %wide = sext i32 %i to i64
  store i64 %wide, ptr %p
  ret void
}

; CHECK-LABEL: @stride_may_be_one.rows8(
; CHECK: icmp eq i32 {{.*}}, 1
; CHECK: store <8 x i32>
define void @stride_may_be_one(ptr %p, i32 %stride) #0 {
  %x = call i32 @__rukh_thread_x()
  %i = mul i32 %x, %stride
  %wide = sext i32 %i to i64
  %address = getelementptr i32, ptr %p, i64 %wide
  store i32 1, ptr %address
  ret void
}

; CHECK-LABEL: @sum_of_each_row.rows8(
; CHECK: usual:
; CHECK-COUNT-8: fadd float
; CHECK: cmpxchg
define void @sum_of_each_row(ptr %p, i32 %n) #0 {
  %x = call i32 @__rukh_thread_x()
  %row = udiv i32 %x, %n
  %wide = zext i32 %row to i64
  %address = getelementptr float, ptr %p, i64 %wide
  atomicrmw fadd ptr %address, float 1.0 monotonic
  ret void
}

; One test serves all three.
; CHECK-LABEL: @three_guards.rows8(
; CHECK: guarded.linear:
; CHECK-NOT: br
; CHECK: store <8 x i32>
define void @three_guards(ptr %p, i32 %m, i32 %n) #0 {
  %x = call i32 @__rukh_thread_x()
  %i = add i32 %x, %m
  %j = add i32 %x, %n
  %k = add i32 %j, %m
  %wide_i = zext i32 %i to i64
  %wide_j = zext i32 %j to i64
  %wide_k = zext i32 %k to i64
  %left = getelementptr i32, ptr %p, i64 %wide_i
  %a = load i32, ptr %left
  %right = getelementptr i32, ptr %p, i64 %wide_j
  %b = load i32, ptr %right
  %sum = add i32 %a, %b
  %out = getelementptr i32, ptr %p, i64 %wide_k
  %c = load i32, ptr %out
  %total = add i32 %sum, %c
  store i32 %total, ptr %out
  ret void
}

attributes #0 = { "rukh-kernel" }
