; RUN: rukh-opt -rukh=gather-adjacent-loads,mark-unchanging-loads %s | FileCheck %s

@tile = global [64 x i32] undef #0

; CHECK-LABEL: @adjacent(
; CHECK: %a = load
; CHECK-NEXT: %b = load
; CHECK-NEXT: store i32 0
define void @adjacent(ptr %p, i32 %i) "rukh-kernel" {
  %first = getelementptr i32, ptr %p, i32 %i
  %a = load i32, ptr %first
  store i32 0, ptr %first
  %j = add i32 %i, 1
  %second = getelementptr i32, ptr %p, i32 %j
  %b = load i32, ptr %second
  ret void
}

; CHECK-LABEL: @stores_that_may_be_read(
; CHECK: store i32 0
; CHECK-NEXT: %b = load
; CHECK: store i8 1
; CHECK-NEXT: %c = load
define void @stores_that_may_be_read(ptr %p, ptr %q) "rukh-kernel" {
  %second = getelementptr i8, ptr %p, i64 4
  %third = getelementptr i8, ptr %p, i64 8
  %inside = getelementptr i8, ptr %p, i64 11
  %a = load i32, ptr %p
  store i32 0, ptr %q
  %b = load i32, ptr %second
  store i8 1, ptr %inside
  %c = load i32, ptr %third
  ret void
}

; CHECK-LABEL: @shared_memory(
; CHECK: store i32 0
; CHECK-NEXT: %b = load
define void @shared_memory() "rukh-kernel" {
  %a = load i32, ptr @tile
  store i32 0, ptr @tile
  %b = load i32, ptr getelementptr (i32, ptr @tile, i64 1)
  ret void
}

; CHECK-LABEL: @unchanging(
; CHECK-NEXT: %a = load i32, ptr %in, align 4, !invariant.load
; CHECK-NEXT: %b = load i32, ptr %out, align 4{{$}}
; CHECK-NEXT: %c = load i32, ptr @tile, align 4{{$}}
define void @unchanging(ptr %in, ptr noalias %out) "rukh-kernel" {
  %a = load i32, ptr %in
  %b = load i32, ptr %out
  %c = load i32, ptr @tile
  atomicrmw add ptr %out, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @others_may_write(
; CHECK-NOT: invariant
; CHECK: ret void
define void @others_may_write(ptr %in) "rukh-kernel" {
  fence acquire
  %a = load i32, ptr %in
  ret void
}

attributes #0 = { "rukh-shared" }
