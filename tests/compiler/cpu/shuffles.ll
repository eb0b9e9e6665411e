; RUN: rukh-opt -rukh=simplify-vector-code %s | FileCheck %s

; CHECK-LABEL: @fields_of_one_word(
; CHECK: %[[WORDS:.*]] = shufflevector <16 x i32> {{.*}} <i32 1, i32 3, i32 5, i32 7, i32 9, i32 11, i32 13, i32 15>
; CHECK-NOT: shufflevector
; CHECK: trunc <8 x i32> %[[WORDS]] to <8 x i16>
; CHECK: lshr <8 x i32> %[[WORDS]], splat (i32 16)
define <8 x half> @fields_of_one_word(<32 x half> %records) #0 {
  %z = shufflevector <32 x half> %records, <32 x half> poison, <8 x i32> <i32 2, i32 6, i32 10, i32 14, i32 18, i32 22, i32 26, i32 30>
  %w = shufflevector <32 x half> %records, <32 x half> poison, <8 x i32> <i32 3, i32 7, i32 11, i32 15, i32 19, i32 23, i32 27, i32 31>
  %sum = fadd <8 x half> %z, %w
  ret <8 x half> %sum
}

; CHECK-LABEL: @records_of_three_bytes(
; CHECK-NEXT: shufflevector <32 x i8>
define <8 x i8> @records_of_three_bytes(<32 x i8> %records) #0 {
  %x = shufflevector <32 x i8> %records, <32 x i8> poison, <8 x i32> <i32 0, i32 3, i32 6, i32 9, i32 12, i32 15, i32 18, i32 21>
  ret <8 x i8> %x
}

attributes #0 = { "rukh-kernel" }
