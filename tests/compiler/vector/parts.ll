; RUN: rukh-opt -rukh=print-shapes -width=32 -part=16 %s | FileCheck %s --check-prefix=SHAPES
; RUN: rukh-opt -rukh=load-arguments,vectorise,simplify-vector-code,keep-only-bodies -width=32 -part=16 %s | FileCheck %s --implicit-check-not=gather
declare i32 @__rukh_thread_x()
declare i32 @__rukh_thread_y()

; A wave that covers two rows looks up the start of each, and reads each with one load.
; SHAPES: %y: split uniform
; SHAPES: %row: split uniform
; SHAPES: %from: split stride 4
; CHECK-LABEL: @two_rows.rows32(
; CHECK-COUNT-2: load ptr, ptr %{{[0-9]+}}, align 8{{$}}
; CHECK-COUNT-2: load <16 x float>
; CHECK: fadd <32 x float>
; CHECK-COUNT-2: store <16 x float>
define void @two_rows(ptr %rows) "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %y = call i32 @__rukh_thread_y()
  %column = zext i32 %x to i64
  %number = zext i32 %y to i64
  %entry = getelementptr ptr, ptr %rows, i64 %number
  %row = load ptr, ptr %entry
  %from = getelementptr float, ptr %row, i64 %column
  %v = load float, ptr %from
  %w = fadd float %v, 1.0
  store float %w, ptr %from
  ret void
}
