; RUN: rukh-opt -rukh=prepare-to-vectorise,print-shapes -width=8 %s | FileCheck %s
declare i32 @__rukh_thread_x()
declare i32 @__rukh_block_x()
declare i32 @__rukh_block_dim_x()

; CHECK-LABEL: ; @aligned_index
; CHECK: %i: stride 1
; CHECK-NEXT: %wide: stride 1
; CHECK-NEXT: %address: stride 4
; CHECK-NEXT: %wave: uniform
; CHECK-NEXT: %lower_half: uniform
; CHECK-NEXT: %few: varying
; CHECK-NEXT: %pair: varying
define void @aligned_index(ptr %p) {
entry:
  %x = call i32 @__rukh_thread_x()
  %block = call i32 @__rukh_block_x()
  %size = call i32 @__rukh_block_dim_x()
  %first = mul i32 %block, %size
  %i = add i32 %first, %x
  %wide = sext i32 %i to i64
  %address = getelementptr float, ptr %p, i64 %wide
  %wave = lshr i32 %i, 5
  %lower_half = icmp ult i32 %x, 128
  %few = icmp ult i32 %x, 5
  %pair = lshr i32 %i, 1
  ret void
}

; CHECK-LABEL: ; @index_that_might_wrap
; CHECK: %i: stride 1
; CHECK-NEXT: %wide: guarded stride 1
; CHECK-NEXT: %row: guarded uniform
; CHECK-NEXT: %column: guarded stride 1
; CHECK-NEXT: %clamped: guarded stride 1
; CHECK-NEXT: %partner: guarded stride 1
; CHECK-NEXT: %backwards: stride -1
; CHECK-NEXT: %scaled: varying
define void @index_that_might_wrap(i32 %n) {
entry:
  %x = call i32 @__rukh_thread_x()
  %i = add i32 %x, %n
  %wide = sext i32 %i to i64
  %row = udiv i32 %i, %n
  %column = urem i32 %i, %n
  %clamped = call i32 @llvm.smin.i32(i32 %i, i32 %n)
  %partner = xor i32 %x, %n
  %backwards = sub i32 %n, %x
  %scaled = mul i32 %x, %n
  ret void
}

; CHECK-LABEL: ; @joins
; CHECK: uniform_join: all lanes
; CHECK-NEXT: %a: uniform
; CHECK: some: some lanes
; CHECK: divergent_join: all lanes
; CHECK-NEXT: %b: varying
define void @joins(i1 %flag) {
entry:
  %x = call i32 @__rukh_thread_x()
  br i1 %flag, label %every, label %uniform_join
every:
  br label %uniform_join
uniform_join:
  %a = phi i32 [ 1, %entry ], [ 2, %every ]
  %odd = trunc i32 %x to i1
  br i1 %odd, label %some, label %divergent_join
some:
  br label %divergent_join
divergent_join:
  %b = phi i32 [ 1, %uniform_join ], [ 2, %some ]
  ret void
}

; Lanes are in the same iteration while they are in the loop, but leave it at different times.
; CHECK-LABEL: ; @loop_with_divergent_exit
; CHECK: loop: some lanes
; CHECK-NEXT: %count: uniform
; CHECK: exit: all lanes
; CHECK-NEXT: %count.lcssa: varying
define i32 @loop_with_divergent_exit() {
entry:
  %x = call i32 @__rukh_thread_x()
  br label %loop
loop:
  %count = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %count, 1
  %more = icmp ult i32 %next, %x
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %count
}
