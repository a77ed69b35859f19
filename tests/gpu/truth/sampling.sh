#!/bin/sh
# Records the cases whole into whole.wclk, and then one block in 16.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

record_cases "$@"
mv run.wclk whole.wclk
RECORD_OPTIONS='--sample 1/16'
record_cases "$@"
check_cases run.wclk "$@"
