#!/usr/bin/env bash
# Builds and runs users' CMake projects against a copy of the prefix $1, in a folder with an awkward name.
set -euo pipefail

original=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export ROCM_PATH="$work/moved préfix"
cp -a "$original" "$ROCM_PATH"
PATH=$ROCM_PATH/bin:$PATH

# try PROJECT [CMAKE-OPTION...]
try() {
  cmake -G Ninja -S "$(dirname "$0")/$1" -B "$work/$1" -DCMAKE_C_COMPILER=gcc "${@:2}"
  cmake --build "$work/$1"
  for program in solve wave_size; do
    "$work/$1/$program"
    if ldd "$work/$1/$program" | grep -F "$original"; then
      echo "$program loads libraries from the original prefix" >&2
      exit 1
    fi
  done
}

# The second root, whose programs need nothing of the first's.
second=$ROCM_PATH/rocm-7
ROCM_PATH=$second PATH=$second/bin:$PATH try consumer -DCMAKE_CXX_COMPILER=hipcc -DROCM_VERSION=7.2 \
  -DGPU_TARGETS=gfx90a
test "$(env -u ROCM_PATH "$work/consumer/versions")" = "7.2 $second/"
test "$(ldd "$work/consumer/versions" | grep -o 'libamdhip64[.so0-9]*' | uniq)" = libamdhip64.so.7
rm -r "$work/consumer"

try consumer -DCMAKE_CXX_COMPILER=hipcc -DROCM_VERSION=6.3 -DGPU_TARGETS=gfx90a
test "$("$work/consumer/versions")" = "6.3 $ROCM_PATH/"
"$work/consumer/hsa"
try language
try module

for compiler in hipcc amdclang++; do
  cmake -G Ninja -S "$(dirname "$0")/system_library" -B "$work/$compiler" -DCMAKE_CXX_COMPILER=$compiler
done
(HIP_PLATFORM=nvidia hipconfig --platform 2>&1 || true) | grep -F "HIP_PLATFORM is 'nvidia'"

test "$(hipconfig --rocmpath; echo .)" = "$ROCM_PATH."
test "$(rocm_agent_enumerator -t GPU)" = "$(rocminfo | grep -om1 'gfx[0-9a-f]*')"
test "$(RUKH_CPU_DEVICES=4 HIP_VISIBLE_DEVICES=3,1,x,0 rocminfo | grep -c GPU)" = 2
(HIP_VISIBLE_DEVICES=1 rocminfo 2>&1 || true) | grep -F 'HIP_VISIBLE_DEVICES is "1"'
