#!/bin/bash
# Usage: netlib.sh FOLDER [PRELOAD]. Runs Netlib's BLAS test programs in FOLDER, without their checks of error exits, on
# the libblas.so.3 that LD_LIBRARY_PATH leads to. They tell of a failure only in their text.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
cd "$work"

for p in s d c z; do
  LD_PRELOAD=${2-} "$1/xblat1$p" >"${p}blat1.out"
  for level in 2 3; do
    sed '/TEST ERROR EXITS/s/^T/F/' "$1/${p}blat$level.in" | LD_PRELOAD=${2-} "$1/xblat$level$p"
  done
done

if grep -B3 -E 'FAIL|SUSPECT|FATAL|ABANDONED' ./*.out; then exit 1; fi
passed=$(cat ./*.out | grep -c -E -e '- PASS -|PASSED THE COMPUTATIONAL TESTS')
echo "$passed routines passed"
((passed >= 142))
