; RUN: rukh-opt -rukh=merge-stores %s | FileCheck %s --check-prefix=STORES
; RUN: rukh-opt -rukh=merge-stores,load-arguments,vectorise,simplify-vector-code,keep-only-bodies -width=8 %s | FileCheck %s
declare i32 @__rukh_thread_x()

; The fields are never taken apart.
; CHECK-LABEL: @same_arithmetic.rows8(
; CHECK: [[IN:%.*]] = load <8 x float>
; CHECK-NOT: shufflevector
; CHECK: [[OUT:%.*]] = fmul <8 x float> [[IN]], <float 2.0{{.*}}, float 3.0{{.*}}, float 2.0
; CHECK-NOT: shufflevector
; CHECK: store <8 x float> [[OUT]]
define void @same_arithmetic(ptr noalias %in, ptr noalias %out) #0 {
  %x = call i32 @__rukh_thread_x()
  %i = zext i32 %x to i64
  %a = getelementptr [2 x float], ptr %in, i64 %i
  %b = getelementptr [2 x float], ptr %in, i64 %i, i64 1
  %c = getelementptr [2 x float], ptr %out, i64 %i
  %d = getelementptr [2 x float], ptr %out, i64 %i, i64 1
  %first = load float, ptr %a
  %twice = fmul float %first, 2.0
  store float %twice, ptr %c
  %second = load float, ptr %b
  %thrice = fmul float %second, 3.0
  store float %thrice, ptr %d
  ret void
}

; CHECK-LABEL: @gathered.rows8(
; CHECK-COUNT-8: load <2 x float>
; CHECK-NOT: load
; CHECK: store <8 x float>
define void @gathered(ptr %in, ptr %out) #0 {
  %x = call i32 @__rukh_thread_x()
  %i = zext i32 %x to i64
  %square = mul i64 %i, %i
  %a = getelementptr [2 x float], ptr %in, i64 %square
  %b = getelementptr i8, ptr %a, i64 4
  %first = load float, ptr %a
  %second = load float, ptr %b
  %sum = fadd float %first, %second
  %c = getelementptr float, ptr %out, i64 %i
  store float %sum, ptr %c
  ret void
}

; CHECK-LABEL: @halves_of_a_word.rows8(
; CHECK: load <8 x i16>
; CHECK-NOT: shufflevector
; CHECK: add <8 x i16>
; CHECK-NOT: shufflevector
; CHECK: store <8 x i16>
define void @halves_of_a_word(ptr %p) #0 {
  %x = call i32 @__rukh_thread_x()
  %i = zext i32 %x to i64
  %address = getelementptr i32, ptr %p, i64 %i
  %word = load i32, ptr %address
  %low = trunc i32 %word to i16
  %shifted = lshr i32 %word, 16
  %high = trunc i32 %shifted to i16
  %a = add i16 %low, 1
  %b = add i16 %high, 1
  %wide_a = zext i16 %a to i32
  %wide_b = zext i16 %b to i32
  %top = shl i32 %wide_b, 16
  %both = or i32 %top, %wide_a
  store i32 %both, ptr %address
  ret void
}

; STORES-LABEL: @load_between_may_overlap(
; STORES-COUNT-2: store float
define void @load_between_may_overlap(ptr %in, ptr %out) #0 {
  %x = call i32 @__rukh_thread_x()
  %c = getelementptr [2 x float], ptr %out, i32 %x
  %d = getelementptr i8, ptr %c, i64 4
  store float 1.0, ptr %c
  %second = load float, ptr %in
  store float %second, ptr %d
  ret void
}

; One thread's second store is its neighbour's first.
; STORES-LABEL: @no_record(
; STORES-COUNT-2: store float
define void @no_record(ptr %out) #0 {
  %x = call i32 @__rukh_thread_x()
  %c = getelementptr float, ptr %out, i32 %x
  %d = getelementptr i8, ptr %c, i64 4
  store float 1.0, ptr %c
  store float 2.0, ptr %d
  ret void
}

; STORES-LABEL: @gap(
; STORES-COUNT-2: store float
define void @gap(ptr %out) #0 {
  %x = call i32 @__rukh_thread_x()
  %c = getelementptr [3 x float], ptr %out, i32 %x
  %d = getelementptr i8, ptr %c, i64 8
  store float 1.0, ptr %c
  store float 2.0, ptr %d
  ret void
}

attributes #0 = { "rukh-kernel" }
