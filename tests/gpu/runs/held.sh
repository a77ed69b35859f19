#!/bin/sh
# The cases write faster than the host can read. Both `record` and the report must say that launches were held.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

skip_without_gpu
record_into run.wclk "$PROGRAM" "$@" 2>record.txt || fail "exit status: expected 0, got $?: $(cat record.txt)"
cat record.txt
check_cases run.wclk "$@"
"$WARPCLOCK" report run.wclk >report.txt 2>&1
for output in record.txt report.txt; do
    tr '\n' ' ' <$output | grep -q -e '--sample.*--launches\|--launches.*--sample' ||
        fail "expected advice on held launches, got: $(cat $output)"
done
