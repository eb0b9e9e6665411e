#!/usr/bin/env bash
# Builds and runs a user's CMake project against a copy of the prefix $1, in a folder with a space in its name.
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
prefix="$work/moved prefix"
cp -a "$1" "$prefix"

cmake -G Ninja -S "$(dirname "$0")/consumer" -B "$work/build" -DCMAKE_PREFIX_PATH="$prefix" \
  -DCMAKE_C_COMPILER=gcc -DCMAKE_CXX_COMPILER="$prefix/bin/hipcc" -DGPU_TARGETS=gfx90a
cmake --build "$work/build"

for program in solve wave_size; do
  "$work/build/$program"
  if ldd "$work/build/$program" | grep -F "$1"; then
    echo "$program loads libraries from the original prefix" >&2
    exit 1
  fi
done
