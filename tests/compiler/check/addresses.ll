; RUN: rukh-opt -rukh=declare-objects %s | FileCheck %s --check-prefix=DECLARED
; RUN: rukh-opt -rukh=declare-objects,guard-accesses %s | FileCheck %s --check-prefix=GUARDED
; RUN: rukh-opt -rukh=declare-objects,bind-hooks %s | FileCheck %s --check-prefix=BOUND

; DECLARED-LABEL: @local(
; DECLARED: %a = alloca i8, i64 272
; DECLARED: @__rukh_hook({{.*}}, ptr %a, i64 16)

; BOUND-LABEL: @local(
; BOUND: %[[CHECKS:.*]] = call ptr @__rukh_checks()
; BOUND: call i64 %{{.*}}(ptr %[[CHECKS]], {{.*}}, ptr %a, i64 16)

; The first store is plainly inside, and the runtime need not know of a variable whose address goes nowhere.
; GUARDED-LABEL: @local(
; GUARDED-NOT: {{br|@__rukh_hook}}
; GUARDED: store i32 1, ptr %a
; GUARDED: icmp ult i64 %p.idx,
; GUARDED: @__rukh_hook({{.*}}, i64 4, i64 16)
; GUARDED: !rukh.guard
; GUARDED: store i32 2, ptr %p
define void @local(i64 %i) "rukh-kernel" {
  %a = alloca [4 x i32], align 4
  store i32 1, ptr %a, align 4
  %p = getelementptr i32, ptr %a, i64 %i
  store i32 2, ptr %p, align 4
  ret void
}

; GUARDED-LABEL: @pointer(
; GUARDED-COUNT-2: call i64 @__rukh_query(i32 {{[0-9]+}}, ptr %a)
; GUARDED: %[[READ:.*]] = load i8, ptr %p
; GUARDED: phi i8 [ %[[READ]], {{.*}} ], [ 0,
define i8 @pointer(ptr %a, i64 %i) {
  %p = getelementptr i8, ptr %a, i64 %i
  %value = load i8, ptr %p
  ret i8 %value
}
