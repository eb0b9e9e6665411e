; RUN: rukh-opt -rukh=unlock-shared-atomics,use-x86-arithmetic -level=3 %s | FileCheck %s --check-prefixes=CHECK,V3
; RUN: rukh-opt -rukh=unlock-shared-atomics,use-x86-arithmetic -level=2 %s | FileCheck %s --check-prefixes=CHECK,V2
@shared = external global i32 "rukh-shared"

; CHECK-LABEL: @division(
; CHECK: select i1 {{.*}}, i32 1, i32
; CHECK: [[SAFE:%.*]] = select i1 {{.*}}, i32 1, i32
; CHECK-NEXT: [[Q:%.*]] = sdiv i32 {{.*}}, [[SAFE]]
; CHECK-NEXT: sdiv i32 [[Q]], 7
define i32 @division(i32 %a, i32 %b) {
  %q = sdiv i32 %a, %b
  %r = sdiv i32 %q, 7
  ret i32 %r
}

; CHECK-LABEL: @vector_division(
; CHECK: fdiv <8 x double>
define <8 x i32> @vector_division(<8 x i32> %a, <8 x i32> %b) {
  %q = udiv <8 x i32> %a, %b
  ret <8 x i32> %q
}

; CHECK-LABEL: @long_vector_division(
; CHECK: fdiv <8 x double>
; CHECK-NOT: srem
define <8 x i64> @long_vector_division(<8 x i64> %a, <8 x i64> %b) {
  %r = srem <8 x i64> %a, %b
  ret <8 x i64> %r
}

; CHECK-LABEL: @fusing(
; V3-NEXT: @llvm.fma.f32
; V2-NEXT: fmul
; V2-NEXT: fadd
define float @fusing(float %a) {
  %r = call float @llvm.fmuladd.f32(float %a, float %a, float %a)
  ret float %r
}

; CHECK-LABEL: @halves(
; CHECK-NOT: {{call|x double> .* to <8 x half>}}
; CHECK: ret
define <8 x half> @halves(<8 x double> %x) {
  %a = fptrunc <8 x double> %x to <8 x half>
  %r = call <8 x half> @llvm.fma.v8f16(<8 x half> %a, <8 x half> %a, <8 x half> %a)
  ret <8 x half> %r
}

; CHECK-LABEL: @atomics(
; CHECK-NEXT: load i32, ptr @shared
; CHECK-NEXT: add
; CHECK-NEXT: store i32 {{.*}}, ptr @shared
; CHECK-NEXT: atomicrmw add ptr %global, i32 1 monotonic
define void @atomics(ptr %global) {
  atomicrmw add ptr @shared, i32 1 syncscope("agent") monotonic
  atomicrmw add ptr %global, i32 1 syncscope("workgroup") monotonic
  ret void
}
