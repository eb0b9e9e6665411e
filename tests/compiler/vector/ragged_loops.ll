; RUN: rukh-opt -rukh=prepare-to-vectorise,outline-ragged-loops %s | FileCheck %s
declare i32 @__rukh_thread_x()

; CHECK-LABEL: @sparse_row(
; CHECK-NOT: phi
; CHECK: call { float } @walk(i32 %start, ptr %values, i32 %end)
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
  %value = load float, ptr %address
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

; CHECK-LABEL: define internal { float } @walk(
; CHECK: %value = load float
; CHECK: ret { float }
