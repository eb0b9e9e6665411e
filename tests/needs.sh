#!/usr/bin/env bash
# Runs a test if this machine has what the test needs. Otherwise it says what is lacking, and CTest shows a skip.
# usage: needs.sh PREFIX NEED COMMAND...
#
# NEED is an x86-64 level (v2, v3, v4), nvidia for a usable GPU, or else a flag of /proc/cpuinfo.
set -euo pipefail
rukh=$1/bin/rukh
need=$2

skip() {
  echo "needs $1"
  exit 77
}

case $need in
  v[234])
    level=$(RUKH_DEVICE=cpu "$rukh" info | grep -o 'x86-64-v[234]')
    ((${level: -1} >= ${need#v})) || skip "x86-64-$need, and this processor is $level"
    ;;
  nvidia) RUKH_DEVICE=nvidia "$rukh" info &>/dev/null || skip "an NVIDIA GPU that Rukh can use" ;;
  *) grep -qw -- "$need" /proc/cpuinfo || skip "a processor with $need" ;;
esac
exec "${@:3}"
