; RUN: rukh-opt -rukh=load-arguments,check-stack-in-recursion,lay-out-shared-variables,place-shared-variables,bind-strand %s | FileCheck %s
@first = external global [3 x i32], align 4 "rukh-shared"
@dynamic = external global [0 x i32], align 4 "rukh-shared"
declare i32 @__rukh_thread_x()

; CHECK-LABEL: define void @kernel(ptr %strand)
; CHECK-DAG: [[ARGUMENTS:%.*]] = call ptr @__rukh_cpu_arguments(ptr %strand)
; CHECK-DAG: [[SHARED:%.*]] = call ptr @__rukh_cpu_shared_memory(ptr %strand)
; CHECK-DAG: getelementptr i8, ptr [[SHARED]], i64 64
; CHECK-DAG: [[SECOND:%.*]] = getelementptr inbounds i8, ptr [[ARGUMENTS]], i64 8
; CHECK: load ptr, ptr [[SECOND]], {{.*}}!invariant.load
; CHECK: call void @recursive(ptr %strand)
define void @kernel(i8 %small, ptr noalias %p) "rukh-kernel" {
  store ptr %p, ptr @first
  store i8 %small, ptr @dynamic
  call void @recursive()
  ret void
}

; CHECK-LABEL: define void @recursive(ptr %strand)
; CHECK-NEXT: call i32 @__rukh_cpu_thread_x(ptr %strand)
; CHECK-NEXT: call void @__rukh_cpu_check_stack(ptr %strand)
define void @recursive() {
  call void @recursive()
  %x = call i32 @__rukh_thread_x()
  ret void
}
