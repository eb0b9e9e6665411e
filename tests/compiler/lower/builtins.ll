; RUN: rukh-opt -rukh=lower-builtins %s | FileCheck %s

; CHECK-LABEL: @in_the_table(
; CHECK-NEXT: call {{.*}}i32 @rukh.amdgcn.ds.bpermute(i32 {{.*}}%a, i32 {{.*}}%v)
define i32 @in_the_table(i32 %a, i32 %v) {
  %r = call i32 @llvm.amdgcn.ds.bpermute(i32 %a, i32 %v)
  ret i32 %r
}

; CHECK-LABEL: @moved_word_by_word(
; CHECK-COUNT-2: @rukh.amdgcn.readfirstlane.i32
define double @moved_word_by_word(double %v) {
  %r = call double @llvm.amdgcn.readfirstlane.f64(double %v)
  ret double %r
}

; CHECK-LABEL: @vector_of_halves(
; CHECK-COUNT-2: float @rukh.exp.f32
define <2 x half> @vector_of_halves(<2 x half> %v) {
  %r = call <2 x half> @llvm.exp.v2f16(<2 x half> %v)
  ret <2 x half> %r
}

; CHECK-LABEL: @block_size_from_the_packet(
; CHECK-NEXT: call i32 @__rukh_block_dim_y()
define i16 @block_size_from_the_packet() {
  %packet = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %field = getelementptr i8, ptr addrspace(4) %packet, i32 14
  %r = load i16, ptr addrspace(4) %field
  ret i16 %r
}

; CHECK-LABEL: @portable_intrinsic(
; CHECK-NEXT: call float @llvm.sqrt.f32
define float @portable_intrinsic(float %v) {
  %r = call float @llvm.sqrt.f32(float %v)
  ret float %r
}
