; RUN: rukh-opt -rukh=wrap-shared-addresses %s | FileCheck %s
@tile = global [64 x i32] undef #1

; CHECK-LABEL: @unsigned_index(
; CHECK: %[[BYTES:.*]] = mul i32 %i, 4
; CHECK: sext i32
define ptr @unsigned_index(i32 %i) #0 {
  %wide = zext i32 %i to i64
  %p = getelementptr inbounds i32, ptr @tile, i64 %wide
  ret ptr %p
}

; CHECK-LABEL: @signed_index(
; CHECK: mul i32 {{.*}}, 4
; CHECK: sext i32
define ptr @signed_index(i32 %i) #0 {
  %wide = sext i32 %i to i64
  %p = getelementptr inbounds i32, ptr @tile, i64 %wide
  ret ptr %p
}

; CHECK-LABEL: @left_alone(
; CHECK-NOT: mul
define void @left_alone(ptr %global, i32 %i, i8 %byte) #0 {
  %wide = zext i32 %i to i64
  %p = getelementptr i32, ptr %global, i64 %wide
  %small = zext i8 %byte to i64
  %r = getelementptr i32, ptr @tile, i64 %small
  ret void
}

attributes #0 = { "rukh-kernel" }
attributes #1 = { "rukh-shared" }
