; RUN: rukh-opt -rukh=print-layouts %s | FileCheck %s --match-full-lines
declare i32 @__rukh_thread_x()
declare i32 @__rukh_thread_y()
declare i32 @__rukh_block_x()
declare i32 @__rukh_block_dim_x()
declare i32 @__rukh_lane()
declare void @__rukh_lock_step()
declare void @__rukh_barrier()

; CHECK: ; @sum_taken_apart: 16 along x, padded, joined, whole along x, by rows
; CHECK-NEXT: ; @sum_taken_apart: 16 along x, padded, joined, by rows
define void @sum_taken_apart(ptr %out, i32 %n) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %y = call i32 @__rukh_thread_y()
  %block = call i32 @__rukh_block_x()
  %width = call i32 @__rukh_block_dim_x()
  %start = mul i32 %block, %width
  %row = mul i32 %y, %n
  %first = add i32 %row, %start
  %i = add i32 %first, %x
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %n, ptr %to
  ret void
}

; CHECK: ; @constant_width: 32 along x, padded, joined at 8, whole along x, by rows
; CHECK-NEXT: ; @constant_width: 8 along x, padded, joined at 8
define void @constant_width(ptr %out, i32 %n) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %block = call i32 @__rukh_block_x()
  %start = shl i32 %block, 3
  %i = add i32 %start, %x
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %n, ptr %to
  ret void
}

; CHECK: ; @column_used_alone: 16 along x
; CHECK-NEXT: ; @column_used_alone: 8 along x, padded
define void @column_used_alone(ptr %out, i32 %n) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %block = call i32 @__rukh_block_x()
  %width = call i32 @__rukh_block_dim_x()
  %start = mul i32 %block, %width
  %i = add i32 %start, %x
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %x, ptr %to
  ret void
}

; The sum with %n may wrap for one thread and not for its twin.
; CHECK: ; @part_of_sum_extended: 16 along x
; CHECK-NEXT: ; @part_of_sum_extended: 8 along x, padded
define void @part_of_sum_extended(ptr %out, i32 %n) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %block = call i32 @__rukh_block_x()
  %width = call i32 @__rukh_block_dim_x()
  %start = mul i32 %block, %width
  %some = add i32 %x, %n
  %a = zext i32 %some to i64
  %b = zext i32 %start to i64
  %i = add i64 %a, %b
  %to = getelementptr i32, ptr %out, i64 %i
  store i32 %n, ptr %to
  ret void
}

; CHECK: ; @barrier: 16 along x
; CHECK-NEXT: ; @barrier: 8 along x, padded
define void @barrier(ptr %out, i32 %n) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %block = call i32 @__rukh_block_x()
  %width = call i32 @__rukh_block_dim_x()
  %start = mul i32 %block, %width
  %i = add i32 %start, %x
  call void @__rukh_barrier()
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %n, ptr %to
  ret void
}

; CHECK: ; @knows_its_lane: 16 along x, in order
; CHECK-NEXT: ; @knows_its_lane: 8 along x, in order
define void @knows_its_lane(ptr %out, i32 %n) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %block = call i32 @__rukh_block_x()
  %width = call i32 @__rukh_block_dim_x()
  %start = mul i32 %block, %width
  %i = add i32 %start, %x
  %lane = call i32 @__rukh_lane()
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %lane, ptr %to
  ret void
}

; CHECK: ; @two_marks: 32 along x, in order
; CHECK-NEXT: ; @two_marks: 16 along x, padded, joined
define void @two_marks(ptr %out, i32 %n) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %block = call i32 @__rukh_block_x()
  %width = call i32 @__rukh_block_dim_x()
  %start = mul i32 %block, %width
  %i = add i32 %start, %x
  call void @__rukh_lock_step()
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %n, ptr %to
  call void @__rukh_lock_step()
  store i32 0, ptr %to
  ret void
}

; CHECK: ; @only_y: 16 along y
; CHECK-NEXT: ; @only_y: 8 along y, padded
define void @only_y(ptr %out, i32 %n) "rukh-kernel" {
  %y = call i32 @__rukh_thread_y()
  %i = add i32 %y, %n
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %n, ptr %to
  ret void
}

; CHECK: ; @transposed: 16 along y
; CHECK-NEXT: ; @transposed: 8 along x, padded
define void @transposed(ptr %out, i32 %n) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %y = call i32 @__rukh_thread_y()
  %row = mul i32 %x, %n
  %i = add i32 %row, %y
  %to = getelementptr i32, ptr %out, i32 %i
  store i32 %n, ptr %to
  ret void
}

; As in Kokkos's reductions, which need whole waves and have an index that would suit any block.
; CHECK: ; @waves_along_y: 32 along y, in order
declare void @__rukh_wave_sync()
define void @waves_along_y(ptr %out, i32 %n) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %y = call i32 @__rukh_thread_y()
  %width = call i32 @__rukh_block_dim_x()
  %own = getelementptr i32, ptr %out, i32 %y
  store i32 %n, ptr %own
  call void @__rukh_wave_sync()
  %rows = mul i32 %y, %width
  %row = getelementptr i32, ptr %out, i32 %rows
  %flat = getelementptr i32, ptr %row, i32 %x
  store i32 0, ptr %flat
  ret void
}
