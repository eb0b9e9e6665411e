#include <hip/hip_runtime.h>

__device__ void never_called() { asm volatile("s_setreg_imm32_b32 0xdc1, 1"); }

__device__ void only_if(bool wanted) {
  if (wanted) asm volatile("mov.b32 r0, 0;");
}

__global__ void kernel(unsigned* out, int count) {
  __shared__ unsigned first[8], second[8];
  unsigned x = first[*out] + second[*out];
  only_if(false);
  // CHECK-DAG: :[[@LINE+1]]:3: error: inline assembly 'v_dual %0' cannot be assembled for gfx942: invalid instruction
  asm volatile("s_nop 0\n v_dual %0" : "+v"(x));
  // CHECK-DAG: :[[@LINE+1]]:3: error: {{.*}} for gfx942: instruction not supported on this GPU
  asm volatile("v_add_nc_u32 %0, %0, %0" : "+v"(x));
  // CHECK-DAG: :[[@LINE+1]]:3: error: {{.*}} for gfx942: invalid operand
  asm volatile("v_add_f64 %0, %0, %0" : "+v"(x));
  // CHECK-DAG: :[[@LINE+1]]:3: error: inline assembly 's_setreg_imm32_b32 0xdc1, 1' is not supported: it uses a mode
  asm volatile("s_setreg_imm32_b32 0xdc1, 1");
  // CHECK-DAG: :[[@LINE+1]]:3: error: {{.*}} is not supported: Rukh has no 'ttmp8'
  asm volatile("s_bfe_u32 %0, ttmp8, 0x50019" : "=s"(x));
  // CHECK-DAG: :[[@LINE+1]]:3: error: {{.*}} it reads the physical register v0, which no statement has set
  asm volatile("v_add_u32 %0, v0, %0" : "+v"(x));
  // CHECK-DAG: :[[@LINE+1]]:3: error: {{.*}} only if it ends by restoring a saved value of exec
  asm volatile("s_mov_b64 exec, -1");
  // CHECK-DAG: :[[@LINE+1]]:3: error: {{.*}} a branch must go to a label in the same statement
  asm volatile("s_branch elsewhere");
  // CHECK-DAG: :[[@LINE+1]]:3: error: inline assembly '.long 0xbf800000' {{.*}} no data
  asm volatile(".long 0xbf800000");
  // CHECK-DAG: :[[@LINE+1]]:3: error: {{.*}} Rukh has no meaning for it with 'clamp'
  asm volatile("v_sad_u8 %0, %0, %0, %0 clamp" : "+v"(x));
  // CHECK-DAG: :[[@LINE+1]]:3: error: {{.*}} its immediate must be a constant expression
  asm volatile("v_add_u32 %0, %1 & 7, %0" : "+v"(x) : "n"(count));
  // CHECK-DAG: :[[@LINE+1]]:3: error: an address in shared memory must be made from a pointer
  asm volatile("ds_write_b32 %0, %1" : : "v"(4 * threadIdx.x), "v"(x));
  // CHECK-DAG: :[[@LINE+1]]:3: warning: {{.*}} its output modifier has no effect
  asm volatile("v_add_f32 %0, %0, %0 mul:2" : "+v"(x));
  *out = x;
}
