; RUN: rukh-opt -rukh=fix-arithmetic %s | FileCheck %s --implicit-check-not=contract

; CHECK-LABEL: @subtracted_product(
; CHECK-NEXT: [[A:%.*]] = fneg float %a
; CHECK-NEXT: call float @llvm.fmuladd.f32(float [[A]], float %b, float %c)
define float @subtracted_product(float %a, float %b, float %c) {
  %p = fmul contract float %a, %b
  %s = fsub contract float %c, %p
  ret float %s
}

; CHECK-LABEL: @product_used_twice(
; CHECK-NEXT: fmul float
; CHECK-NEXT: fadd float
define float @product_used_twice(float %a, float %b) {
  %p = fmul contract float %a, %b
  %s = fadd contract float %p, %p
  ret float %s
}

; CHECK-LABEL: @fusing_forbidden(
; CHECK-NEXT: fmul float
; CHECK-NEXT: fadd float
define float @fusing_forbidden(float %a, float %b) {
  %p = fmul float %a, %b
  %s = fadd float %p, %a
  ret float %s
}

; CHECK-LABEL: @narrow_conversion(
; CHECK-NEXT: [[W:%.*]] = call i32 @llvm.fptosi.sat.i32.f32(float %a)
; CHECK-NEXT: trunc i32 [[W]] to i8
define i8 @narrow_conversion(float %a) {
  %i = fptosi float %a to i8
  ret i8 %i
}
