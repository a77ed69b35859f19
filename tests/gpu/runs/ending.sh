#!/bin/sh
# ending.sh CASE STATUS: `record` exits with that status, and the case's check passes on what it kept.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

skip_without_gpu
reader='cat'
[ "$2" -ne 141 ] || reader='head -n 1'
{
    status=0
    record_into run.wclk prlimit --core=0 env --default-signal=PIPE "$PROGRAM" "$1" || status=$?
    echo "$status" >status.txt
} | $reader
printf 'record ended\t%s\n' "$(date +%s.%N)" >>notes.txt
[ "$(cat status.txt)" -eq "$2" ] || fail "exit status: expected $2, got $(cat status.txt)"
check_cases run.wclk "$1"
