#!/bin/sh
# The recorded command ends at once, and leaves two programs to run one after the other.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

skip_without_gpu
# shellcheck disable=SC2016
"$WARPCLOCK" record -o run.wclk -- sh -c '("$0" child; "$0" child) &' "$PROGRAM" || fail "exit status: expected 0, got $?"
check_cases run.wclk "$@"
