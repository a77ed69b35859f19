#!/bin/sh
# hangs.sh CASE STATUS CAUSE SECTION: `where` must put warp 3 of block 17 first, in that section.
# Where open sections are unknown, SECTION is "past NAME".
# shellcheck source=tests/gpu/harness/steps.sh
. "$(dirname "$0")/../harness/steps.sh"

skip_without_gpu
run_cases "$1"
[ "$status" -eq "$2" ] || fail "exit status: expected $2, got $status"
"$WARPCLOCK" where run.wclk
"$WARPCLOCK" where run.wclk --format json >where.json
python3 -c "import json, sys; where = json.load(open('where.json')); first = where['groups'][0]; warp = first['warps'][0]
place = first['in']['section'] if first['open_known'] else 'past ' + first['after']['section']
found = [where['snapshots'][0]['cause'], place, warp['block'], warp['warp']]
assert found == [*sys.argv[1:], 17, 3], found" "$3" "$4" || fail "where named another warp or section"
