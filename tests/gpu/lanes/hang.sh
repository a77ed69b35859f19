#!/bin/sh
# hang.sh CASE: at the timeout one warp is running, its launch has no time, and the report says why.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

skip_without_gpu
run_cases "$1"
[ "$status" -eq 124 ] || fail "exit status: expected 124, got $status"
"$WARPCLOCK" where run.wclk --format json >where.json
"$WARPCLOCK" report run.wclk --format json >report.json
python3 -c "import json
where, report = (json.load(open(name)) for name in ('where.json', 'report.json'))
warps = [(warp['block'], warp['warp']) for group in where['groups'] for warp in group['warps']]
assert warps == [(2, 1)], warps
assert [kernel['timed_calls'] for kernel in report['kernels']] == [0], report['kernels']
assert 'cut_short' in [warning['code'] for warning in report['warnings']], report['warnings']" || fail "the hang is hidden"
