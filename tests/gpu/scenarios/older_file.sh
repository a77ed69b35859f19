#!/bin/sh
# The case records nothing, so the file from before must last, with nothing beside it: under `record`, as run.wclk.old.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

skip_without_gpu
echo older >run.wclk
output=$( (record_cases "$@") 2>&1) || true
echo "$output"
echo "$output" | grep -q "run  $1" || fail "the workload did not run"
echo "$output" | grep -q 'WCLK_KERNEL\|instrumented\|marker' || fail "expected a message on why nothing was recorded"
older=run.wclk
[ "$MODE" != record ] || older=run.wclk.old
[ "$(ls -A)" = $older ] || fail "files: expected $older, got $(ls -A)"
[ "$(cat $older)" = older ] || fail "$older: expected 'older', got $(wc -c <$older) other bytes"
