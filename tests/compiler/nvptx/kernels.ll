; RUN: rukh-opt -rukh=describe-interface,mark-stateless-kernels,form-ptx-kernels %s | FileCheck %s

; CHECK: @empty_argument is stateless, needs
; CHECK: @large_argument is stateless, has arguments in memory
; CHECK: @reads_constants is stateless
; CHECK: @reaches_a_variable may have state
@table = internal constant i32 1
@cell = internal global i32 undef "rukh-shared"
@variable = internal global i32 0
@pointer = internal constant ptr @variable

; CHECK-LABEL: @empty_argument(ptr byval(i64) %s, ptr %out)
; CHECK-NEXT: [[NOTHING:%[0-9]+]] = alloca [0 x i32]
; CHECK-NEXT: store ptr [[NOTHING]], ptr %out
define void @empty_argument(ptr byref([0 x i32]) %none, ptr byref(i64) %s, ptr %out) #0 {
  store ptr %none, ptr %out
  ret void
}

; CHECK-LABEL: @large_argument(ptr addrspace(1) noalias %0)
; CHECK: [[PLACE:%[0-9]+]] = getelementptr inbounds i8, ptr {{%[0-9]+}}, i64 4096
; CHECK-NEXT: [[OUT:%[0-9]+]] = load ptr, ptr [[PLACE]]
; CHECK-NEXT: store i32 0, ptr [[OUT]]
define void @large_argument(ptr byref([1024 x i32]) %table, ptr %out) #0 {
  store i32 0, ptr %out
  ret void
}

define void @reads_constants() #0 {
  %value = load i32, ptr @table
  store i32 %value, ptr @cell
  ret void
}

define void @reaches_a_variable(ptr %out) #0 {
  store ptr @pointer, ptr %out
  ret void
}

attributes #0 = { "rukh-kernel" "rukh-max-threads"="128" }
