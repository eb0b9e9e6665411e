; RUN: rukh-opt -rukh=load-arguments,vectorise,simplify-vector-code,keep-only-bodies -width=32 %s | FileCheck %s
declare i32 @__rukh_lane()
declare i32 @__rukh_shuffle(i32, i32)
declare i64 @__rukh_ballot(i1)

; CHECK-LABEL: @known_pattern.rows32(
; CHECK: shufflevector <32 x i32> {{.*}} <i32 1, i32 0, i32 3, i32 2,
define void @known_pattern(ptr %p) #0 {
  %lane = call i32 @__rukh_lane()
  %wide = zext i32 %lane to i64
  %address = getelementptr i32, ptr %p, i64 %wide
  %value = load i32, ptr %address
  %partner = xor i32 %lane, 1
  %moved = call i32 @__rukh_shuffle(i32 %value, i32 %partner)
  store i32 %moved, ptr %address
  ret void
}

; CHECK-LABEL: @any_pattern.rows32(
; CHECK-COUNT-16: @llvm.x86.avx2.permd
; CHECK: bitcast <32 x i1> {{.*}} to i32
define void @any_pattern(ptr %p) #0 {
  %lane = call i32 @__rukh_lane()
  %wide = zext i32 %lane to i64
  %address = getelementptr i32, ptr %p, i64 %wide
  %value = load i32, ptr %address
  %moved = call i32 @__rukh_shuffle(i32 %value, i32 %value)
  %odd = trunc i32 %moved to i1
  %votes = call i64 @__rukh_ballot(i1 %odd)
  store i64 %votes, ptr %p
  ret void
}

attributes #0 = { "rukh-kernel" }
