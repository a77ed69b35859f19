#!/bin/sh
# A run that ends by a signal while it launches keeps what it can, and says what it could not.
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

skip_without_gpu

# expect WHAT PYTHON: a condition on `report`, run.wclk's JSON, and on `codes`, its warnings.
expect() {
    "$WARPCLOCK" report run.wclk --format json -o report.json
    python3 -c "import json; report = json.load(open('report.json')); codes = {w['code'] for w in report['warnings']}
assert $2, (report['spans'], report['launches'], report['warnings'])" || fail "$1"
}

# end_by SIGNAL STATUS ARENA: sends it to the program alone, as a launcher or the kernel would. A shell starts background jobs
# with SIGINT ignored, so that is undone.
end_by() {
    rm -f queued run.wclk
    # shellcheck disable=SC2016
    env --default-signal=INT "$WARPCLOCK" record -o run.wclk --arena "$3" -- \
        sh -c 'echo $$ >pid && exec "$0" launches_until_a_signal' "$PROGRAM" &
    for _ in $(seq 200); do [ -e queued ] || sleep 0.05; done
    sleep 0.2
    kill "-$1" "$(cat pid)"
    status=0
    wait $! || status=$?
    [ "$status" -eq "$2" ] || fail "exit status after SIG$1: expected $2, got $status"
}

complete="report['launches'] >= 3000 and report['spans'] == report['launches']"
complete="$complete and codes <= {'at_floor', 'clock_moved', 'held', 'snapshot'}"
end_by INT 130 256M
expect "a complete recording after SIGINT" "$complete"
end_by TERM 143 256M
expect "a complete recording after SIGTERM" "$complete"
end_by KILL 137 256M
expect "what had ended well before SIGKILL" "report['spans'] >= 3000 and 'unfinished' in codes"
