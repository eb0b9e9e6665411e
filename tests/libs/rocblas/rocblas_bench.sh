#!/bin/bash
# Usage: rocblas_bench.sh PROGRAM. Runs each family of routines with -v 1, replays the log, and tries bad input.
set -euo pipefail
bench=$1

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# accurate BOUND ARGUMENT...: the error is within the bound, and the call's log line runs and logs itself.
accurate() {
  local output line again
  output=$(ROCBLAS_LAYER=2 "$bench" "${@:2}" -m 9 -n 7 -k 5 --kl 1 --ku 2 -v 1 -i 1 -j 0 2>&1) || fail "$*: $output"
  awk -F, -v bound="$1" 'END { exit !($NF ~ /^[0-9]/ && $NF + 0 <= bound + 0) }' <<<"$output" || fail "$*: $output"
  read -ra line <<<"$output"
  again=$(ROCBLAS_LAYER=2 "$bench" "${line[@]:1}" -i 1 -j 0 2>&1) || fail "${line[*]}: $again"
  [[ $again == "${line[*]}"$'\n'* ]] || fail "${line[*]} logged $again"
}

refused() {
  local output
  output=$("$bench" "${@:2}" 2>&1) && fail "$* succeeded"
  [[ $output == *"$1"* ]] || fail "$*: $output"
}

scalars=(--alpha 2 --alphai -1 --beta 0.5 --betai 0.25)
for name in copy swap axpy scal dot dotc asum nrm2 iamax iamin rot gemv gbmv symv hemv hbmv hpmv trmv trsv tbmv tbsv \
  tpmv tpsv geru gerc syr her syr2 her2 spr hpr hpr2 gemm gemmt symm hemm syrk herk syrkx herkx syr2k her2k trmm trsm \
  geam dgmm; do
  accurate 1e-14 -f "$name" -r z "${scalars[@]}"
  operation=C
  [[ $name != syr* ]] || operation=T
  accurate 1e-5 -f "${name}_strided_batched" --api 1 -r c "${scalars[@]}" --batch_count 2 --transposeA "$operation" \
    --uplo L --side R --diag U --incx 2 --incy -1 --lda 11
done
for name in rotm sbmv spmv spr2 ger trtri; do accurate 1e-14 -f "${name}_batched" -r d --batch_count 3; done
for name in axpy scal dot dotc nrm2 rot gemm geam trsm; do accurate 1e-5 -f "${name}_ex" -r s --beta 1; done
accurate 0 -f gemm_batched_ex -r i32_r --a_type i8_r --b_type i8_r --batch_count 2 --flush_batch_count 3
accurate 1e-5 -f syrk_ex -r s --a_type f16_r --beta 1
accurate 1e-14 -f herk_ex -r z --a_type f32_c --alpha 2 --beta 1
accurate 1e-3 -f gemm -r h --flush_memory_size 5000
accurate 1e-5 -f gemv_batched --a_type bf16_r --c_type f32_r
accurate 1e-14 -f scal --a_type f64_r --b_type f64_c --alpha 3

for values in rand_int trig_float; do
  for name in gemm trsm; do accurate 1e-14 -f "$name" -r d --initialization "$values"; done
done
accurate 0 -f gemm --initialization rand_int
accurate 1e-5 -f trmm --outofplace --math_mode 1 --workspace 4096
for name in scal nrm2 asum iamax iamin; do
  for increment in -1 0; do accurate 0 -f "$name" --incx "$increment" --alpha 2; done
done
for name in herk herkx her2k; do accurate 0 -f "$name" -r z --alpha 0 --beta 1; done

# prints PATTERN ARGUMENT...
prints() {
  local output
  output=$("$bench" "${@:2}" 2>&1) || fail "$*: $output"
  [[ $output =~ ^$1$ ]] || fail "$*: $output"
}

times=cold_iters,hot_iters,rocblas-Gflops,rocblas-GB/s,us
prints "batch_count,$times.2,2,10,.*" -f rotmg_batched --batch_count 2
prints "N,incx,$times,CPU-Gflops,CPU-us,norm_error_1,norm_error.9,1,1,3(,[0-9.e+-]+){7}" -f asum -n 9 -j 1 -i 3 -v 1
prints "function,a_type,b_type,c_type,d_type,compute_type,N,.*us.asum(,f64_r){5},9,.*" -f asum -r d -n 9 \
  --log_function_name --log_datatype
prints ".*,0,0" -f herk -r z -n 8 -k 0 --alpha 2 --beta 1 -v 1
prints ".*,0,0" -f gemv -m 4 -n 0 --beta 2 -v 1
overlapping=(-f asum_strided_batched -n 9 --stride_x 2 --batch_count 3 --initialization rand_int -v 1)
prints ".*error.9,1,9,3,.*,0" "${overlapping[@]}"
prints ".*error.9,1,9,3,.*,0" "${overlapping[@]}" --any_stride 0
prints ".*error.9,1,2,3,.*,0" "${overlapping[@]}" --any_stride 1
prints ".*error.9,1,2,3,.*,0" "${overlapping[@]}" --any_stride
prints "rocBLAS version: 4\.3\..*" --version

refused "memory_error" -f trmv --workspace 64
refused "rand_int" -f gemm --initialization zeros
refused "increment is 0" -f axpy --incy 0 -v 1
refused "too many" -f axpy -n 4 --flush_batch_count 100000000000
refused "too large" -f gemm -m 9000 -n 9000 --flush_batch_count 1000000
refused "choose from asum," -f gemmm
refused "--transposeA" -f gemm --transpose N
refused "one of N, T, C" -f gemm --transposeA X
refused "rocblas_chemv" -f hemv -r d
refused "rocblas_status_invalid_size" -f gemm --lda 1
refused "out of range" -f gemm -m -1
refused "too large" -f gemm -m 2000000000 -k 2000000000
echo "rocblas-bench passed"
