; RUN: rukh-opt -width=32 -rukh=prepare-to-vectorise,outline-serial-loops %s | FileCheck %s
declare i32 @__rukh_thread_x()

; CHECK-LABEL: @sparse_row(
; CHECK-NOT: phi
; CHECK: call { i32, float } @walk(i32 %start, ptr %values, i32 %end)
define float @sparse_row(ptr %starts, ptr %values) {
entry:
  %row = call i32 @__rukh_thread_x()
  %at = getelementptr [2 x i32], ptr %starts, i32 %row
  %start = load i32, ptr %at
  %after = getelementptr i32, ptr %at, i32 1
  %end = load i32, ptr %after
  br label %loop
loop:
  %k = phi i32 [ %start, %entry ], [ %k.next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %sum.next, %loop ]
  %address = getelementptr float, ptr %values, i32 %k
  %column = load i32, ptr %address
  %item = getelementptr i32, ptr %values, i32 %column
  %place = load i32, ptr %item
  %cell = getelementptr float, ptr %values, i32 %place
  %value = load float, ptr %cell
  %sum.next = fadd float %sum, %value
  %k.next = add i32 %k, 1
  %more = icmp slt i32 %k.next, %end
  br i1 %more, label %loop, label %done
done:
  ret float %sum.next
}

; Lanes that chase pointers wait for memory together.
; CHECK-LABEL: @list(
; CHECK-NOT: @walk
; CHECK: phi ptr
define void @list(ptr %heads) {
entry:
  %row = call i32 @__rukh_thread_x()
  %head = getelementptr ptr, ptr %heads, i32 %row
  %first = load ptr, ptr %head
  br label %loop
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A row that is written holds a mark. It runs in turn if it is long, and apart from the other lanes'.
; CHECK-LABEL: @fill(
; CHECK: @rukh.ask.lanes_agree(
; CHECK: @__rukh_lock_step(
; CHECK: @rukh.ask.slices_apart.1(
; CHECK: call { i32 } @walk
declare void @__rukh_lock_step()
define void @fill(ptr %matrix, i64 %n) {
entry:
  %thread = call i32 @__rukh_thread_x()
  %row = zext i32 %thread to i64
  %first = mul i64 %row, %n
  br label %loop
loop:
  %k = phi i64 [ 0, %entry ], [ %k.next, %loop ]
  %index = add i64 %first, %k
  %address = getelementptr i64, ptr %matrix, i64 %index
  call void @__rukh_lock_step()
  store i64 %k, ptr %address
  %k.next = add i64 %k, 1
  %done = icmp eq i64 %k.next, %n
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; CHECK-LABEL: define internal { i32, float } @walk(
; CHECK: %value = load float
; CHECK: ret { i32, float }
