; RUN: rukh-opt -rukh=print-layouts %s | FileCheck %s
@cells = external global [17 x i32] "rukh-shared"
declare i32 @__rukh_thread_x()
declare void @__rukh_barrier()

; CHECK: @bounded_by_its_array{{.*}}16{{.*}}alone
define void @bounded_by_its_array() "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %next = add i32 %x, 1
  %i = zext i32 %next to i64
  %cell = getelementptr i32, ptr @cells, i64 %i
  store i32 %x, ptr %cell
  call void @__rukh_barrier()
  ret void
}

; CHECK: @only_some_threads_store
; CHECK-NOT: alone
define void @only_some_threads_store() "rukh-kernel" {
  %x = call i32 @__rukh_thread_x()
  %few = icmp ult i32 %x, 16
  br i1 %few, label %stores, label %join
stores:
  %i = zext i32 %x to i64
  %cell = getelementptr i32, ptr @cells, i64 %i
  store i32 %x, ptr %cell
  br label %join
join:
  call void @__rukh_barrier()
  ret void
}
