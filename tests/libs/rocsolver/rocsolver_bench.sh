#!/bin/bash
# Usage: rocsolver_bench.sh PROGRAM. Runs each routine, replays its line of the log, and tries bad input.
set -euo pipefail
bench=$1

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# replays ARGUMENT...: the call's log line runs, and logs itself.
replays() {
  local output line again
  output=$(ROCSOLVER_LAYER=2 "$bench" "$@" -i 1 --cold_iters 0 --perf 1 2>&1) || fail "$*: $output"
  read -ra line < <(grep -e "-f $2 " <<<"$output")
  again=$(ROCSOLVER_LAYER=2 "$bench" "${line[@]:1}" -i 1 --cold_iters 0 2>&1) || fail "${line[*]}: $again"
  [[ $again == *"${line[*]}"$'\n'*gpu_time_us* ]] || fail "${line[*]} logged $again"
}

refused() {
  local output
  output=$("$bench" "${@:2}" 2>&1) && fail "$* succeeded"
  [[ $output == *"$1"* ]] || fail "$*: $output"
}

names=$("$bench" -f none 2>&1 | sed 's/.*choose from //; s/, or a.*//; s/,//g') || true
for name in $names; do
  [[ $name != csrrf* ]] || continue
  precision=d
  [[ $name != @(he|un)* && $name != lacgv ]] || precision=z
  shape=(-n 9 -m 12)
  [[ $name != @(or|un)g@(l2|lq) && $name != *gbr ]] || shape=(-n 9)
  [[ $name != *gesvdx* ]] || shape+=(--left_svect S --right_svect S)
  [[ $name != bdsvdx ]] || shape+=(--svect S)
  replays -f "$name" -r "$precision" "${shape[@]}"
done
replays -f getrs_batched_64 -r c -n 7 --nrhs 2 --trans C --lda 9 --batch_count 3
replays -f gesvd_strided_batched -r s -m 5 -n 8 --left_svect O --right_svect S --strideA 100 --batch_count 2
replays -f syevx_batched -r s -n 20 --erange V --vl -0.5 --vu 0.25 --batch_count 2
replays -f unmlq -r z -m 6 -n 30 -k 4 --side R --trans C
replays -f geblttrs_npvt_interleaved_batched -r d --nb 3 --nblocks 5 --nrhs 2 --inca 2 --batch_count 2

[[ $("$bench" -f potri -r d -n 300 --mem_query 1) =~ ^[1-9][0-9]+\ bytes ]] || fail "--mem_query"
[[ $("$bench" -f potrf --perf 1) =~ ^[0-9]+\.[0-9]$ ]] || fail "--perf"
[[ $("$bench" --version) == "rocSOLVER version 3.27."* ]] || fail "--version"

refused "only the precisions c, z" -f heev -r d
refused "one of U, L" -f potrf --uplo X
refused "rocblas_status_invalid_size" -f getrf --lda 1
refused "rocblas_status_not_implemented" -f csrrf_sumlu
refused "out of range" -f getrf -m -1
refused "too large" -f getrf -n 2000000000
refused "--verify" -f getrf -v 1
echo "rocsolver-bench passed"
