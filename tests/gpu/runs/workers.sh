#!/bin/sh
# Records workers.cu, which does not take its turn on the GPU by itself.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

skip_without_gpu
record_into run.wclk flock "$GPU_LOCK" "${PROGRAM}_workers" || fail "exit status: expected 0, got $?"
check_cases run.wclk "$@"
