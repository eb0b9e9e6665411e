; RUN: rukh-opt -rukh=describe-interface,form-ptx-kernels,place-ptx-variables %s | FileCheck %s

; CHECK: @small_kernel {{.*}}, needs 0 more bytes
; CHECK: @large_kernel {{.*}}, needs 65536 more bytes
; CHECK: @plain = addrspace(1) global
; CHECK: @fits = addrspace(4) externally_initialized constant
; CHECK: @too_large = addrspace(1) externally_initialized constant
; CHECK: @small = internal addrspace(3) global
; CHECK: @rukh.shared = external addrspace(3) global [0 x i8]
@plain = global i32 0
@fits = externally_initialized constant [1000 x i8] zeroinitializer "rukh-constant"
@too_large = externally_initialized constant [65000 x i8] zeroinitializer "rukh-constant"
@small = internal global i32 undef "rukh-shared"
@large = internal global [65536 x i8] undef "rukh-shared"

; CHECK: define ptx_kernel void @small_kernel(ptr byval(i64) %s) #[[BOUNDS:[0-9]+]]
define void @small_kernel(ptr byref(i64) %s) #0 {
  store i32 0, ptr @small
  ret void
}

; CHECK-LABEL: @large_kernel(
; CHECK-NEXT: store {{.*}}@rukh.shared
define void @large_kernel() #0 {
  store i8 0, ptr @large
  ret void
}

; CHECK: #[[BOUNDS]] = { "nvvm.maxntid"="128"
attributes #0 = { "rukh-kernel" "rukh-max-threads"="128" }
