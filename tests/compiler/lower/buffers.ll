; RUN: rukh-opt -rukh=lower-buffers,flatten-address-spaces %s | opt -S -passes=instcombine | FileCheck %s
target datalayout = "p8:128:128:128:48"

; CHECK-LABEL: @parts_are_found_again(
; CHECK: [[BASE:%.+]] = getelementptr i8, ptr %p,
; CHECK: call i32 @rukh.buffer.load.4(ptr [[BASE]], i32 {{.*}}, i32 %n, i32 131072, i32 0, i32 0, i32 8, i32 %at, i32 0)
define float @parts_are_found_again(ptr %p, i32 %n, i32 %at) {
  %records = zext i32 %n to i64
  %buffer = call ptr addrspace(8) @llvm.amdgcn.make.buffer.rsrc.p8.p0(ptr %p, i16 0, i64 %records, i32 131072)
  %r = call float @llvm.amdgcn.raw.ptr.buffer.load.f32(ptr addrspace(8) %buffer, i32 %at, i32 8, i32 0)
  ret float %r
}

; CHECK-LABEL: @descriptor_in_memory(
; CHECK-NEXT: store i128 0, ptr %p
define void @descriptor_in_memory(ptr %p) {
  store ptr addrspace(8) null, ptr %p
  ret void
}

; CHECK-LABEL: @format_is_left_alone(
; CHECK-NEXT: call float @llvm.amdgcn.raw.buffer.load.format.f32
define float @format_is_left_alone(<4 x i32> %buffer) {
  %r = call float @llvm.amdgcn.raw.buffer.load.format.f32(<4 x i32> %buffer, i32 0, i32 0, i32 0)
  ret float %r
}
