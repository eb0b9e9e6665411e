; RUN: rukh-opt -rukh=keep-what-kernels-need %s | FileCheck %s --implicit-check-not=unused --implicit-check-not=comdat
target triple = "amdgcn-amd-amdhsa"
$helper = comdat any

; CHECK: @registered = {{.*}}externally_initialized global
@registered = protected addrspace(1) externally_initialized global i32 1
@unused_vtable = linkonce_odr unnamed_addr addrspace(1) constant ptr @unused

define void @unused() {
  ret void
}

; CHECK: define internal void @helper()
define linkonce_odr void @helper() comdat {
  ret void
}

; CHECK: define dso_local amdgpu_kernel void @kernel()
define weak_odr protected amdgpu_kernel void @kernel() {
  call void @helper()
  ret void
}
