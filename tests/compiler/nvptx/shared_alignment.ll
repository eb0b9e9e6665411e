; RUN: rukh-opt -rukh=describe-interface,place-ptx-variables %s | FileCheck %s

; CHECK: @fixed {{.*}}, needs 0 more bytes
; CHECK: @dynamic {{.*}}, needs 3072 more bytes
; CHECK: @page = internal addrspace(3) global [7172 x i8] undef, align 1024
; CHECK: @usual = internal addrspace(3) global i32 undef, align 1024
@page = internal global i32 undef, align 8192 "rukh-shared"
@usual = internal global i32 undef, align 1024 "rukh-shared"
@rest = external global [0 x i32], align 4096 "rukh-shared"

; CHECK-LABEL: @fixed(
; CHECK: [[GAP:%[0-9]+]] = and i64 {{.*}}, 8191
; CHECK-NEXT: [[PAGE:%[0-9]+]] = getelementptr i8, {{.*}}@page{{.*}}, i64 [[GAP]]
; CHECK-NEXT: store i32 1, ptr [[PAGE]]
; CHECK-NEXT: store i32 2, {{.*}}@usual
define void @fixed() "rukh-kernel" {
  store i32 1, ptr @page
  store i32 2, ptr @usual
  ret void
}

; CHECK-LABEL: @dynamic(
; CHECK: and i64 {{.*}}, 4095
define void @dynamic() "rukh-kernel" {
  store i32 3, ptr @rest
  ret void
}
