#!/usr/bin/env bash
# Fails if any of these libraries has a variable. A front would get its own copy of a static or an inline variable in
# one of the core's headers, and would then disagree with the other fronts.
set -euo pipefail

# Those of the toolchain, and a front's pointer to its version, which only the dynamic linker sets.
allowed='^(__dso_handle|__TMC_(END|LIST)__|completed\.[0-9]+|DW\.ref\..*|__rukh_front)$'
for library; do
  symbols=$(objdump --syms "$library")
  grep -q '\.text' <<<"$symbols"
  variables=$(awk '/ \.t?(data|bss)\t/ { print $NF }' <<<"$symbols" | grep -Ev "$allowed" || true)
  if [[ -n $variables ]]; then
    echo "$library has state, which belongs in the core:"
    c++filt <<<"$variables"
    exit 1
  fi
done
