#!/bin/sh
# PROGRAM is program.cu as some compiler built it. `record` and the host API each keep all of its spans.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

[ -n "$PROGRAM" ] || { echo "SKIP: clang 22 (WARPCLOCK_CUDA_CLANG) or cuRAND's headers were not found" && exit 77; }
skip_without_gpu

# expect_spans COUNT KERNEL SECTION
expect_spans() {
    found=$(grep -c "^\"$2\",\"$3\"," spans.csv) || true
    [ "$found" -eq "$1" ] || fail "$recording: spans of $2, $3: expected $1, got $found"
}

record_into record.wclk "$PROGRAM"
"$PROGRAM" api.wclk
for recording in record.wclk api.wclk; do
    "$WARPCLOCK" export "$recording" --format csv -o spans.csv
    expect_spans 40 twice load
    expect_spans 40 twice store
    expect_spans 6 'add<1>' sum
done
