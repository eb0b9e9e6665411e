; RUN: rukh-opt -rukh=mark-loads-before-atomics,announce-order %s | FileCheck %s
declare void @__rukh_barrier()
declare void @__rukh_wave_sync()

; CHECK-LABEL: @meetings(
; CHECK-NEXT: fence
; CHECK-NEXT: call void @__rukh_barrier()
; CHECK: @__rukh_hook({{.*}}, ptr @site, i64
; CHECK: @__rukh_hook({{.*}}, ptr @site)
; CHECK-NEXT: %[[LANES:.*]] = call i64 @__rukh_ballot(i1 true)
; CHECK: @__rukh_hook({{.*}}, i64 %[[LANES]])
; CHECK-NEXT: ret void
define void @meetings() {
  fence syncscope("workgroup") release
  call void @__rukh_barrier()
  call void @__rukh_wave_sync()
  ret void
}

; CHECK-LABEL: @load_before_atomic(
; CHECK-NEXT: %old = load i32, ptr %p, align 4, !rukh.prepares_atomic
; CHECK-NEXT: %other = load i32, ptr %q, align 4{{$}}
; CHECK: @__rukh_hook({{.*}}, i32 1)
; CHECK-NEXT: cmpxchg
define void @load_before_atomic(ptr %p, ptr %q) {
  %old = load i32, ptr %p
  %other = load i32, ptr %q
  %pair = cmpxchg ptr %p, i32 %old, i32 %other release monotonic
  ret void
}
