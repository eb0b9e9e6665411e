; RUN: rukh-opt -rukh=widen-private-arrays -width=8 %s | FileCheck %s
declare void @escape(ptr)

; CHECK-LABEL: @interleaved(
; CHECK: %array = alloca [320 x i8], align 64, !rukh.interleaved
; CHECK: [[ROW:%.*]] = mul i64 {{.*}}, 8
; CHECK-NEXT: [[START:%.*]] = getelementptr i8, ptr %array, i64 [[ROW]]
; CHECK-NEXT: [[OWN:%.*]] = getelementptr i32, ptr [[START]]
; CHECK-NEXT: store i32 1, ptr [[OWN]]
define void @interleaved(i64 %i) {
  %array = alloca [10 x i32]
  %element = getelementptr i32, ptr %array, i64 %i
  store i32 1, ptr %element
  ret void
}

; CHECK-LABEL: @escaping(
; CHECK: %array = alloca [320 x i8], align 64{{$}}
; CHECK: [[OWN:%.*]] = getelementptr [40 x i8], ptr %array
; CHECK-NEXT: call void @escape(ptr [[OWN]])
define void @escaping() {
  %array = alloca [10 x i32]
  call void @escape(ptr %array)
  ret void
}

; CHECK-LABEL: @filled(
; CHECK: !rukh.interleaved
; CHECK-NOT: call void @llvm.memset
; CHECK: store i32 0
define void @filled() {
  %array = alloca [100 x i32]
  call void @llvm.memset.p0.i64(ptr align 4 %array, i8 0, i64 400, i1 false)
  ret void
}
