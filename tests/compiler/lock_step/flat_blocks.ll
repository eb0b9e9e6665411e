; RUN: rukh-opt -rukh=describe-interface,flatten-blocks %s | FileCheck %s

declare i32 @__rukh_thread_x() memory(none)
declare i32 @__rukh_thread_y() memory(none)
declare i32 @__rukh_block_x() memory(none)
declare i32 @__rukh_block_dim_x() memory(none)
declare i32 @__rukh_block_dim_y() memory(none)

; CHECK-LABEL: @number_in_grid(
; CHECK: %first = mul i32 %block, %width
; CHECK-NEXT: %i = add i32 %first, %x
define void @number_in_grid(ptr %out) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %y = call i32 @__rukh_thread_y()
  %block = call i32 @__rukh_block_x()
  %width = call i32 @__rukh_block_dim_x()
  %height = call i32 @__rukh_block_dim_y()
  %rows = mul i32 %block, %height
  %row = add i32 %rows, %y
  %first = mul i32 %row, %width
  %i = add i32 %first, %x
  store i32 %i, ptr %out
  ret void
}

; CHECK-LABEL: @width_used_alone(
; CHECK: %first = mul i32 %y, %width
define void @width_used_alone(ptr %out) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %y = call i32 @__rukh_thread_y()
  %width = call i32 @__rukh_block_dim_x()
  %first = mul i32 %y, %width
  %t = add i32 %first, %x
  %column = urem i32 %t, %width
  store i32 %column, ptr %out
  ret void
}
