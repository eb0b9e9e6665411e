#!/bin/bash
# Usage: same_bits.sh PROGRAM [ARGUMENT...]. Checks that every call of the tests stores the same bits on 1, 2 and 7
# threads. On a GPU, that compares three runs.
set -euo pipefail

digests() { RUKH_THREADS=$1 "${@:2}" --digest | grep '^digest '; }

first=$(digests 1 "$@")
for threads in 2 7; do
  other=$(digests "$threads" "$@")
  diff <(echo "$first") <(echo "$other")
done
echo "$(wc -l <<<"$first") tests gave the same bits three times"
