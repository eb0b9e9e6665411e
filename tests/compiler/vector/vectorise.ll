; RUN: rukh-opt -rukh=load-arguments,vectorise,simplify-vector-code,keep-only-bodies -width=8 %s | FileCheck %s
@shared = external global [64 x i32] "rukh-shared"
declare i32 @__rukh_thread_x()
declare i32 @__rukh_lane()
declare i32 @__rukh_shuffle(i32, i32)
declare i64 @__rukh_ballot(i1)

; CHECK-LABEL: @consecutive.rows8(
; CHECK-NOT: {{br|masked}}
; CHECK: load <8 x float>
; CHECK: store <8 x float>
; CHECK-NEXT: ret void
define void @consecutive(ptr %p) #0 {
  %x = call i32 @__rukh_thread_x()
  %wide = zext i32 %x to i64
  %address = getelementptr float, ptr %p, i64 %wide
  %value = load float, ptr %address
  %twice = fadd float %value, %value
  store float %twice, ptr %address
  ret void
}

; CHECK-LABEL: @might_wrap.rows8(
; CHECK: icmp sle i32 {{.*}}, 2147483640
; CHECK-DAG: load <8 x i32>
; CHECK-DAG: @llvm.masked.gather
define void @might_wrap(ptr %p, i32 %n) #0 {
  %x = call i32 @__rukh_thread_x()
  %i = add i32 %x, %n
  %wide = sext i32 %i to i64
  %address = getelementptr i32, ptr %p, i64 %wide
  %value = load i32, ptr %address
  store i32 %value, ptr %p
  ret void
}

; An empty mask skips the block, and a full one stores without it. Shared memory needs no masked instruction.
; CHECK-LABEL: @divergent_store.rows8(
; CHECK: icmp ne i8 {{.*}}, 0
; CHECK-DAG: icmp eq i8 {{.*}}, -1
; CHECK-DAG: store <8 x i32> splat (i32 1)
; CHECK-DAG: @llvm.masked.store.v8i32.p0(<8 x i32> splat (i32 1)
; CHECK-DAG: select <8 x i1> {{.*}}, <8 x i32> splat (i32 2)
define void @divergent_store(ptr %p, i32 %n) #0 {
  %x = call i32 @__rukh_thread_x()
  %inside = icmp ult i32 %x, %n
  br i1 %inside, label %then, label %done
then:
  %wide = zext i32 %x to i64
  %global = getelementptr i32, ptr %p, i64 %wide
  store i32 1, ptr %global
  %local = getelementptr i32, ptr @shared, i64 %wide
  store i32 2, ptr %local
  br label %done
done:
  ret void
}

; CHECK-LABEL: @uniform_branch.rows8(
; CHECK-NOT: <8 x
; CHECK: br i1
; CHECK: store i32 1, ptr
define void @uniform_branch(ptr %p, i1 %flag) #0 {
  br i1 %flag, label %then, label %done
then:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}

; CHECK-LABEL: @pairs.rows8(
; CHECK-COUNT-2: load <8 x float>
; CHECK-COUNT-2: store <8 x float>
define void @pairs(ptr %p) #0 {
  %x = call i32 @__rukh_thread_x()
  %wide = zext i32 %x to i64
  %address = getelementptr <2 x float>, ptr %p, i64 %wide
  %pair = load <2 x float>, ptr %address
  %negated = fneg <2 x float> %pair
  store <2 x float> %negated, ptr %address
  ret void
}

; CHECK-LABEL: @one_counter.rows8(
; CHECK: atomicrmw add ptr {{.*}}, i32 8
; CHECK-NEXT: ret void
define void @one_counter(ptr %p) #0 {
  atomicrmw add ptr %p, i32 1 monotonic
  ret void
}

; CHECK-LABEL: @calls.rows8(
; CHECK: call void @callee.rows8(<8 x i1> splat (i1 true), ptr {{.*}}, <8 x i32>
; CHECK: define internal void @callee.rows8(<8 x i1> {{.*}}, ptr {{.*}}, <8 x i32>
define void @calls(ptr %p) #0 {
  %x = call i32 @__rukh_thread_x()
  call void @callee(ptr %p, i32 %x)
  ret void
}

define internal void @callee(ptr %p, i32 %x) {
  store i32 %x, ptr %p
  ret void
}

attributes #0 = { "rukh-kernel" }
