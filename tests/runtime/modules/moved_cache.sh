#!/usr/bin/env bash
# A filled cache serves, from another folder, a prefix that has only its libraries.
set -euo pipefail
prefix=$1
tests=("$2" --gtest_filter='Rtc.Compiles*:Rtc.ASourceDefines*:Rtc.ASourceMay*:Rtc.TheRuntimeLinks*')
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

RUKH_CACHE=$folder/filled "${tests[@]}"
mv "$folder/filled" "$folder/moved"
mkdir "$folder/lib"
cp -a "$prefix"/lib/lib{amdhip64,hiprtc,rukh_core}.so* "$folder/lib"
export LD_LIBRARY_PATH=$folder/lib
RUKH_CACHE=$folder/moved "${tests[@]}"
if RUKH_CACHE=$folder/empty "$2" --gtest_filter='Rtc.ASourceMay*' >"$folder/log"; then exit 1; fi
grep -q "not in the cache.*$folder/bin/hipcc" "$folder/log"

# Rukh's own files count wherever they are present.
cp -a "$prefix/lib/rukh" "$folder/lib"
RUKH_CACHE=$folder/moved "${tests[@]}"
echo >>"$folder/lib/rukh/device.bc"
if RUKH_CACHE=$folder/moved "$2" --gtest_filter='Rtc.ASourceMay*' >"$folder/log"; then exit 1; fi
grep -q "not in the cache" "$folder/log"
