; RUN: rukh-opt -rukh=plan-body,cut-into-regions %s | FileCheck %s
@memory = external global i32
declare void @__rukh_barrier()
declare i32 @__rukh_thread_x() memory(none) speculatable nounwind willreturn

; CHECK: @recomputed: 2 regions, 4 bytes, together
; CHECK: @saved: 2 regions, 64 bytes, together
; CHECK: @carried: 2 regions, 4 bytes, together
; CHECK: @early_return: 2 regions, 4 bytes, apart
; CHECK: @early_return_before_a_branch: 2 regions, 4 bytes, apart

; CHECK-LABEL: define i32 @recomputed(i32 %region)
; CHECK: 1073741825
; CHECK: restore:
; CHECK: call i32 @__rukh_thread_x()
; CHECK: ret i32
define void @recomputed() "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  call void @__rukh_barrier()
  store i32 %x, ptr @memory
  ret void
}

; CHECK-LABEL: define i32 @saved(
; CHECK: suspend:
; CHECK: store <8 x i32> %loaded
; CHECK: resume:
; CHECK-NEXT: @__rukh_frame()
define void @saved() "rukh-kernel" {
  %loaded = load <8 x i32>, ptr @memory
  call void @__rukh_barrier()
  store <8 x i32> %loaded, ptr @memory
  ret void
}

; CHECK-LABEL: define i32 @carried(
; CHECK-NOT: @__rukh_frame
; CHECK: @__rukh_carried()
define void @carried() "rukh-kernel" {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @__rukh_barrier()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: define i32 @early_return(
define void @early_return() "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %stays = icmp ult i32 %x, 64
  br i1 %stays, label %wait, label %done
wait:
  call void @__rukh_barrier()
  br label %done
done:
  ret void
}

define void @early_return_before_a_branch() "rukh-kernel" {
entry:
  %x = call i32 @__rukh_thread_x()
  %leaves = icmp ugt i32 %x, 40
  br i1 %leaves, label %exit, label %stay
stay:
  %loaded = load i32, ptr @memory
  %odd = trunc i32 %loaded to i1
  br i1 %odd, label %left, label %right
left:
  br label %joined
right:
  br label %joined
joined:
  call void @__rukh_barrier()
  br label %exit
exit:
  ret void
}

; The earlier turn gets the lesser number, wherever its code lies.
; CHECK-LABEL: @ranked_turns(
; CHECK: store i32 11
; CHECK: ret i32 2
; CHECK: store i32 22
; CHECK: ret i32 1
declare void @__rukh_take_turns(i32)
define void @ranked_turns() "rukh-kernel" {
  store i32 11, ptr null
  call void @__rukh_take_turns(i32 1)
  store i32 22, ptr null
  call void @__rukh_take_turns(i32 0)
  ret void
}

; The loop's region neither loads nor stores what it only passes on.
; CHECK-LABEL: define i32 @passed_on(
; CHECK: store <8 x i32> %loaded
; CHECK: loop:
; CHECK-NOT: <8 x i32>
; CHECK: done:
define void @passed_on() "rukh-kernel" {
entry:
  %loaded = load <8 x i32>, ptr @memory
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @__rukh_barrier()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %loop, label %done
done:
  store <8 x i32> %loaded, ptr @memory
  ret void
}

; CHECK-LABEL: define i32 @upper_threads_rest(
; CHECK: phi i32 [ 268435456, %choose ]
define void @upper_threads_rest() "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %works = icmp ult i32 %x, 64
  br i1 %works, label %work, label %join
work:
  store i32 %x, ptr @memory
  br label %join
join:
  call void @__rukh_barrier()
  ret void
}

; CHECK-LABEL: define i32 @lower_threads_rest(
; CHECK: join:
; CHECK-NOT: phi
; CHECK: ret i32 1073741825
define void @lower_threads_rest() "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %works = icmp ugt i32 %x, 64
  br i1 %works, label %work, label %join
work:
  store i32 %x, ptr @memory
  br label %join
join:
  call void @__rukh_barrier()
  ret void
}

; Each region has its own copy of a variable that is a vector, so no address in it may be handed on.
; CHECK-LABEL: define i32 @address_in_a_table(
; CHECK: %table = alloca
; CHECK-NOT: store ptr
; CHECK: restore:
; CHECK: getelementptr i32, ptr %table, i64 8
declare void @multiply(ptr)
define void @address_in_a_table() "rukh-kernel" {
  %table = alloca <16 x i32>
  %half = getelementptr i32, ptr %table, i64 8
  call void @multiply(ptr %half)
  call void @__rukh_barrier()
  call void @multiply(ptr %half)
  ret void
}

; CHECK-LABEL: define i32 @address_that_must_be_saved(
; CHECK-NOT: alloca
; CHECK: store ptr
define void @address_that_must_be_saved() "rukh-kernel" {
  %table = alloca <16 x i32>
  %index = load i32, ptr @memory
  %item = getelementptr i32, ptr %table, i32 %index
  call void @__rukh_barrier()
  call void @multiply(ptr %item)
  ret void
}
