; RUN: rukh-opt -rukh=load-arguments,vectorise,simplify-vector-code,keep-only-bodies -width=8 %s | FileCheck %s
; RUN: rukh-opt -rukh=load-arguments,prepare-to-vectorise,copy-guarded-code -width=8 %s | FileCheck %s --check-prefix=COPY
declare i32 @__rukh_thread_x()
declare void @__rukh_barrier()

; The last lane speaks for all.
; CHECK-LABEL: @bounds_test.rows8(
; CHECK: [[LAST:%.*]] = add i32 {{.*}}, 7
; CHECK: icmp slt i32 [[LAST]],
; CHECK-DAG: load <8 x i32>
; CHECK-DAG: @llvm.masked.load
define void @bounds_test(ptr %p, i32 %n) #0 {
  %x = call i32 @__rukh_thread_x()
  %inside = icmp slt i32 %x, %n
  br i1 %inside, label %then, label %done
then:
  %wide = zext i32 %x to i64
  %address = getelementptr i32, ptr %p, i64 %wide
  %value = load i32, ptr %address
  store i32 %value, ptr %p
  br label %done
done:
  ret void
}

; Two tests make two versions and not three.
; COPY-LABEL: @nested_tests(
; COPY-COUNT-2: store i32 1
; COPY-NOT: store
define void @nested_tests(ptr %p, i32 %n) #0 {
  %x = call i32 @__rukh_thread_x()
  %inside = icmp slt i32 %x, %n
  br i1 %inside, label %next, label %done
next:
  %address = getelementptr i32, ptr %p, i32 %x
  %interior = icmp sgt i32 %x, 0
  br i1 %interior, label %then, label %done
then:
  store i32 1, ptr %address
  br label %done
done:
  ret void
}

; COPY-LABEL: @strided_loop(
; COPY: loop.full:
; COPY: @rukh.ask.lanes_agree(i1 %more.full, i1 true)
; COPY: rest:
; COPY-NEXT: br i1 %more.full
define void @strided_loop(ptr %p, i32 %n) #0 {
entry:
  %x = call i32 @__rukh_thread_x()
  %any = icmp slt i32 %x, %n
  br i1 %any, label %loop, label %done
loop:
  %i = phi i32 [ %x, %entry ], [ %next, %loop ]
  %address = getelementptr i32, ptr %p, i32 %i
  store i32 1, ptr %address
  %next = add i32 %i, 256
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

; COPY-LABEL: @one_thread(
; COPY-NOT: lanes_agree
define void @one_thread(ptr %p) #0 {
  %x = call i32 @__rukh_thread_x()
  %first = icmp eq i32 %x, 0
  br i1 %first, label %then, label %done
then:
  store i32 1, ptr %p
  br label %done
done:
  ret void
}

; COPY-LABEL: @barrier_behind_test(
; COPY-NOT: call i1 @rukh.ask.lanes_agree
define void @barrier_behind_test(ptr %p, i32 %n) #0 {
  %x = call i32 @__rukh_thread_x()
  %inside = icmp slt i32 %x, %n
  br i1 %inside, label %then, label %done
then:
  store i32 1, ptr %p
  call void @__rukh_barrier()
  br label %done
done:
  ret void
}

attributes #0 = { "rukh-kernel" }
