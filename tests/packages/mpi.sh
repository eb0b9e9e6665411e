#!/usr/bin/env bash
# Builds the example $2 with the hipcc $1, and runs it on one rank and on three.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
read -ra flags <<<"$(mpicc --showme:compile) $(mpicc --showme:link)"
"$1" -Wall -Wextra -Werror "$2" "${flags[@]}" -lrocblas -o "$work/heat"
for ranks in 1 3; do
  RUKH_THREADS=1 mpirun --allow-run-as-root --oversubscribe --mca btl self,vader --mca plm_rsh_agent true \
    -n $ranks "$work/heat" | grep "^$ranks ranks"
done
