; RUN: rukh-opt -rukh=widen-masks %s | FileCheck %s

; CHECK-LABEL: @across_blocks(
; CHECK: [[WORDS:%.*]] = sext <8 x i1> %mask to <8 x i32>
; CHECK: %near = select <8 x i1> %mask
; CHECK: later:
; CHECK-NEXT: [[AGAIN:%.*]] = icmp slt <8 x i32> [[WORDS]], zeroinitializer
; CHECK-NEXT: %far = select <8 x i1> [[AGAIN]]
define <8 x i32> @across_blocks(<8 x i32> %a, <8 x i32> %b) {
  %mask = icmp ult <8 x i32> %a, %b
  %near = select <8 x i1> %mask, <8 x i32> %a, <8 x i32> %b
  br label %later
later:
  %far = select <8 x i1> %mask, <8 x i32> %b, <8 x i32> %near
  ret <8 x i32> %far
}

; CHECK-LABEL: @blend_in_memory(
; CHECK: store volatile
define void @blend_in_memory(ptr %place, <8 x i1> %mask, <8 x i32> %new) {
  %old = load <8 x i32>, ptr %place
  %blend = select <8 x i1> %mask, <8 x i32> %new, <8 x i32> %old
  store <8 x i32> %blend, ptr %place
  ret void
}
