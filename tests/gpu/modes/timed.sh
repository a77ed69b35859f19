#!/bin/sh
# The cases hold, and their one launch has a time.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

record_cases "$@"
check_cases run.wclk "$@"
"$WARPCLOCK" report run.wclk --format json | grep -q '"timed_calls": 1,' || fail "the launch has no time"
