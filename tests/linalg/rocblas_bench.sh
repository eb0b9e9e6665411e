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
accurate 1e-3 -f gemm -r h --flush_memory_size 5000
accurate 1e-5 -f gemv_batched --a_type bf16_r --c_type f32_r
accurate 1e-14 -f scal --a_type f64_r --b_type f64_c --alpha 3

[[ $("$bench" -f rotmg_batched --batch_count 2) == batch_count,rocblas-Gflops,rocblas-GB/s,us$'\n'2,* ]] || fail rotmg
refused "choose from asum," -f gemmm
refused "--transposeA" -f gemm --transpose N
refused "one of N, T, C" -f gemm --transposeA X
refused "rocblas_chemv" -f hemv -r d
refused "rocblas_status_invalid_size" -f gemm --lda 1
refused "out of range" -f gemm -m -1
refused "too large" -f gemm -m 2000000000 -k 2000000000
echo "rocblas-bench passed"
