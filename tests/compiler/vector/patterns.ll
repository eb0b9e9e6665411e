; RUN: rukh-opt -rukh=merge-twin-values,load-arguments,vectorise,simplify-vector-code,keep-only-bodies -width=8 %s | FileCheck %s
@tile = external global [1024 x i32] "rukh-shared"
declare i32 @__rukh_thread_x()

; CHECK-LABEL: @checkerboard.rows8(
; CHECK-COUNT-2: load <8 x i32>
; CHECK-NOT: load
; CHECK: ret void
define void @checkerboard(ptr noalias %out) #0 {
  %x = call i32 @__rukh_thread_x()
  %odd = and i32 %x, 1
  %row = shl i32 %odd, 8
  %sum = add i32 %row, %x
  %i = sext i32 %sum to i64
  %from = getelementptr i32, ptr @tile, i64 %i
  %value = load i32, ptr %from
  %own = zext i32 %x to i64
  %to = getelementptr i32, ptr %out, i64 %own
  store i32 %value, ptr %to
  ret void
}

; CHECK-LABEL: @every_other.rows8(
; CHECK-COUNT-2: store <8 x i32>
; CHECK-NOT: store
; CHECK: ret void
define void @every_other() #0 {
  %x = call i32 @__rukh_thread_x()
  %twice = shl i32 %x, 1
  %i = sext i32 %twice to i64
  %to = getelementptr i32, ptr @tile, i64 %i
  store i32 %x, ptr %to
  ret void
}

; The bits of the mask are not known, so neither are the distances.
; CHECK-LABEL: @unknown_partner.rows8(
; CHECK: store i32
define void @unknown_partner(i32 %mask) #0 {
  %x = call i32 @__rukh_thread_x()
  %partner = xor i32 %x, %mask
  %i = sext i32 %partner to i64
  %to = getelementptr i32, ptr @tile, i64 %i
  store i32 %x, ptr %to
  ret void
}

; CHECK-LABEL: @index_from_both_sides.rows8(
; CHECK: store <8 x i32>
define void @index_from_both_sides(ptr noalias %out) #0 {
  %x = call i32 @__rukh_thread_x()
  %first = icmp eq i32 %x, 0
  br i1 %first, label %one, label %others
one:
  %a = zext i32 %x to i64
  store i32 0, ptr @tile
  br label %join
others:
  %b = zext i32 %x to i64
  br label %join
join:
  %i = phi i64 [ %a, %one ], [ %b, %others ]
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %x, ptr %to
  ret void
}

; CHECK-LABEL: @advanced_by_some.rows8(
; CHECK: store <8 x i32>
define void @advanced_by_some(ptr noalias %out, i32 %pitch) #0 {
  %x = call i32 @__rukh_thread_x()
  %odd = trunc i32 %x to i1
  br i1 %odd, label %moves, label %join
moves:
  %further = add i32 %x, %pitch
  br label %join
join:
  %at = phi i32 [ %x, %0 ], [ %further, %moves ]
  %i = sext i32 %at to i64
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %x, ptr %to
  ret void
}

; CHECK-LABEL: @one_column.rows8(
; CHECK-NOT: masked
; CHECK: ret void
define void @one_column(ptr noalias %in, i64 %first) #0 {
  %x = call i32 @__rukh_thread_x()
  %wide = zext i32 %x to i64
  %i = add i64 %wide, %first
  %from = getelementptr i32, ptr %in, i64 %i
  %is_edge = icmp eq i32 %x, 15
  br i1 %is_edge, label %edge, label %done
edge:
  %value = load i32, ptr %from
  store i32 %value, ptr @tile
  br label %done
done:
  ret void
}

attributes #0 = { "rukh-kernel" }
